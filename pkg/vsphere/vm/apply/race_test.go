package apply

import (
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

func TestHowToGoOnAfterAFault(t *testing.T) {
	for name, c := range map[string]struct {
		op, fault                 string
		powerChanged, poweredByUs bool
		lost                      bool
		want                      recovery
	}{
		"power on a busy VM":          {op: change.OpPower, fault: "TaskInProgress", lost: true, want: sendAgain},
		"power on a clone too soon":   {op: change.OpPower, fault: "InvalidState", lost: true, want: sendAgain},
		"an edit in a wrong state":    {op: change.OpReconfig, fault: "InvalidState", want: giveUp},
		"an edit after someone's":     {op: change.OpReconfig, fault: "ConcurrentAccess", lost: true, want: planAgain},
		"someone changed the power":   {op: change.OpReconfig, fault: "InvalidPowerState", powerChanged: true, lost: true, want: planAgain},
		"someone undid our power-off": {op: change.OpReconfig, fault: "InvalidPowerState", poweredByUs: true, lost: true, want: planAgain},
		"nobody changed the power":    {op: change.OpReconfig, fault: "InvalidPowerState", lost: true, want: giveUp},
		"a template is refused":       {op: change.OpMarkTemplate, fault: "NotSupported", lost: true, want: giveUp},
		"no permission":               {op: change.OpPower, fault: "NoPermission", want: giveUp},
	} {
		t.Run(name, func(t *testing.T) {
			fault := &vsphere.Fault{Kind: c.fault}
			if lost, next := lostRace(c.op, fault), recoveryFor(c.op, fault, c.powerChanged, c.poweredByUs); lost != c.lost || next != c.want {
				t.Errorf("got %v and %v", lost, next)
			}
		})
	}
}
