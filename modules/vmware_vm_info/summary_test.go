package vmwarevminfo

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestAddressesOf(t *testing.T) {
	card := func(mac, address string) types.GuestNicInfo {
		return types.GuestNicInfo{MacAddress: mac, IpConfig: &types.NetIpConfigInfo{IpAddress: []types.NetIpConfigInfoIpAddress{{IpAddress: address, PrefixLength: 8}}}}
	}
	for name, row := range map[string]struct {
		card types.GuestNicInfo
		want string
	}{
		"IPv4":                 {card("aa", "192.0.2.1"), "map[aa:{[192.0.2.1/8] []}]"},
		"IPv6 with no zeros":   {card("aa", "2001:db8:1:2:3:4:5:6"), "map[aa:{[] [2001:db8:1:2:3:4:5:6/8]}]"},
		"a tunnel with no MAC": {card("", "192.0.2.1"), "map[null:{[192.0.2.1/8] []}]"},
		"no addresses":         {types.GuestNicInfo{MacAddress: "aa"}, "map[aa:{[] []}]"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fmt.Sprint(addressesOf([]types.GuestNicInfo{row.card})); got != row.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
