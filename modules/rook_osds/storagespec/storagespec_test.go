package storagespec

import (
	"strings"
	"testing"

	"settle/pkg/kube"
)

func TestSame(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"a quantity in another spelling", `{"limits":{"cpu":0.5}}`, `{"limits":{"cpu":"500m"}}`, true},
		{"text that only looks like a quantity", `{"config":{"size":"1Ki"}}`, `{"config":{"size":"1024"}}`, false},
		{"false and empty values", `{"portable":false,"status":{},"devices":[],"deviceFilter":""}`, `{}`, true},
		{"a node's useAllDevices", `{"useAllDevices":false}`, `{}`, false},
		{"an empty class", `{"storageClassName":""}`, `{}`, false},
		{"an empty label", `{"labels":{"a":""}}`, `{}`, false},
		{"an empty selector", `{"labelSelector":{}}`, `{}`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Rules.Same("", kube.Parse(c.a).Tree(), kube.Parse(c.b).Tree()); got != c.same {
				t.Errorf("it is %t", got)
			}
		})
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct{ name, spec, want string }{
		{"a usable spec", `{"deviceFilter":"^sd","nodes":[{"name":"a"}]}`, ""},
		{"a broken filter", `{"deviceFilter":"("}`, "deviceFilter is not a valid regular expression"},
		{"a node twice", `{"nodes":[{"name":"a"},{"name":"a"}]}`, `node "a": it is a duplicate name`},
		{"a set with no template", `{"storageClassDeviceSets":[{"name":"a","count":1}]}`, "it has no volumeClaimTemplates"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(Spec{kube.Parse(c.spec)}.Problems(), "; "); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
				t.Errorf("it finds %q", got)
			}
		})
	}
}
