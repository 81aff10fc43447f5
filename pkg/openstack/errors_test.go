package openstack

import (
	"io"
	"testing"

	"settle/pkg/web"
)

func TestWhatAnErrorSays(t *testing.T) {
	for name, test := range map[string]struct {
		err        error
		notApplied bool
		cause      string
	}{
		"a 403":              {&web.StatusError{Code: 403}, true, "forbidden"},
		"a 409":              {&web.StatusError{Code: 409}, true, "request_failed"},
		"a 503":              {&web.StatusError{Code: 503}, false, "api_unavailable"},
		"a 503 to the login": {web.FailedLogin(&web.StatusError{Code: 503}), true, "api_unavailable"},
		"a refused login":    {web.FailedLogin(&web.StatusError{Code: 401}), true, "unauthorized"},
		"a lost reply":       {io.ErrUnexpectedEOF, false, "api_unavailable"},
		"a request not sent": {&web.UnsentError{Err: io.EOF}, true, "api_unavailable"},
		"an unexpected 202":  {&web.StatusError{Code: 202}, false, "request_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			if web.NotApplied(test.err) != test.notApplied || Cause(test.err) != test.cause {
				t.Errorf("got %v and %s, want %v and %s", web.NotApplied(test.err), Cause(test.err), test.notApplied, test.cause)
			}
		})
	}
}

func TestFaultMessages(t *testing.T) {
	for name, test := range map[string]struct{ body, want string }{
		"Keystone":         {`{"error": {"code": 404, "message": "No such role."}}`, "No such role"},
		"nova":             {`{"badRequest": {"message": "Bad host"}}`, "Bad host"},
		"placement":        {`{"errors": [{"detail": "Not found.\n\n No such class.  "}]}`, "Not found. No such class"},
		"a quoted request": {`{"error": {"message": "Invalid input.\npassword: x"}}`, "Invalid input"},
		"a web page":       {`<html>message</html>`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := faultMessage([]byte(test.body)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
