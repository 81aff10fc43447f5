// Package selector reads the label selectors that a task gives.
package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/phrase"
)

// Labels gives the selector that holds where every item does. With no items it is Empty, and matches everything.
// An empty item is refused, since it is most often a variable with no value, and would match everything too.
func Labels(items []string) (labels.Selector, error) {
	if slices.ContainsFunc(items, func(item string) bool { return strings.TrimSpace(item) == "" }) {
		return nil, errors.New("a label selector is empty, and so would match everything; give one such as app=web, or leave it out")
	}
	// Ansible splits a text at each comma, also within "a in (x, y)", so the items are parsed together.
	text := strings.Join(items, ",")
	parsed, err := labels.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%q is no label selector such as app=web, tier!=db, env in (a, b) or !canary: %w", phrase.Shorten(text), err)
	}
	return parsed, nil
}
