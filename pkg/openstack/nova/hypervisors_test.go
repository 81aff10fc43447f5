package nova

import (
	"strings"
	"testing"

	"settle/pkg/openstack/placement"
)

func TestFindingProvidersByName(t *testing.T) {
	var providers []placement.Provider
	for name := range strings.FieldsSeq("hv1 hv1.b.org HV2.a.org hv3 hv4.b.org hv5.b.org hv10.a.org alias") {
		providers = append(providers, placement.Provider{Name: name})
	}
	services := []Service{{Host: "hv1"}, {Host: "hv1.b.org"}, {Host: "hv5"}, {Host: "hv5.b.org"}}
	for _, test := range []struct{ host, node, want string }{
		{"hv1", "", "hv1"}, {"hv2", "", "HV2.a.org"}, {"hv3.a.org", "", "hv3"}, {"hv4.a.org", "", ""}, {"hv5", "", ""},
		{"hv10.a", "", "hv10.a.org"}, {"hv3", "alias", "alias"}, {"hv3", "renamed", "hv3"},
	} {
		var got []string
		for _, provider := range ProvidersByName(providers, services, test.host, test.node) {
			got = append(got, provider.Name)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
