package openstack

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/openstack/cloudconfig"
	"settle/pkg/web"
)

// server answers each request with the next of its replies, which is a body or a status, and records the requests.
type server struct {
	replies  []any
	requests []string
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	s.requests = append(s.requests, request.Method+" "+request.URL.RawQuery)
	status, body := http.StatusTeapot, "{}"
	if len(s.requests) <= len(s.replies) {
		switch reply := s.replies[len(s.requests)-1].(type) {
		case int:
			status = reply
		case string:
			status, body = http.StatusOK, reply
		}
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
}

// client is logged in already.
func (s *server) client() *Client {
	const address = "http://127.0.0.1:1"
	return &Client{
		Run: &ansible.Run{}, token: &Token{}, provider: &gophercloud.ProviderClient{HTTPClient: *web.NewClient(s)},
		settings: cloudconfig.Settings{"identity_endpoint_override": address, "compute_endpoint_override": address},
	}
}

func (s *server) expect(t *testing.T, requests string, err error, message string) {
	t.Helper()
	if got := strings.Join(s.requests, "|"); got != requests {
		t.Errorf("it sent %q, want %q", got, requests)
	}
	if (err == nil) != (message == "") || err != nil && !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want %q", err, message)
	}
}

func TestPaging(t *testing.T) {
	const (
		ab, c, none = `{"x": [{"id": "a"}, {"id": "b"}]`, `{"x": [{"id": "c"}]`, `{"x": []`
		last        = "}"
		novasLink   = `, "x_links": [{"rel": "next"}]}`
		link        = `, "links": {"next": "http://inner/x?page=2"}}`
	)
	for name, test := range map[string]struct {
		paging                 Paging
		replies                []any
		requests, ids, message string
	}{
		"one page":                 {OnePage, []any{ab + novasLink}, "GET ", "ab", ""},
		"no list":                  {OnePage, []any{"{}"}, "GET ", "", "has no list of x"},
		"no list from Keystone":    {ByLink, []any{"{}"}, "GET ", "", "Keystone's reply has no list of x"},
		"markers":                  {ByMarker, []any{ab + novasLink, c + last}, "GET |GET marker=b", "abc", ""},
		"a marker that is deleted": {ByMarker, []any{ab + novasLink, 400, c + last}, "GET |GET marker=b|GET marker=a", "abc", ""},
		"a marker that is ignored": {ByMarker, []any{c + novasLink, c + novasLink}, "GET |GET marker=c", "cc", "the same page"},
		"a first page refused":     {ByMarker, []any{400}, "GET ", "", "400"},
		"until a page is empty":    {ByMarkerUntilEmpty, []any{ab + last, none + last}, "GET |GET marker=b", "ab", ""},
		"offsets":                  {ByOffset, []any{ab + last, c + last, none + last}, "GET offset=0|GET offset=2|GET offset=3", "abc", ""},
		"an offset is ignored":     {ByOffset, []any{c + last, c + last}, "GET offset=0|GET offset=1", "cc", ""},
		"links":                    {ByLink, []any{none + link, c + last}, "GET |GET page=2", "c", ""},
		"a link that is refused":   {ByLink, []any{ab + link, 400}, "GET |GET page=2", "ab", "list_limit"},
		"a link that is ignored":   {ByLink, []any{c + link, c + link}, "GET |GET page=2", "cc", "list_limit"},
		"cut short with no link":   {ByLink, []any{c + `, "truncated": true}`}, "GET ", "c", "list_limit"},
	} {
		t.Run(name, func(t *testing.T) {
			s, list := &server{replies: test.replies}, List{Request: Request{Service: Compute, Path: "x"}, Key: "x", Paging: test.paging}
			ids, err := All(t.Context(), s.client(), list, func(record gjson.Result) string { return Text(record, "id") })
			s.expect(t, test.requests, err, test.message)
			if got := strings.Join(ids, ""); got != test.ids {
				t.Errorf("it listed %q, want %q", got, test.ids)
			}
		})
	}
}
