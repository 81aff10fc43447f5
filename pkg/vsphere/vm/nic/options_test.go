package nic

import "testing"

func TestMACsAsPeopleTypeThem(t *testing.T) {
	const refused = ""
	for typed, want := range map[string]MAC{
		"00:50:56:AA:BB:CC": "00:50:56:aa:bb:cc", "00-50-56-aa-bb-cc": "00:50:56:aa:bb:cc", "0050.56aa.bbcc": "00:50:56:aa:bb:cc", "005056112233": "00:50:56:11:22:33",
		"123456789012": refused, "00:50:56:aa:bb": refused, "00:50:56:aa:bb:zz": refused,
	} {
		t.Run(typed, func(t *testing.T) {
			var got MAC
			if err := got.UnmarshalText([]byte(typed)); got != want || (err != nil) != (want == refused) {
				t.Errorf("got %q and %v", got, err)
			}
		})
	}
}

func TestReadAddresses(t *testing.T) {
	for _, row := range []struct {
		name  string
		entry Network
		// want is the IPv4 address, or the error.
		want string
	}{
		{name: "a dotted mask", entry: Network{IP: new("192.0.2.5"), Netmask: "255.255.255.0"}, want: "192.0.2.5/24"},
		{name: "a length", entry: Network{IP: new(" 192.0.2.5/25 ")}, want: "192.0.2.5/25"},
		{name: "both alike", entry: Network{IP: new("192.0.2.5/24"), Netmask: "/24"}, want: "192.0.2.5/24"},
		{name: "both unlike", entry: Network{IP: new("192.0.2.5/24"), Netmask: "16"}, want: "ip and netmask give different masks"},
		{name: "no mask", entry: Network{IP: new("192.0.2.5")}, want: "ip and netmask need each other"},
		{name: "a mask with a hole", entry: Network{IP: new("192.0.2.5"), Netmask: "255.0.255.0"}, want: "netmask is not a mask or a prefix length (got 255.0.255.0)"},
		{name: "with dhcp", entry: Network{Type: "dhcp", IP: new("192.0.2.5/24")}, want: "type dhcp cannot go with ip or netmask"},
		{name: "the other version", entry: Network{IPv6: new("192.0.2.5/24")}, want: "ipv6 is not an address of that IP version (got 192.0.2.5)"},
		{name: "a name among servers", entry: Network{DNSServers: []string{"192.0.2.1, dns"}}, want: "dns_servers must hold IP addresses (got dns)"},
	} {
		t.Run(row.name, func(t *testing.T) {
			err := ReadAddresses(&row.entry)
			got := AddressesOf([]Network{row.entry})[0].V4.String()
			if err != nil {
				got = err.Error()
			}
			if got != row.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
