package gueststate

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
)

func TestBrief(t *testing.T) {
	for want, row := range map[string]struct {
		condition change.Condition
		guest     types.GuestInfo
	}{
		"waiting for an address (VMware Tools is not running)":                       {condition: change.HasAddress},
		"waiting for an address (VMware Tools is running but reports no IP address)": {change.HasAddress, types.GuestInfo{ToolsRunningStatus: "guestToolsRunning"}},
		"guest customization has not started":                                        {condition: change.Customized},
	} {
		t.Run(want, func(t *testing.T) {
			if got := brief(row.condition, judge(row.condition, state{power: change.On, guest: row.guest})); got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}
