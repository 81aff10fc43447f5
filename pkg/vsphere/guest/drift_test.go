package guest

import (
	"testing"

	"settle/pkg/vsphere/internal/change"
)

func TestWhatVSphereDoesNotShowFailsNoPowerState(t *testing.T) {
	const byID = "[vsan] 1e791e65-0000-4000-8000-000000000001/debian.iso"
	for name, row := range map[string]struct {
		found change.Difference
		fails bool
	}{
		"an empty text":                  {change.Difference{Option: "vapp_properties[role].value", Before: "", After: "db"}, true},
		"an image whose folder is an id": {change.Difference{Option: "cdrom[0]", Before: byID, After: "[vsan] iso/debian.iso"}, false},
		"another image":                  {change.Difference{Option: "cdrom[0]", Before: byID, After: "[vsan] iso/alpine.iso"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			p, want := &plan{target: change.Target{}}, &options{State: "poweredon"}
			p.compareOption(want, row.found, nil)
			if err := p.shortfall(want); (err != nil) != row.fails || len(p.Drift) != 1 {
				t.Errorf("got the error %v and the drift %v", err, p.Drift)
			}
		})
	}
}
