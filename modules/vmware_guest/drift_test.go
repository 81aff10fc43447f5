package vmwareguest

import (
	"testing"

	"settle/pkg/vsphere/vm/change"
)

func TestWhatVSphereDoesNotShowFailsNoPowerState(t *testing.T) {
	for name, row := range map[string]struct {
		found change.Difference
		fails bool
		drift int
	}{
		"a password that is to be sent":   {change.Difference{Option: "vapp_properties[root].value", Before: change.NotShown, After: "new"}, false, 0},
		"an empty text":                   {change.Difference{Option: "vapp_properties[role].value", Before: "", After: "db"}, true, 1},
		"an image that may be the same":   {change.Difference{Option: "cdrom[0]", Before: "a", After: "b", Unsure: true}, false, 1},
		"an image that is surely another": {change.Difference{Option: "cdrom[0]", Before: "a", After: "b"}, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p, want := &plan{}, &options{State: "poweredon"}
			p.compareOption(want, row.found, nil)
			if err := p.shortfall(want); (err != nil) != row.fails || len(p.Drift) != row.drift {
				t.Errorf("got the error %v and the drift %v", err, p.Drift)
			}
		})
	}
}
