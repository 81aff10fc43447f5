package tagging

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
)

// Mode says what becomes of the tags that a task names, and of the others.
type Mode int

// The modes.
const (
	// Add keeps the other tags, but for those that a tag replaces in a category that allows one.
	Add Mode = iota
	Remove
	// Set takes all other tags away.
	Set
)

// The names of the writes to an object's tags.
const (
	OpAttach  = "attach_tags"
	OpReplace = "replace_tag"
	OpDetach  = "detach_tags"
)

// Step is one write to an object's tags. Only a replacement both detaches and attaches.
type Step struct {
	Op             string
	Detach, Attach []*Tag
}

// Plan takes an object of that type from the tags that it has to those that are wanted.
// What only takes tags away comes last, so that a failure leaves too many and not too few.
func Plan(kind string, mode Mode, wanted, attached []*Tag) (steps []Step, err error) {
	if mode == Remove {
		return withoutEmpty([]Step{{Op: OpDetach, Detach: Without(attached, Without(attached, wanted))}}), nil
	}
	missing, others := Without(wanted, attached), Without(attached, wanted)
	if err := check(kind, wanted, missing); err != nil {
		return nil, err
	}
	steps = []Step{{Op: OpAttach}}
	for _, tag := range missing {
		if replaced := lists.Keep(others, tag.excludes); len(replaced) > 0 {
			steps, others = append(steps, Step{OpReplace, replaced, []*Tag{tag}}), Without(others, replaced)
		} else {
			steps[0].Attach = append(steps[0].Attach, tag)
		}
	}
	if mode == Set {
		steps = append(steps, Step{Op: OpDetach, Detach: others})
	}
	return withoutEmpty(steps), nil
}

func withoutEmpty(steps []Step) []Step {
	return lists.Keep(steps, func(step Step) bool { return len(step.Attach)+len(step.Detach) > 0 })
}

// excludes reports whether one object cannot have both tags.
func (t *Tag) excludes(other *Tag) bool {
	return other != t && other.Category.ID == t.Category.ID && t.Category.Cardinality == Single
}

func check(kind string, wanted, missing []*Tag) error {
	var problems []string
	for i, tag := range wanted {
		if at := slices.IndexFunc(wanted[:i], tag.excludes); at >= 0 {
			problems = append(problems, fmt.Sprintf("the category %s allows one tag on an object, and both %s and %s are given", tag.Category.Name, wanted[at].Name, tag.Name))
		}
	}
	for _, tag := range missing {
		if types := PlainTypes(tag.Category.AssociableTypes); !fits(kind, types) {
			problems = append(problems, fmt.Sprintf("%s cannot go on a %s, since its category is only for %s", tag, kind, phrase.List(types)))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "; "))
}

// fits leaves it to vCenter whether a category for a type takes one that extends it.
func fits(kind string, types []string) bool {
	extends := map[string]string{
		vsphere.KindPod: vsphere.KindFolder, vsphere.KindVApp: vsphere.KindPool, vsphere.KindCluster: vsphere.KindCompute,
		vsphere.KindPortgroup: vsphere.KindNetwork, vsphere.KindVMwareSwitch: vsphere.KindSwitch,
	}
	return len(types) == 0 || slices.Contains(types, kind) || slices.Contains(types, extends[kind])
}

// Namespace is what vCenter may put before a category's types.
const Namespace = "urn:vim25:"

// PlainTypes gives a category's types without that, in order and each once.
func PlainTypes(types []string) []string {
	plain := append([]string{}, lists.Map(types, func(kind string) string { return strings.TrimPrefix(kind, Namespace) })...)
	slices.Sort(plain)
	return slices.Compact(plain)
}

// After is an object's tags once the steps are made.
func After(attached []*Tag, steps ...Step) []*Tag {
	for _, step := range steps {
		attached = slices.Concat(Without(attached, step.Detach), step.Attach)
		slices.SortFunc(attached, byName)
	}
	return attached
}
