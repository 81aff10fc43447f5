package plan_test

import (
	"fmt"
	"testing"

	"settle/pkg/plan"
)

func TestTheDiffOfACreationAndOfARemoval(t *testing.T) {
	made, removed := plan.Creation(map[string]any{"size": 2}), plan.Removal(map[string]any{"size": 1})
	for want, rows := range map[string]plan.Differences{
		"map[state:absent] map[size:2 state:present]":         made,
		"map[size:1 state:present] map[state:absent]":         removed,
		"map[size:1 state:present] map[size:2 state:present]": append(removed, made...),
	} {
		if got := fmt.Sprint(plan.Diff(rows...)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
