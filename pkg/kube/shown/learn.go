package shown

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/pattern"
)

const (
	// A shorter text turns up by chance: any text, a word or a number, and base64 or one line of a file.
	shortestValue, shortestWord, shortestEncoding, shortestLine = 4, 6, 8, 16
	// longestSplit is the size of the largest file whose lines are learned one by one.
	longestSplit = 64 << 10
)

var (
	wordOrNumber = pattern.Lazy(`^([A-Z]?[a-z]*|[A-Z]*|[\d.]*)$`)
	passwordKey  = pattern.Lazy(`(?i)pass|pwd|pin$|token|secret|auth$|(api|private|access).?key`)
	namingKey    = pattern.Lazy(`^(name|namespace|kind|apiVersion|image|key|type)$|Name$`)
)

// Learn has the run mask the values of the Secrets among trees, wherever they turn up in text. Give it all of the
// task's objects first. A value that is part of a name or a key in any object so far is not masked, nor a very short one.
func Learn(run *ansible.Run, trees ...jsontree.Tree) {
	run.AddUnlessNamed(tellingForms(trees), namesOf(trees))
}

// entry is one value of a Secret.
type entry struct{ key, clear, encoded string }

// entriesOf lists a Secret's values, with those of the copies in its annotations.
func entriesOf(secret jsontree.Tree) (entries []entry) {
	for _, field := range valueFields() {
		eachLeaf(field, secret[field], func(key, text string) {
			if decoded, err := base64.StdEncoding.DecodeString(text); field == "data" && err == nil {
				entries = append(entries, entry{key, string(decoded), text})
			} else {
				entries = append(entries, entry{key, text, base64.StdEncoding.EncodeToString([]byte(text))})
			}
		})
	}
	for _, annotation := range annotationsOf(secret) {
		if copied := embedded(annotation); copied != nil {
			entries = append(entries, entriesOf(copied)...)
		}
	}
	return entries
}

func eachLeaf(key string, value any, visit func(key, text string)) {
	switch value := value.(type) {
	case nil:
	case jsontree.Tree:
		for key, member := range value {
			eachLeaf(key, member, visit)
		}
	case []any:
		for _, item := range value {
			eachLeaf(key, item, visit)
		}
	default:
		visit(key, fmt.Sprint(value))
	}
}

// tellingForms are the texts that give a value of the Secrets among trees away.
func tellingForms(trees []jsontree.Tree) (forms []string) {
	for _, secret := range secretsIn(trees) {
		for _, value := range entriesOf(secret) {
			forms = append(forms, value.tellingForms()...)
		}
	}
	return forms
}

// secretsIn also finds those that another object carries, as an OpenShift Template does.
func secretsIn(value any) (secrets []jsontree.Tree) {
	switch value := value.(type) {
	case []jsontree.Tree:
		for _, tree := range value {
			secrets = append(secrets, secretsIn(tree)...)
		}
	case []any:
		for _, item := range value {
			secrets = append(secrets, secretsIn(item)...)
		}
	case jsontree.Tree:
		if IsSecret(value) {
			return []jsontree.Tree{value}
		}
		return secretsIn(slices.Collect(maps.Values(value)))
	}
	return secrets
}

func (e entry) tellingForms() (forms []string) {
	if len(e.encoded) >= shortestEncoding {
		forms = append(forms, e.encoded)
	}
	text := strings.TrimSpace(e.clear)
	switch {
	case len(text) < shortestValue, strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return forms
	case len(text) < shortestWord && wordOrNumber().MatchString(text) && !passwordKey().MatchString(e.key):
		return forms
	}
	return append(append(forms, e.clear), e.parts()...)
}

// parts are what a program may print of a value that is a file: a line, or a password within JSON.
func (e entry) parts() (parts []string) {
	if len(e.clear) > longestSplit {
		return nil
	}
	for line := range strings.Lines(e.clear) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && !strings.HasPrefix(line, "-----") {
			parts = append(parts, line)
		}
	}
	eachLeaf("", kube.Parse(e.clear).Tree(), func(key, text string) {
		if passwordKey().MatchString(key) {
			parts = append(parts, entry{key: key, clear: text}.tellingForms()...)
		}
	})
	return parts
}

// namesOf lists the keys, names, labels and images in trees.
func namesOf(trees []jsontree.Tree) []string {
	names := map[string]bool{}
	var collect func(parent, key string, value any)
	collect = func(parent, key string, value any) {
		switch value := value.(type) {
		case jsontree.Tree:
			for inner, member := range value {
				names[inner] = true
				if !slices.Contains(valueFields(), key) {
					collect(key, inner, member)
				}
			}
		case []any:
			for _, item := range value {
				collect(parent, key, item)
			}
		case string:
			if parent == "labels" || parent == "matchLabels" || parent == "selector" || namingKey().MatchString(key) {
				names[value] = true
			}
		}
	}
	for _, tree := range trees {
		collect("", "", tree)
	}
	return slices.Collect(maps.Keys(names))
}
