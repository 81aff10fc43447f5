package openstack

import (
	"io"
	"testing"

	"settle/pkg/wait"
)

func TestWhatAnErrorSays(t *testing.T) {
	for name, test := range map[string]struct {
		err        error
		notApplied bool
		cause      string
	}{
		"a 403":              {statusError{code: 403}, true, "forbidden"},
		"a 409":              {statusError{code: 409}, true, "request_failed"},
		"a 503":              {statusError{code: 503}, false, "api_unavailable"},
		"a 503 to the login": {loginError{statusError{code: 503}}, true, "api_unavailable"},
		"a refused login":    {loginError{statusError{code: 401}}, true, "unauthorized"},
		"a lost reply":       {io.ErrUnexpectedEOF, false, "api_unavailable"},
		"a request not sent": {&wait.UnsentError{Err: io.EOF}, true, "api_unavailable"},
		"an unexpected 202":  {statusError{code: 202}, false, "request_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			if wait.NotApplied(test.err) != test.notApplied || Cause(test.err) != test.cause {
				t.Errorf("got %v and %s, want %v and %s", wait.NotApplied(test.err), Cause(test.err), test.notApplied, test.cause)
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
