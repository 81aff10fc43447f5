// Package openstack_test runs the OpenStack modules and roles on a real Keystone and nova.
package openstack_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"settle/cmd/bundle/catalog"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func TestMain(m *testing.M) {
	// The tests that run alone come first, and would start these one after the other.
	lab.StartEarly(nova)
	lab.StartEarly(neutron)
	lab.Main(m, catalog.All()...)
}

var keystone = lab.Shared(openstacklab.StartKeystone)

// Discovery maps a whole cell, so each test that runs it has cells of its own.
var nova = lab.Shared(func(t lab.T) *openstacklab.Nova {
	return openstacklab.StartNova(t, keystone(t),
		openstacklab.Cell{Name: "", Hosts: []string{"a1.example.org", "a2", "control1-ironic", "metal-ironic"}},
		openstacklab.Cell{Name: "east", Hosts: []string{"b1"}},
		openstacklab.Cell{Name: "batches", Hosts: []string{"c1", "c2", "rack1-s1-ironic", "default-default-ironic", "legacy-ironic"}},
		openstacklab.Cell{Name: "busy cell", Hosts: []string{"d1", "d2"}},
		openstacklab.Cell{Name: "intended", Hosts: []string{"f1"}},
		openstacklab.Cell{Name: "undiscovered", Hosts: []string{"g1"}},
		openstacklab.Cell{Name: "example", Hosts: []string{"h1"}},
		openstacklab.Cell{Name: "fragile", Hosts: []string{"e1"}, Mapped: true},
		openstacklab.Cell{Name: "steady", Hosts: []string{"quiet", "retired", "Mixed.example.org"}, Mapped: true},
	)
})

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Fatalf("the output lacks %q:\n%s", phrase, output)
		}
	}
}

func noSecrets(t *testing.T, output string, more ...string) {
	t.Helper()
	// Every Fernet token starts alike.
	for _, secret := range append(more, openstacklab.Password, openstacklab.CellPassword, "gAAAAA") {
		if at := strings.Index(output, secret); at >= 0 {
			t.Fatalf("%q is printed in: %s", secret, output[max(0, at-500):at+len(secret)])
		}
	}
}

// expectRecap checks which hosts have a count above 0, such as "failed", in a playbook's recap.
func expectRecap(t *testing.T, output, count string, want ...string) {
	t.Helper()
	contains(t, output, "PLAY RECAP")
	var hosts []string
	for _, match := range regexp.MustCompile(`(?m)^(\S+) +: ok=.* `+count+`=[1-9]`).FindAllStringSubmatch(output, -1) {
		hosts = append(hosts, match[1])
	}
	if !slices.Equal(hosts, want) {
		t.Fatalf("%s hosts are %v, want %v:\n%s", count, hosts, want, output)
	}
}

func isLogin(r lab.Request) bool { return r.URL.Path == "/v3/auth/tokens" }

func isList(r lab.Request) bool { return strings.HasSuffix(r.URL.Path, "/os-services") }

func isWrite(r lab.Request) bool { return r.Method != http.MethodGet && !isLogin(r) }

func count(proxy *lab.Proxy, matches func(lab.Request) bool) int {
	return len(slices.DeleteFunc(proxy.Requests(), func(r lab.Request) bool { return !matches(r) }))
}
