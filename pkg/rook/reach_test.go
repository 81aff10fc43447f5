package rook

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/web"
)

type unheard struct{}

func (unheard) Warn(string, ...any) {}
func (unheard) AddSecret(string)    {}

func TestKubeletsRefusalMeansThatThePodIsAway(t *testing.T) {
	for body, status := range map[string]int{
		"pod does not exist":                      http.StatusNotFound,
		`container not found ("rook-ceph-tools")`: http.StatusInternalServerError,
		`{"kind": "Status", "apiVersion": "v1", "code": 500, "message": "error dialing backend: no route to host"}`: http.StatusInternalServerError,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		t.Cleanup(server.Close)
		client, err := kube.Open(t.Context(), kube.Connection{Host: server.URL, APIKey: "token"}, unheard{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = (&podRunner{client: client, namespace: "n", app: "rook-ceph-tools", pod: "p"}).run(t.Context(), []string{"ceph"})
		if _, away := errors.AsType[podAwayError](err); !away || web.Transient(err) {
			t.Errorf("%s gives %v, away: %v, transient: %v", body, err, away, web.Transient(err))
		}
	}
}
