package vm

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestUsableAddress(t *testing.T) {
	linkLocal := func(device int32) *types.GuestInfo {
		return &types.GuestInfo{IpAddress: "fe80::1", Net: []types.GuestNicInfo{{DeviceConfigId: device, IpAddress: []string{"fe80::1", "192.0.2.7"}}}}
	}
	for name, c := range map[string]struct {
		guest *types.GuestInfo
		want  string
	}{
		"no address":                {&types.GuestInfo{}, ""},
		"the main address":          {&types.GuestInfo{IpAddress: "2001:db8::1"}, "2001:db8::1"},
		"another address of a NIC":  {linkLocal(4000), "192.0.2.7"},
		"a bridge inside the guest": {linkLocal(-1), ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := UsableAddress(c.guest); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
