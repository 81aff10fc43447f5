package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"settle/pkg/clock"
)

// slowServer takes the request byte by byte, and then gives its reply in the same way, with a pause before each.
type slowServer struct{ taking, giving time.Duration }

func (s slowServer) RoundTrip(request *http.Request) (*http.Response, error) {
	_, err := io.ReadAll(&slowReader{request.Context(), request.Body, s.taking})
	return &http.Response{Body: io.NopCloser(&slowReader{request.Context(), strings.NewReader("reply"), s.giving})}, err
}

type slowReader struct {
	ctx   context.Context
	from  io.Reader
	pause time.Duration
}

func (r *slowReader) Read(buffer []byte) (int, error) {
	if err := clock.Sleep(r.ctx, r.pause); err != nil {
		return 0, err
	}
	return r.from.Read(buffer[:1])
}

func TestStreamLimitsOnlyTheServersSilence(t *testing.T) {
	const silence = time.Minute
	for _, test := range []struct {
		name   string
		server slowServer
		body   io.Reader
		fault  string
	}{
		{"a slow transfer", slowServer{silence - 1, silence - 1}, strings.NewReader("content"), ""},
		{"a source that is slower than the limit", slowServer{}, &slowReader{context.Background(), strings.NewReader("content"), time.Hour}, ""},
		{"a server that takes nothing", slowServer{taking: time.Hour}, strings.NewReader("content"), "did not answer in time"},
		{"a reply that stops", slowServer{giving: time.Hour}, strings.NewReader("content"), "did not answer in time"},
		{"a source that fails", slowServer{}, iotest.ErrReader(errors.Join(errors.New("the disk"), io.ErrUnexpectedEOF)), "the disk"},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://127.0.0.1/", test.body)
				response, err := Stream(&http.Client{Transport: test.server}, request, silence)
				if err == nil {
					// A caller that is slow to read is no fault of the server's.
					time.Sleep(time.Hour)
					_, err = io.ReadAll(response.Body)
					_ = response.Body.Close()
				}
				if (err == nil) != (test.fault == "") || err != nil && !strings.Contains(err.Error(), test.fault) {
					t.Errorf("got %v, want %q", err, test.fault)
				}
			})
		})
	}
}
