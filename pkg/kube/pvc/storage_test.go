package pvc_test

import (
	"math"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

func TestRequest(t *testing.T) {
	for _, c := range []struct {
		name, text string
		bytes      int64
	}{
		{"none", "", 0},
		{"as the server spells it", "1Gi", 1 << 30},
		{"as a user spells it", "1.5Gi", 3 << 29},
		{"more than an int64", "1e30", math.MaxInt64},
		{"one that would hang the parser", "1e999999999", 0},
		{"a fraction that would hang the parser", "1e-999999999", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim := pvctest.Claim(t, `Bound, capacity: {storage: "`+c.text+`"}`, "", `resources: {requests: {storage: "`+c.text+`"}}`)
			if got := claim.Request(); got != (kube.Amount{Bytes: c.bytes, Text: c.text}) || claim.Capacity().Bytes != c.bytes || !claim.Bound() {
				t.Errorf("it asks for %#v, holds %#v and is %s", got, claim.Capacity(), claim.Phase())
			}
		})
	}
}

func TestClass(t *testing.T) {
	for _, c := range []struct{ name, annotations, spec, want string }{
		{name: "none"},
		{name: "the field", spec: `storageClassName: new`, want: "new"},
		{name: "the old annotation wins", annotations: `volume.beta.kubernetes.io/storage-class: old`, spec: `storageClassName: new`, want: "old"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := pvctest.Claim(t, "Pending", c.annotations, c.spec).Class(); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestLatest(t *testing.T) {
	warning := func(message string) kube.Event { return kube.Event{Type: "Warning", Reason: "R", Message: message} }
	for _, c := range []struct {
		name   string
		events []kube.Event
		want   string
	}{
		{"another reason", []kube.Event{{Reason: "Other", Message: "a"}}, ""},
		{"the newest", []kube.Event{warning("a"), warning("b")}, "b"},
		{"a warning before a newer event", []kube.Event{warning("a"), {Type: "Normal", Reason: "R", Message: "b"}}, "a"},
		{"not a conflict", []kube.Event{warning("a"), warning("the object has been modified")}, "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := pvc.Latest(c.events, "R").Message; got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
