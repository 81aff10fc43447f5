package manifest_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"settle/tests/lab"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAURLIsFetchedThroughARedirectAndAPassingFault(t *testing.T) {
	var tries atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/latest" && password == secret:
			http.Redirect(w, r, "/app.yml", http.StatusFound)
		case r.URL.Path == "/latest":
			w.WriteHeader(http.StatusUnauthorized)
		case tries.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "kind: A")
		}
	})
	result := load(t, lab.Args{"src": strings.Replace(address, "//", "//me:"+secret+"@", 1) + "/latest?t=hunter2\n"})
	expectNoSecret(t, result.Expect(t, lab.Args{"objects.0.kind": "A", "places.0": address + "/latest"}).Raw)
}

func TestASrcThatCannotBeHadSaysWhyAndShowsNoSecret(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/page":
			_, _ = io.WriteString(w, "\n<!DOCTYPE html><p>Sign in")
		case "/huge":
			_, _ = io.WriteString(w, strings.Repeat("#", 17<<20))
		case "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(untrusted.Close)
	host := strings.TrimPrefix(address, "http://")
	for src, phrase := range map[string]string{
		address + "/gone?t=" + secret:               "HTTP 404",
		address + "/page":                           "a web page",
		address + "/huge":                           "limit of 16 MiB",
		address + "/loop?t=" + secret:               "still redirects",
		untrusted.URL + "/?t=" + secret:             "SSL_CERT_FILE",
		"ftp://me:" + secret + "@" + host + "/a":    "the scheme ftp",
		"http://me:" + secret + "/x@" + host + "/a": "not a valid URL",
		"kind: Secret\nstringData:\n  a: " + secret: "in definition",
		`{"stringData": {"a": "` + secret + `"}}`:   "in definition",
		"missing.yml":                               "src missing.yml does not exist",
		t.TempDir():                                 "is a directory",
	} {
		expectNoSecret(t, load(t, lab.Args{"src": src}).Failed(t, "validate", phrase).Raw)
	}
}

func TestAnEmptyFileGivesAWarningAndNoObject(t *testing.T) {
	loadFile(t, "").Expect(t, lab.Args{"failed": false, "objects.#": 0, "warnings.#": 1})
}
