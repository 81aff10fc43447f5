package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// Document is one object. Its kind and apiVersion are text, and its metadata is a Tree.
type Document struct {
	Tree jsontree.Tree
	// Where places it in a message, as "document 2 of app.yml" does.
	Where string
}

// Sought is the kind as the document names it.
func (d Document) Sought() kinds.Sought {
	return kinds.Sought{APIVersion: textAt(d.Tree, "apiVersion"), Kind: textAt(d.Tree, "kind"), Namespace: d.Namespace()}
}

// Name is "" if the document has none.
func (d Document) Name() string { return textAt(metadataOf(d.Tree), "name") }

// Namespace is "" if the document has none.
func (d Document) Namespace() string { return textAt(metadataOf(d.Tree), "namespace") }

func textAt(tree jsontree.Tree, key string) string {
	text, _ := tree[key].(string)
	return text
}

func metadataOf(tree jsontree.Tree) jsontree.Tree {
	metadata, _ := tree["metadata"].(jsontree.Tree)
	return metadata
}

// collector gathers the documents of a task.
type collector struct {
	run       *ansible.Run
	defaults  Defaults
	documents []Document
}

func (c *collector) finish(err error) ([]Document, error) {
	if err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	shown.Learn(c.run, lists.Map(c.documents, func(d Document) jsontree.Tree { return d.Tree })...)
	return c.documents, nil
}

func (c *collector) addStream(parsed stream, name string) error {
	if parsed.fault != nil {
		return parsed.fault.in(name)
	}
	if parsed.repeats != nil {
		c.run.Warn("In %s, a key is given again at %s, and only its last value counts. If a new object starts there, put --- before it.",
			name, phrase.Abridge(parsed.repeats, ", ", 5))
	}
	for i, value := range parsed.values {
		where := name
		if len(parsed.values) > 1 {
			where = fmt.Sprintf("document %d of %s", i+1, name)
		}
		if err := c.add(value, where, c.defaults); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) add(value any, where string, defaults Defaults) error {
	if isEmpty(value) {
		return nil
	}
	switch value := value.(type) {
	case jsontree.Tree:
		return c.addObject(value, where, defaults)
	case []any:
		for i, item := range value {
			if err := c.add(item, fmt.Sprintf("item %d of %s", i+1, where), defaults); err != nil {
				return err
			}
		}
		return nil
	case string:
		return fmt.Errorf("%s is plain text, and not an object with keys such as kind and metadata; "+
			"a file's path or URL belongs in src", where)
	}
	return fmt.Errorf("%s is a single value, and not an object with keys such as kind and metadata", where)
}

func (c *collector) addObject(tree jsontree.Tree, where string, defaults Defaults) error {
	if err := fill(tree, where, "", gap{"kind", defaults.Kind}, gap{"apiVersion", cmp.Or(defaults.APIVersion, "v1")}); err != nil {
		return err
	}
	kind := textAt(tree, "kind")
	if kind == "" {
		return fmt.Errorf("%s has no kind; give it there, or in the option kind", where)
	}
	if isList(kind, tree) {
		defaults.Kind = cmp.Or(strings.TrimSuffix(kind, "List"), c.defaults.Kind)
		defaults.APIVersion = textAt(tree, "apiVersion")
		return c.add(tree["items"], where, defaults)
	}
	if len(c.documents) == maxDocuments {
		return fmt.Errorf("the task has more than %d objects, which is the limit; split it", maxDocuments)
	}
	if tree["metadata"] != nil && metadataOf(tree) == nil {
		return fmt.Errorf("in %s, metadata must be a dictionary with keys such as name", where)
	}
	c.documents = append(c.documents, Document{tree, where})
	if err := spellBytes(tree); err != nil {
		return fmt.Errorf("in %s, %w", where, err)
	}
	return fill(jsontree.Branch(tree, "metadata"), where, "metadata.",
		gap{"name", defaults.Name}, gap{"namespace", defaults.Namespace}, gap{"generateName", defaults.GenerateName})
}

// isList tells a list of objects from a custom kind whose name ends in List.
func isList(kind string, tree jsontree.Tree) bool {
	value, hasItems := tree["items"]
	items, listed := value.([]any)
	isScalar := func(item any) bool {
		_, object := item.(jsontree.Tree)
		return !object && item != nil
	}
	holdsObjects := hasItems && (listed || value == nil) && !slices.ContainsFunc(items, isScalar)
	return kind == "List" || strings.HasSuffix(kind, "List") && holdsObjects
}

type gap struct{ key, value string }

// fill leaves a null or an empty text in place if there is nothing to put there.
func fill(tree jsontree.Tree, where, prefix string, gaps ...gap) error {
	for _, gap := range gaps {
		text, isText := tree[gap.key].(string)
		if !isText && tree[gap.key] != nil {
			return fmt.Errorf("in %s, %s%s must be text; quote it, since YAML reads words such as 123 and no as other types",
				where, prefix, gap.key)
		}
		if text == "" && gap.value != "" {
			tree[gap.key] = gap.value
		}
	}
	return nil
}
