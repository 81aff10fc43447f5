package planner

import (
	"testing"

	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

func TestWhatVSphereDoesNotShowFailsNoPowerState(t *testing.T) {
	for name, row := range map[string]struct {
		found plan.Difference
		fails bool
		drift int
	}{
		"a password that is to be sent":   {plan.Difference{Option: "vapp_properties[root].value", Before: change.NotShown, After: "new"}, false, 0},
		"an empty text":                   {plan.Difference{Option: "vapp_properties[role].value", Before: "", After: "db"}, true, 1},
		"an image that may be the same":   {plan.Difference{Option: "cdrom[0]", Before: "a", After: "b", Unsure: true}, false, 1},
		"an image that is surely another": {plan.Difference{Option: "cdrom[0]", Before: "a", After: "b"}, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p, want := &Plan{}, &Options{State: "poweredon"}
			p.compareOption(want, row.found, nil)
			if err := p.Shortfall(want); (err != nil) != row.fails || len(p.Drift) != row.drift {
				t.Errorf("got the error %v and the drift %v", err, p.Drift)
			}
		})
	}
}
