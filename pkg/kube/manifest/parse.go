package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"settle/pkg/jsontree"
	"settle/pkg/pattern"
)

const (
	maxTextMiB   = 16
	maxDocuments = 10_000
	// maxDepth is also the limit on a task's arguments.
	maxDepth = 100
	// maxAliased is how many values the aliases of a text may stand for. Their text counts against maxTextMiB.
	maxAliased = 1_000_000
)

// omitted is what Ansible before 2.19 renders omit as. It drops such a key from a dictionary, but cannot from a text.
var omitted = pattern.Lazy(`^__omit_place_holder__[0-9a-f]{40}$`)

// stream is a parsed text.
type stream struct {
	// values has one for each document, an empty one too.
	values []any
	// repeats places each key that its dictionary had already.
	repeats []string
	fault   *fault
}

// parse reads YAML 1.1 or JSON, in UTF-8 or in UTF-16 that has a byte order mark.
func parse(stored []byte) stream {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), stored)
	if bytes.HasPrefix(text, []byte("$ANSIBLE_VAULT;")) {
		return stream{fault: &fault{problem: "is encrypted with Ansible Vault, and only a src on a local connection is decrypted; " +
			"give definition: \"{{ lookup('file', ...) }}\" instead"}}
	}
	builder := builder{isJSON: utf8.Valid(text) && json.Valid(text)}
	text = builder.prepare(text)
	unread := bytes.NewReader(text)
	decoder := yaml.NewDecoder(unread)
	var values []any
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return stream{values: values, repeats: builder.repeats}
		case err != nil:
			return stream{fault: syntaxFault(err, text[:len(text)-unread.Len()])}
		case len(values) == maxDocuments:
			return stream{fault: &fault{problem: fmt.Sprintf("has more than %d documents, which is the limit; split it", maxDocuments)}}
		}
		value, bad := builder.value(document.Content[0], 1, false)
		if bad != nil {
			bad.document = len(values) + 1
			return stream{fault: bad}
		}
		values = append(values, value)
	}
}

// builder makes values of the library's nodes. The library's own decoding is YAML 1.2, and its errors quote values.
type builder struct {
	isJSON bool
	// marked says that prepare has changed the text.
	marked                     bool
	aliasedValues, aliasedText int
	repeats                    []string
}

// value copies what an alias stands for, so that no two places share an object.
func (b *builder) value(node *yaml.Node, depth int, aliased bool) (any, *fault) {
	if node.Kind == yaml.AliasNode {
		node, aliased = node.Alias, true
	}
	if aliased {
		b.aliasedValues++
		b.aliasedText += len(node.Value)
	}
	switch {
	case b.aliasedValues > maxAliased || b.aliasedText > maxTextMiB<<20:
		return nil, faultAt(node, fmt.Sprintf("the aliases stand for more than the limit of %d values or %d MiB",
			maxAliased, maxTextMiB))
	case node.Kind == yaml.ScalarNode:
		return b.scalar(node)
	case depth > maxDepth:
		return nil, faultAt(node, fmt.Sprintf("the nesting is deeper than the limit of %d levels, or an anchor holds its own alias", maxDepth))
	case node.Kind == yaml.MappingNode && node.Tag == "!!map":
		return b.mapping(node, depth, aliased)
	case node.Kind != yaml.SequenceNode || node.Tag != "!!seq":
		return nil, faultAt(node, unknownTag)
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		var bad *fault
		if items[i], bad = b.value(item, depth+1, aliased); bad != nil {
			return nil, bad
		}
	}
	return items, nil
}

func (b *builder) mapping(node *yaml.Node, depth int, aliased bool) (any, *fault) {
	tree := make(jsontree.Tree, len(node.Content)/2)
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		value, bad := b.value(node.Content[i+1], depth+1, aliased)
		if bad != nil {
			return nil, bad
		}
		if keyNode.Tag == "!!merge" {
			sources, several := value.([]any)
			if !several {
				sources = []any{value}
			}
			// The first of one << wins, and so does the last <<.
			merged = append(sources, merged...)
			continue
		}
		if node.Style&yaml.FlowStyle != 0 && keyNode.Style == 0 && value == nil {
			// In {a:, b: 1}, the library takes the colon for a part of the key.
			keyNode.Value = strings.TrimSuffix(keyNode.Value, ":")
		}
		key, bad := b.key(keyNode, depth, aliased)
		if bad != nil {
			return nil, bad
		}
		if text, _ := value.(string); strings.HasPrefix(text, "__omit") && omitted().MatchString(text) {
			continue
		}
		if _, repeated := tree[key]; repeated && !aliased {
			b.repeats = append(b.repeats, fmt.Sprintf("line %d", keyNode.Line))
		}
		tree[key] = value
	}
	for _, source := range merged {
		members, ok := source.(jsontree.Tree)
		if !ok {
			return nil, faultAt(node, "<< takes a dictionary, or a list of them")
		}
		for key, value := range members {
			if _, own := tree[key]; !own {
				tree[key] = value
			}
		}
	}
	return tree, nil
}
