package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/wait"
)

// statusError is a reply with an error status.
type statusError struct {
	code int
	text string
	wait.Delay
}

func (e statusError) Error() string   { return e.text }
func (e statusError) HTTPStatus() int { return e.code }

// loginError is a failure to get a token or an endpoint, so the request itself was never sent, or was answered with 401.
type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }

// NotApplied makes it a wait.NotAppliedError.
func (loginError) NotApplied() bool { return true }

// Status is the HTTP status with which the request was answered, or 0. A failed login has none.
func Status(err error) int {
	if LoginFailed(err) {
		return 0
	}
	status, _ := errors.AsType[statusError](err)
	return status.code
}

// LoginFailed reports whether err came from logging in or from the catalog, and not from the request.
func LoginFailed(err error) bool {
	_, failed := errors.AsType[loginError](err)
	return failed
}

// Cause is a stable word for a diagnosis.
func Cause(err error) string {
	status, _ := errors.AsType[statusError](err)
	switch {
	case wait.Transient(err):
		return "api_unavailable"
	case status.code == http.StatusUnauthorized:
		return "unauthorized"
	case status.code == http.StatusForbidden:
		return "forbidden"
	}
	return "request_failed"
}

// explain rewords an error of gophercloud's, whose own text holds the whole reply.
func explain(server string, err error) error {
	reply, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return wait.Explain(err)
	}
	text := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", server, reply.Actual, http.StatusText(reply.Actual)))
	if location := reply.ResponseHeader.Get("Location"); location != "" {
		text += "; redirects are not followed, so use the address that it points to: " + location
	} else if message := faultMessage(reply.Body); message != "" {
		text += " (" + message + ")"
	}
	return statusError{reply.Actual, text, wait.DelayOf(reply.ResponseHeader)}
}

// faultMessage finds the message in {"error": {"message": ...}}. nova and neutron name the outer key after the fault.
// placement has {"errors": [{"detail": ...}]}, with a general sentence on the first line and the particular one below.
func faultMessage(body []byte) string {
	const most = 300
	if !gjson.ValidBytes(body) {
		return ""
	}
	detail := strings.Join(strings.Fields(gjson.GetBytes(body, "errors.0.detail").Str), " ")
	message := cmp.Or(gjson.GetBytes(body, "*.message").Str, gjson.GetBytes(body, "message").Str, detail)
	// A long one goes on to quote the request, and cutting it could leave half of a password unmasked.
	message, _, _ = strings.Cut(message, "\n")
	if len(message) > most {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSpace(message), ".")
}
