package customize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/nic"
)

func fixedAdapter(address string, gateways ...string) types.CustomizationIPSettings {
	return types.CustomizationIPSettings{Ip: &types.CustomizationFixedIp{IpAddress: address}, SubnetMask: "255.255.255.0", Gateway: gateways}
}

func withFixedAddress(identity types.BaseCustomizationIdentitySettings) *types.CustomizationSpec {
	return &types.CustomizationSpec{Identity: identity, NicSettingMap: []types.CustomizationAdapterMapping{{Adapter: fixedAdapter("192.0.2.2", "192.0.2.1")}}}
}

func TestAnEntryTakesThePlaceOfASavedAddress(t *testing.T) {
	for name, row := range map[string]struct {
		entry nic.Network
		want  types.CustomizationIPSettings
	}{
		"nothing":        {want: fixedAdapter("192.0.2.2", "192.0.2.1")},
		"static alone":   {nic.Network{Type: "static"}, fixedAdapter("192.0.2.2", "192.0.2.1")},
		"the same net":   {nic.Network{IP: new("192.0.2.9/24")}, fixedAdapter("192.0.2.9", "192.0.2.1")},
		"another net":    {nic.Network{IP: new("203.0.113.9/24"), Gateway: []string{"203.0.113.1"}}, fixedAdapter("203.0.113.9", "203.0.113.1")},
		"only a gateway": {nic.Network{Gateway: []string{"192.0.2.3"}}, fixedAdapter("192.0.2.2", "192.0.2.3")},
		"dhcp":           {nic.Network{Type: "dhcp", TypeV6: "dhcp"}, dhcpAdapter().Adapter},
	} {
		t.Run(name, func(t *testing.T) {
			target := source()
			target.SavedSpec = withFixedAddress(&types.CustomizationLinuxPrep{})
			made := ForClone(Options{Saved: "base", Networks: networks(t, row.entry)}, target, 1)
			if diff := cmp.Diff(row.want, made.GuestSpec.NicSettingMap[0].Adapter); diff != "" || len(made.Problems)+len(made.Warnings) > 0 {
				t.Errorf("%v %v %s", made.Problems, made.Warnings, diff)
			}
			if diff := cmp.Diff(withFixedAddress(&types.CustomizationLinuxPrep{}), target.SavedSpec); diff != "" {
				t.Errorf("what was read has been changed:\n%s", diff)
			}
		})
	}
}

func TestWhatCannotGoWithASavedSpecification(t *testing.T) {
	linux, sysprep, cloudInit := &types.CustomizationLinuxPrep{}, &types.CustomizationSysprep{}, &types.CustomizationCloudinitPrep{}
	for _, row := range []struct {
		identity types.BaseCustomizationIdentitySettings
		values   Customization
		entry    nic.Network
		want     string
	}{
		{linux, Customization{Hostname: "db", Timezone: "UTC"}, nic.Network{}, "<nil>"},
		{linux, Customization{}, nic.Network{IP: new("203.0.113.9/24")}, "networks[0].gateway is needed"},
		{sysprep, Customization{Hostname: "db", Domain: "example.org"}, nic.Network{IP: new("192.0.2.9/24")}, "<nil>"},
		{sysprep, Customization{Password: "x"}, nic.Network{}, "customization.password cannot go with"},
		{&types.CustomizationSysprepText{}, Customization{Hostname: "db"}, nic.Network{}, "customization.hostname cannot go with"},
		{cloudInit, Customization{}, nic.Network{Type: "dhcp"}, "<nil>"},
		{cloudInit, Customization{}, nic.Network{IP: new("192.0.2.9/24")}, "an address in networks[0] cannot go with"},
		{cloudInit, Customization{Domain: "example.org"}, nic.Network{}, "customization cannot go with"},
	} {
		target := source()
		target.SavedSpec = withFixedAddress(row.identity)
		err := ForClone(Options{Saved: "base", Customization: row.values, Networks: networks(t, row.entry)}, target, 1).Err()
		if !strings.HasPrefix(fmt.Sprint(err), row.want) {
			t.Errorf("%T: got %v, want %s", row.identity, err, row.want)
		}
	}
}
