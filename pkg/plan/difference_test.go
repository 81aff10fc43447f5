package plan_test

import (
	"fmt"
	"testing"

	"settle/pkg/ansible"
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

func TestADefaultIsOnlyForANewObject(t *testing.T) {
	var rows plan.Differences
	leftOut, given := ansible.Defaulted[int]{Value: 1}, ansible.Defaulted[int]{Value: 1, Given: true}
	sent := []bool{
		plan.Setting(&rows, "new", leftOut, nil) != nil, plan.Setting(&rows, "left out", leftOut, new(2)) != nil,
		plan.Setting(&rows, "met", given, new(1)) != nil, plan.Setting(&rows, "unmet", given, new(2)) != nil,
	}
	if got := fmt.Sprint(sent) + fmt.Sprint(plan.Diff(rows...)); got != "[true false false true]map[unmet:2] map[new:1 unmet:1]" {
		t.Errorf("got %s", got)
	}
}
