package ansible

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"settle/pkg/ansible/mask"
	"settle/pkg/ansible/python"
	"settle/pkg/pattern"
)

// Screener is an options struct whose secrets no tag can point out. Once the options are valid, and before the job
// starts, Screen edits the invocation, which has its own copy of each option's value under the option's name.
type Screener interface {
	Screen(run *Run, invocation map[string]any)
}

// base64Text does not start with a slash, which the encoding of a text never does.
var base64Text = pattern.Lazy(`^[A-Za-z0-9+][A-Za-z0-9+/= ]{63,}$`)

// IsPaths tells a path, or several joined by colons, from a document given in their place. A path may be quoted
// in a message and a document never, so whatever a damaged document could be counts as one.
func IsPaths(text string) bool {
	const longestName = 255
	text = strings.TrimSpace(text)
	if strings.Contains(text, "\n") || strings.HasPrefix(text, "{") {
		return false
	}
	paths := filepath.SplitList(text)
	if len(paths) == 0 {
		return true
	}
	if _, err := os.Stat(python.ExpandPath(paths[0])); err == nil {
		return true
	}
	return !strings.Contains(text, ": ") && !strings.Contains(text, `":`) &&
		!slices.ContainsFunc(paths, func(path string) bool { return len(path) > longestName || base64Text().MatchString(path) })
}

// withoutDocuments is what the invocation shows of an option that takes paths or a document. A secret in a
// document may stand under a mistyped key, so none of it is shown.
func withoutDocuments(value any) any {
	switch value := value.(type) {
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = withoutDocuments(item)
		}
		return shown
	case string:
		if IsPaths(value) {
			return value
		}
	}
	return mask.Stars
}
