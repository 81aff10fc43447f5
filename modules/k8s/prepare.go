package k8s

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"

	"settle/modules/k8s/merge"
	"settle/modules/k8s/needs"
	"settle/modules/k8s/update"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/shown"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// prepare makes the items, and refuses the task for all that can be seen before the first write.
func (t *task) prepare(ctx context.Context) error {
	documents, err := t.want.Load(ctx, t.Run, t.want.defaults())
	if err != nil {
		return err
	}
	var faults []string
	for _, document := range documents {
		it := &item{Document: document, filtered: t.want.State != absent && !t.selector.Matches(labelsOf(document.Tree))}
		t.items = append(t.items, it)
		if it.filtered {
			continue
		}
		if err := t.check(ctx, it); err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", it.Where, err))
			it.invalid = ansible.Failf(ansible.OpValidate, "%s: %v", it.Where, err)
		}
	}
	switch {
	case faults != nil && (!t.want.ContinueOnError || t.want.deletesAll()):
		return ansible.Fail(ansible.OpValidate, errors.New(phrase.Abridge(faults, "; ", 5)))
	case t.want.deletesAll():
		return t.listAll(ctx)
	case t.want.State == absent:
		if t.want.DeleteAll {
			t.Run.Warn("delete_all has no effect, since the task names what to delete.")
		}
		if t.goal.IsExplicit() {
			t.Run.Warn("With state: absent, the task waits until its objects are gone, and not for wait_condition or wait_for.")
		}
		return nil
	case t.waits:
		t.deferWaits()
	}
	return t.validate(ctx)
}

func (t *task) deferWaits() {
	written := lists.Keep(t.items, (*item).usable)
	for i, late := range needs.Later(lists.Map(written, func(it *item) jsontree.Tree { return it.Tree })) {
		written[i].late = late
	}
}

func (it *item) usable() bool { return !it.filtered && it.invalid == nil }

func (it *item) metadata() jsontree.Tree { return jsontree.Branch(it.Tree, "metadata") }

// prefix is the start of the name that the item is to be given, or "" if it has its own.
func (it *item) prefix() string {
	if it.Name() != "" {
		return ""
	}
	prefix, _ := it.metadata()["generateName"].(string)
	return prefix
}

// isReview reports a question to the server, such as a SelfSubjectAccessReview, which has no name and is not stored.
func (it *item) isReview() bool {
	return it.Name() == "" && strings.HasSuffix(it.Sought().Kind, "Review")
}

// check also completes the item's name.
func (t *task) check(ctx context.Context, it *item) error {
	named := it.Name() != ""
	switch {
	case t.want.State == absent && !named:
		return t.checkBulk(it)
	case !named && it.prefix() == "" && !it.isReview():
		return fmt.Errorf("the %s has no name; name or generateName is required", it.Sought().Kind)
	case !named && t.way.Method == update.Apply:
		return fmt.Errorf("apply needs the name of the %s, and cannot generate one", it.Sought().Kind)
	}
	if t.want.AppendHash {
		if err := t.appendHash(ctx, it); err != nil {
			return err
		}
	}
	kind, builtIn := builtInKind(it.Sought())
	if !builtIn {
		kind = kinds.Kind{Name: it.Sought().Kind}
	}
	if _, err := kind.Object(it.Namespace(), cmp.Or(it.Name(), it.prefix())); err != nil || t.want.State == absent {
		return err
	}
	if builtIn && t.way.Method == update.Apply && t.way.Manager == "" {
		if _, err := merge.For(kind.Group, kind.Name).Annotated(it.Tree); err != nil {
			return fmt.Errorf("cannot apply %s: %w", describe(it.Document), err)
		}
	}
	if builtIn && shown.IsSecret(it.Tree) {
		return checkTexts(it.Tree)
	}
	return nil
}

func builtInKind(sought kinds.Sought) (kinds.Kind, bool) {
	kind := lists.First(kinds.BuiltIn(), func(k kinds.Kind) bool {
		spelt := k.Name == sought.Kind || strings.ToLower(k.Name) == sought.Kind || k.Plural == sought.Kind
		return spelt && k.APIVersion() == sought.APIVersion || k.Name == sought.Kind && k.Version == sought.APIVersion
	})
	return kind, kind.Name != ""
}

// checkTexts names the key of a value that is not text, which the server's refusal does not.
func checkTexts(secret jsontree.Tree) error {
	for _, field := range []string{"data", "stringData"} {
		values, keyed := secret[field].(jsontree.Tree)
		if !keyed && secret[field] != nil {
			return fmt.Errorf("a Secret's %s must be a dictionary", field)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if utilvalidation.IsConfigMapKey(key) != nil {
				// The key may hold a value, and the server would quote it.
				return fmt.Errorf("a key of the Secret's %s is not valid; use letters, digits, -, _ and ., and put a space after its colon", field)
			}
			if _, isText := values[key].(string); !isText && values[key] != nil {
				return fmt.Errorf("%s.%s must be text; quote it", field, phrase.Shorten(key))
			}
		}
	}
	return nil
}

func (t *task) appendHash(ctx context.Context, it *item) error {
	if it.Sought().APIVersion != "v1" {
		return nil
	}
	// The hash covers the kind as the server spells it. A kind that cannot be found fails in its turn.
	kind, _ := t.finder.Use(ctx, it.Sought(), func(kinds.Kind) error { return nil })
	if kind.Group != "" || kind.Name != "ConfigMap" && kind.Name != "Secret" {
		return nil
	}
	key := "name"
	if it.Name() == "" {
		key = "generateName"
	}
	it.Tree["kind"] = kind.Name
	name, err := manifest.HashedName(it.Tree)
	it.metadata()[key] = name
	return err
}

func labelsOf(definition jsontree.Tree) labels.Set {
	given, _ := jsontree.Branch(definition, "metadata")["labels"].(jsontree.Tree)
	set := labels.Set{}
	for key, value := range given {
		if value != nil {
			set[key] = fmt.Sprint(value)
		}
	}
	return set
}

// describe is for a document whose kind has not been looked up.
func describe(document manifest.Document) string {
	return kinds.Kind{Name: document.Sought().Kind}.Describe(kube.Ref{Namespace: document.Namespace(), Name: document.Name()})
}
