package kube

import (
	"fmt"
	"net/http"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/web"
)

func TestAWriterWordsItsFailures(t *testing.T) {
	notFound := func(message string) error { return &web.StatusError{Code: 404, Reason: "NotFound", Message: message} }
	for _, c := range []struct {
		op   string
		err  error
		want string
	}{
		{"create", notFound(`namespaces "a" not found`), "namespace_missing: the namespace a does not exist; create it first"},
		{"create", notFound("no such profile"), "request_failed: cannot create pod a/b: no such profile"},
		{"patch", notFound("gone"), "request_failed: others keep changing the pod: gone"},
		{"create", &web.StatusError{Code: 409, Message: "taken"}, "request_failed: others keep changing the pod: taken"},
		{"patch_pod", &web.StatusError{Code: 422, Message: "invalid"}, "spec_refused: cannot patch pod a/b: invalid"},
	} {
		cause, err := Writer{Ref: Pods.In("a").Named("b"), Op: c.op, Subject: "pod a/b", Noun: "the pod"}.word(c.err)
		if got := cause + ": " + err.Error(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAWriterReadsBack(t *testing.T) {
	patch := func(w Writer) plan.Write { return w.Patch() }
	for _, c := range []struct {
		name, now string
		write     func(Writer) plan.Write
		want      ansible.Effect
		unknown   bool
	}{
		{"not patched", `"resourceVersion":"1"`, patch, ansible.NoEffect, false},
		{"patched", `"resourceVersion":"2","labels":{"ours":""}`, patch, ansible.FullEffect, false},
		{"patched by someone else", `"resourceVersion":"2"`, patch, ansible.NoEffect, true},
		{"not deleted", `"uid":"u"`, Writer.Delete, ansible.NoEffect, false},
		{"being deleted", `"uid":"u","deletionTimestamp":"2026-01-01T00:00:00Z"`, Writer.Delete, ansible.FullEffect, false},
		{"deleted and made again", `"uid":"other"`, Writer.Delete, ansible.FullEffect, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			effect, err := c.write(Writer{
				Client: serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"metadata":{`+c.now+`}}`) }),
				Ref:    Pods.In("a").Named("b"), Before: Parse(`{"metadata":{"uid":"u","resourceVersion":"1"}}`),
				Shows: func(now Object) bool { return now.Label("ours").Exists() }, Keep: func(Object) {},
			}).Verify(t.Context())
			if effect != c.want || (err != nil) != c.unknown {
				t.Errorf("got %v, %v", effect, err)
			}
		})
	}
}
