// Package python reads arguments and converts them as Ansible's Python does.
// An argument is nil, a bool, a string, a json.Number, a []any or an Object.
package python

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const maxDepth = 100

// Object keeps its keys in order, because Ansible shows that order when a dict is given for a string.
type Object []Member

// Member is one key of an Object.
type Member struct {
	Key   string
	Value any
}

// Get returns the value of key. As in Python, the last of two equal keys wins.
func (o Object) Get(key string) any {
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Key == key {
			return o[i].Value
		}
	}
	return nil
}

var errTooDeep = fmt.Errorf("it is nested over %d levels deep", maxDepth)

// Parse reads JSON as an argument, and refuses it if it is nested too deep.
func Parse(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	value, err := parseValue(decoder, 1)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it is cut short")
	}
	// The decoder's own message quotes the input, which may be a secret.
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax {
		return nil, fmt.Errorf("it has a syntax error near byte %d", decoder.InputOffset())
	}
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the value")
	}
	return value, nil
}

func parseValue(decoder *json.Decoder, depth int) (any, error) {
	token, err := decoder.Token()
	opening, nested := token.(json.Delim)
	if err != nil || !nested {
		return token, err
	}
	if depth > maxDepth {
		return nil, errTooDeep
	}
	items, members := []any{}, Object{}
	for decoder.More() {
		var key json.Token
		if opening == '{' {
			if key, err = decoder.Token(); err != nil {
				return nil, err
			}
		}
		value, err := parseValue(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		if name, keyed := key.(string); keyed {
			members = append(members, Member{name, value})
		} else {
			items = append(items, value)
		}
	}
	_, err = decoder.Token()
	if opening == '{' {
		return members, err
	}
	return items, err
}

// Plain converts an argument to what jobs get for free-form options: maps, slices, int64 and float64.
func Plain(value any) any {
	switch value := value.(type) {
	case Object:
		members := make(map[string]any, len(value))
		for _, m := range value {
			members[m.Key] = Plain(m.Value)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Plain(item)
		}
		return items
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		if fraction, err := value.Float64(); err == nil {
			return fraction
		}
		return value.String()
	}
	return value
}
