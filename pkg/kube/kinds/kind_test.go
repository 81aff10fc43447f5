package kinds

import (
	"testing"

	"settle/pkg/kube"
)

func TestOfTwoResourcesOfOneKindTheOneWithMoreVerbsWins(t *testing.T) {
	template := func(plural string, verbs ...string) Kind {
		return Kind{Resource: kube.Resource{Plural: plural}, Group: "template.openshift.io", Version: "v1", Name: "Template", Verbs: verbs}
	}
	served := []Kind{template("processedtemplates", "create"), template("templates", "create", "get")}
	for name, want := range map[string]string{"Template": "templates", "processedtemplates": "processedtemplates"} {
		if found := matching(served, name); len(found) != 1 || found[0].Plural != want {
			t.Errorf("%s is %v", name, found)
		}
	}
}

func TestTyped(t *testing.T) {
	for item, want := range map[string]string{
		`{"metadata":{}}`: `{"kind":"Job","apiVersion":"batch/v1","metadata":{}}`,
		`{ }`:             `{"kind":"Job","apiVersion":"batch/v1" }`,
		`{"kind":"Own"}`:  `{"kind":"Own"}`,
		``:                ``,
	} {
		if got := (Kind{Group: "batch", Version: "v1", Name: "Job"}).Typed(kube.Parse(item)).Raw; got != want {
			t.Errorf("%s gives %s", item, got)
		}
	}
}
