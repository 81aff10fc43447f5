package vspherelab

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

func serveAside(handler http.Handler, r *http.Request, body []byte) <-chan *httptest.ResponseRecorder {
	reply := make(chan *httptest.ResponseRecorder, 1)
	r = r.Clone(context.Background())
	r.Body = io.NopCloser(bytes.NewReader(body))
	go func() {
		recorded := httptest.NewRecorder()
		handler.ServeHTTP(recorded, r)
		reply <- recorded
	}()
	return reply
}

func replay(w http.ResponseWriter, recorded *httptest.ResponseRecorder, body []byte) {
	maps.Copy(w.Header(), recorded.Header())
	w.WriteHeader(recorded.Code)
	_, _ = w.Write(strict.Unmark(body))
}

var soapMethod = regexp.MustCompile(`Body[^>]*>\s*<(\w+)`)

// MethodOf is the API method of a request that a proxy saw.
func MethodOf(request lab.Request) string {
	if match := soapMethod.FindStringSubmatch(request.Body); match != nil {
		return match[1]
	}
	if request.URL == nil {
		return ""
	}
	return strict.RESTMethod(request.Method, request.URL)
}

// IsWrite reports whether a request may change the inventory. Any method that is not known to only read does.
func IsWrite(request lab.Request) bool {
	return strict.Writes(MethodOf(request))
}
