package kinds

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// UnknownError says that the server does not have a kind under the name and version that a task gives.
type UnknownError struct {
	Sought Sought
	// Elsewhere has the same kind, under another version or spelling.
	Elsewhere []Kind

	hint phrase.Hint
}

// Unknown gives err as an *UnknownError, or nil.
func Unknown(err error) *UnknownError {
	unknown, _ := errors.AsType[*UnknownError](err)
	return unknown
}

// Misnamed reports that the kind is there all the same. Its objects may then exist, and waiting for it will hardly help.
func (e *UnknownError) Misnamed() bool { return len(e.Elsewhere) > 0 }

func (e *UnknownError) Error() string {
	text := fmt.Sprintf("the cluster has no kind %s in %s", phrase.Shorten(e.Sought.Kind), e.Sought.APIVersion)
	if !e.Misnamed() {
		return text + e.hint.Clause()
	}
	return text + "; it has " + phrase.List(lists.Map(e.Elsewhere, func(k Kind) string { return k.Name + " in " + k.APIVersion() }))
}

func unknownKind(sought Sought, served []Kind) *UnknownError {
	group, _ := split(sought.APIVersion)
	// A custom group's kind has nothing to do with its namesake in another. Built-in groups have no dot, and kinds have left them.
	related := lists.Keep(served, func(k Kind) bool {
		return group == "" || strings.EqualFold(k.Group, group) || !strings.Contains(group, ".") && isBuiltIn(k)
	})
	return &UnknownError{
		Sought: sought,
		Elsewhere: Distinct(lists.Keep(related, func(k Kind) bool {
			return strings.EqualFold(k.Name, sought.Kind) || len(matching([]Kind{k}, strings.ToLower(sought.Kind))) > 0
		})),
		hint: phrase.HintAt(phrase.Misspelt(sought.Kind, lists.Map(related, func(k Kind) string { return k.Name }))),
	}
}

func isBuiltIn(kind Kind) bool {
	return slices.ContainsFunc(BuiltIn(), func(k Kind) bool { return k.Group == kind.Group })
}
