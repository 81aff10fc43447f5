package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// serve gives a client whose server is the handler.
func serve(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := Open(t.Context(), Connection{Host: server.URL, APIKey: "token"}, new(warnings))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestList(t *testing.T) {
	const (
		first = `{"metadata":{"resourceVersion":"7","continue":"next"},"items":[{"metadata":{"name":"a"}}]}`
		last  = `{"items":[{"metadata":{"name":"b"}},{"metadata":{"name":"c"}}],"metadata":{"resourceVersion":"7"}}`
	)
	for _, c := range []struct {
		name          string
		unpaged       bool
		replies       []string
		queries, want string
	}{
		{"pages", false, []string{first, last}, "?limit=500?continue=next&limit=500", "[a b c] at 7"},
		{"unpaged", true, []string{last}, "?", "[b c] at 7"},
		{"a page that is cut counts once", false, []string{first, last[:50], last},
			"?limit=500?continue=next&limit=500?continue=next&limit=500", "[a b c] at 7"},
		{"an expired list starts over", false, []string{first, "expired", last}, "?limit=500?continue=next&limit=500?", "[b c] at 7"},
		{"a list with no version", true, []string{`{"metadata":{},"items":[{"metadata":{"name":"a"}}]}`}, "?", "[a] at  <nil>"},
		{"another server", true, []string{`{"items":[]}`}, "?", "is not a Kubernetes object; check host"},
	} {
		t.Run(c.name, func(t *testing.T) {
			queries := ""
			client := serve(t, func(w http.ResponseWriter, r *http.Request) {
				reply := c.replies[strings.Count(queries, "?")]
				queries += "?" + r.URL.RawQuery
				if reply == "expired" {
					w.WriteHeader(http.StatusGone)
				}
				_, _ = fmt.Fprint(w, reply)
			})
			names, version, err := List(t.Context(), client, Query{Ref: Pods.In("n"), Unpaged: c.unpaged}, Object.Name)
			if got := fmt.Sprint(names, " at ", version, " ", err); !strings.Contains(got, c.want) || queries != c.queries {
				t.Errorf("got %s after %s", got, queries)
			}
		})
	}
}
