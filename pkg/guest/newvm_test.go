package guest

import (
	"slices"
	"testing"
)

func TestWhatARerunNeeds(t *testing.T) {
	edit, start := step{op: opReconfig}, step{op: opPower}
	for name, c := range map[string]struct {
		want Options
		left []step
		give []string
	}{
		"nothing is left":         {want: Options{State: stateOn}},
		"only power is left":      {want: Options{State: stateOn}, left: []step{start}},
		"an edit is left":         {want: Options{State: stateOn}, left: []step{edit, start}, give: []string{"reconfigure: true"}},
		"reconfigure is given":    {want: Options{State: stateOn, Reconfigure: true}, left: []step{edit, start}},
		"present applies an edit": {want: Options{State: statePresent}, left: []step{edit}},
		"a wait asked for power":  {want: Options{State: statePresent}, left: []step{start}, give: []string{"state: poweredon"}},
		"that and an edit":        {want: Options{State: statePresent}, left: []step{edit, start}, give: []string{"state: poweredon", "reconfigure: true"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := rerunOptions(&c.want, c.left); !slices.Equal(got, c.give) {
				t.Errorf("got %q, want %q", got, c.give)
			}
		})
	}
}
