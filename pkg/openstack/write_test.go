package openstack

import (
	"net/http"
	"testing"
	"testing/synctest"
)

func TestWhenAWriteIsSentAgain(t *testing.T) {
	const there, gone = "{}", http.StatusNotFound
	for name, test := range map[string]struct {
		service           Service
		replies           []any
		requests, message string
	}{
		"nova is busy":                       {Compute, []any{429, 204}, "DELETE |DELETE ", ""},
		"nova's 503 had no effect":           {Compute, []any{503, there}, "DELETE |GET ", "503"},
		"nova's 503 had its effect":          {Compute, []any{503, gone}, "DELETE |GET ", ""},
		"nova's conflict":                    {Compute, []any{409}, "DELETE ", "409"},
		"Keystone's 503 had no effect":       {Identity, []any{503, there, 204}, "DELETE |GET |DELETE ", ""},
		"Keystone's 503 had its effect":      {Identity, []any{503, gone, gone}, "DELETE |GET |GET ", ""},
		"Keystone cannot be read back":       {Identity, []any{503, 400}, "DELETE |GET ", "is unknown"},
		"Keystone's 500":                     {Identity, []any{500, there}, "DELETE |GET ", "500"},
		"another run came first to Keystone": {Identity, []any{gone, gone}, "DELETE |GET ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &server{replies: test.replies}
				cloud := s.client()
				err := cloud.Write("delete", "x", cloud.Deletion(Request{Service: test.service, Path: "x"})).Apply(t.Context(), cloud.Run)
				s.expect(t, test.requests, err, test.message)
			})
		})
	}
}
