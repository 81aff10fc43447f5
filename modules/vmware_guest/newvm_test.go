package vmwareguest

import (
	"slices"
	"testing"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

func TestWhatARerunNeeds(t *testing.T) {
	edit, start := change.Write{Op: change.OpReconfig}, change.Write{Op: change.OpPower}
	for name, c := range map[string]struct {
		want options
		left []change.Write
		give []string
	}{
		"nothing is left":         {want: options{State: power.StateOn}},
		"only power is left":      {want: options{State: power.StateOn}, left: []change.Write{start}},
		"an edit is left":         {want: options{State: power.StateOn}, left: []change.Write{edit, start}, give: []string{"reconfigure: true"}},
		"reconfigure is given":    {want: options{State: power.StateOn, Reconfigure: new(true)}, left: []change.Write{edit, start}},
		"present applies an edit": {want: options{State: statePresent}, left: []change.Write{edit}},
		"a wait asked for power":  {want: options{State: statePresent}, left: []change.Write{start}, give: []string{"state: poweredon"}},
		"that and an edit":        {want: options{State: statePresent}, left: []change.Write{edit, start}, give: []string{"state: poweredon", "reconfigure: true"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := rerunOptions(&c.want, c.left); !slices.Equal(got, c.give) {
				t.Errorf("got %q, want %q", got, c.give)
			}
		})
	}
}
