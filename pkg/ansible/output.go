package ansible

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Output is a result's JSON in parts, which are never joined, so that a long listing is in memory only once.
type Output [][]byte

// Print writes it as one line, after the prefix.
func (o Output) Print(w io.Writer, prefix string) error {
	buffered := bufio.NewWriterSize(w, 32<<10)
	// Flush gives the error of any earlier write.
	_, _ = buffered.WriteString(prefix)
	for _, part := range o {
		_, _ = buffered.Write(part)
	}
	_ = buffered.WriteByte('\n')
	return buffered.Flush()
}

// outputOf makes one object of whole members and of lists that are given by their items.
func outputOf(members map[string]json.RawMessage, lists map[string][]json.RawMessage) Output {
	output, comma := Output{[]byte("{")}, []byte(",")
	names := slices.AppendSeq(slices.Collect(maps.Keys(members)), maps.Keys(lists))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		output = append(output, encodePlain(name), []byte(":"))
		if whole, found := members[name]; found {
			output = append(output, unbroken(whole), comma)
			continue
		}
		output = append(output, []byte("["))
		for _, item := range lists[name] {
			output = append(output, unbroken(item), comma)
		}
		output = append(output[:len(output)-1], []byte("]"), comma)
	}
	return append(output[:len(output)-1], []byte("}"))
}

// unbroken escapes the one character that Go leaves, and at which Ansible's splitlines() would cut the output.
func unbroken(encoded []byte) []byte {
	if !bytes.Contains(encoded, []byte("\u0085")) {
		return encoded
	}
	return bytes.ReplaceAll(encoded, []byte("\u0085"), []byte(`\u0085`))
}

// takeLists moves the items of each list at the top of a result out of it, by the list's key. It leaves empty lists.
func takeLists(result any) map[string][]any {
	if _, encodesItself := result.(json.Marshaler); encodesItself || result == nil {
		return nil
	}
	lists := map[string][]any{}
	for field, list := range reflect.ValueOf(result).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// A named type, such as json.RawMessage, may have an encoding of its own.
		if field.Tag.Get("doc") == "" || list.Kind() != reflect.Slice || field.Type.Name() != "" {
			continue
		}
		for i := range list.Len() {
			item := reflect.New(field.Type.Elem())
			item.Elem().Set(list.Index(i))
			lists[name] = append(lists[name], item.Interface())
		}
		if list.Len() > 0 {
			list.SetZero()
		}
	}
	return lists
}
