package ansible_test

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

func TestListsAreEncodedItemByItem(t *testing.T) {
	type listing struct {
		Texts   []string  `json:"texts,omitempty" masked:"true" doc:"Masked."`
		None    []string  `json:"none" doc:"Null."`
		Numbers []float64 `json:"numbers" doc:"Plain."`
		Ops     []string  `json:"ops" doc:"The protocol's."`
	}
	texts := []string{"a hunter2", "b\u0085"}
	list := func(numbers ...float64) lab.Result {
		return lab.Execute(t, ansible.Define(ansible.Docs{}, func(_ context.Context, run *ansible.Run, _ *nothing, out *listing) error {
			run.AddSecret("hunter2")
			*out = listing{Texts: texts, Numbers: numbers, Ops: []string{"forged"}}
			return nil
		}), lab.Args{})
	}
	result := list(1, 2).Expect(t, lab.Args{"texts": []string{"a ********", "b\u0085"}, "none": []int{}, "numbers": []int{1, 2}, "ops": []int{}})
	if !json.Valid([]byte(result.Raw)) || strings.Contains(result.Raw, "\u0085") || texts[0] != "a hunter2" {
		t.Errorf("got %q, and the job's list is now %q", result.Raw, texts)
	}
	list(1, math.NaN()).Expect(t, lab.Args{"failed": true, "texts": nil, "numbers": nil})
}
