package vmwareguest

import (
	"slices"
	"testing"

	"settle/modules/vmware_guest/planner"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

func TestWhatARerunNeeds(t *testing.T) {
	edit, start := change.Write{Op: change.OpReconfig}, change.Write{Op: change.OpPower}
	for name, c := range map[string]struct {
		want planner.Options
		left []change.Write
		give []string
	}{
		"nothing is left":         {want: planner.Options{State: power.StateOn}},
		"only power is left":      {want: planner.Options{State: power.StateOn}, left: []change.Write{start}},
		"an edit is left":         {want: planner.Options{State: power.StateOn}, left: []change.Write{edit, start}, give: []string{"reconfigure: true"}},
		"reconfigure is given":    {want: planner.Options{State: power.StateOn, Reconfigure: new(true)}, left: []change.Write{edit, start}},
		"present applies an edit": {want: planner.Options{State: planner.StatePresent}, left: []change.Write{edit}},
		"a wait asked for power":  {want: planner.Options{State: planner.StatePresent}, left: []change.Write{start}, give: []string{"state: poweredon"}},
		"that and an edit":        {want: planner.Options{State: planner.StatePresent}, left: []change.Write{edit, start}, give: []string{"state: poweredon", "reconfigure: true"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := rerunOptions(&c.want, c.left); !slices.Equal(got, c.give) {
				t.Errorf("got %q, want %q", got, c.give)
			}
		})
	}
}
