package merge

import (
	"encoding/base64"
	"errors"
	"maps"
	"reflect"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"settle/pkg/jsontree"
	"settle/pkg/lists"
)

const (
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	// annotationRoom is the 256 KiB that an object's annotations may have, less some for those of others.
	annotationRoom = 248 << 10
)

// IsSecret reports whether the kind is Kubernetes' own Secret.
func (s Schema) IsSecret() bool { return s.kind == "/Secret" }

// Folded moves a Secret's stringData into its data as the server does, which takes a null there for an empty text.
// It changes no other definition.
func (s Schema) Folded(definition jsontree.Tree) jsontree.Tree {
	texts := asTree(definition["stringData"])
	if !s.IsSecret() || texts == nil {
		return definition
	}
	folded, data := maps.Clone(definition), tree{}
	maps.Copy(data, asTree(definition["data"]))
	for key, value := range texts {
		if text, isText := value.(string); isText || value == nil {
			value = base64.StdEncoding.EncodeToString([]byte(text))
		}
		data[key] = value
	}
	delete(folded, "stringData")
	folded["data"] = data
	return folded
}

// Annotated gives the definition with the record of itself that the next apply reads.
func (s Schema) Annotated(definition jsontree.Tree) (jsontree.Tree, error) {
	record, err := s.record(definition)
	return withRecord(s.Folded(definition), record), err
}

// Apply gives the JSON merge patch that applies a definition to live. It is empty if nothing differs.
func (s Schema) Apply(live, definition jsontree.Tree, lists Lists) (jsontree.Tree, error) {
	record, err := s.record(definition)
	if err != nil {
		return nil, err
	}
	old, _ := asTree(asTree(live["metadata"])["annotations"])[lastApplied].(string)
	last := s.decode(old)
	merged := threeWay{s, lists}.object("", last, withRecord(s.Folded(definition), nil), live)
	// Another tool's spelling of the same record is no reason to write. But old values must not outlive a Secret's.
	if reflect.DeepEqual(last, s.decode(record)) && (!s.IsSecret() || reflect.DeepEqual(merged["data"], live["data"])) {
		record = old
	}
	return Diff(live, withRecord(merged, record)), nil
}

// withRecord gives a copy with that record, or for nil with none.
func withRecord(object tree, record any) tree {
	object = maps.Clone(object)
	metadata, annotations := tree{}, tree{}
	maps.Copy(metadata, asTree(object["metadata"]))
	maps.Copy(annotations, asTree(metadata["annotations"]))
	set(annotations, lastApplied, record)
	object["metadata"], metadata["annotations"] = metadata, annotations
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return object
}

// decode reads a record into the form in which kubectl's, kubernetes.core's and ours are alike. It takes one that
// cannot be read for none.
func (s Schema) decode(record string) tree {
	var last tree
	if utiljson.Unmarshal([]byte(record), &last) != nil || last == nil {
		return nil
	}
	last = s.withoutValues(withRecord(last, nil))
	delete(jsontree.Branch(last, "metadata"), "namespace")
	return last
}

func (s Schema) withoutValues(definition tree) tree {
	definition = s.Folded(definition)
	if data := asTree(definition["data"]); s.IsSecret() && data != nil {
		definition = maps.Clone(definition)
		definition["data"] = s.outline(".data", data)
	}
	return definition
}

// record falls back to an outline for a large definition, since a later apply needs only to know its fields.
func (s Schema) record(definition tree) (string, error) {
	if _, nested := asTree(asTree(definition["metadata"])["annotations"])[lastApplied]; nested {
		definition = withRecord(definition, nil)
	}
	room := annotationRoom - len(jsontree.ASCII(asTree(definition["metadata"])["annotations"]))
	if record := jsontree.ASCII(s.withoutValues(definition)); len(record) <= room {
		return record, nil
	}
	outline := asTree(s.outline("", s.Folded(definition)))
	outline["apiVersion"], outline["kind"] = definition["apiVersion"], definition["kind"]
	jsontree.Branch(outline, "metadata")["name"] = asTree(definition["metadata"])["name"]
	if record := jsontree.ASCII(outline); len(record) <= room {
		return record, nil
	}
	return "", errors.New("it has too many fields for the annotation that apply keeps, which holds 256 KiB; use server_side_apply")
}

// outline keeps the names of the fields and the keys of list items, and blanks the rest.
func (s Schema) outline(path string, value any) any {
	switch value := value.(type) {
	case tree:
		fields := tree{}
		for name, field := range value {
			fields[name] = s.outline(path+"."+name, field)
		}
		return fields
	case []any:
		key, keyed := s.keyAt(path)
		if !keyed {
			return []any{}
		}
		return lists.Map(value, func(item any) any { return s.outlineItem(path, key, item) })
	case string:
		return ""
	}
	return value
}

func (s Schema) outlineItem(path string, key listKey, item any) any {
	fields, isObject := item.(tree)
	if !isObject {
		return item
	}
	outline := asTree(s.outline(path, fields))
	set(outline, key.field, fields[key.field])
	set(outline, key.second, fields[key.second])
	return outline
}
