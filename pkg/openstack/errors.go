package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/web"
)

// Cause is a stable word for a diagnosis.
func Cause(err error) string {
	// A refused login counts too.
	answer, answered := errors.AsType[*web.StatusError](err)
	switch {
	case web.Transient(err):
		return "api_unavailable"
	case answered && answer.Code == http.StatusUnauthorized:
		return "unauthorized"
	case answered && answer.Code == http.StatusForbidden:
		return "forbidden"
	}
	return "request_failed"
}

// explain rewords an error of gophercloud's, whose own text holds the whole reply. A nil err stays nil.
func explain(service Service, root string, err error) error {
	reply, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return web.Explain(err)
	}
	text := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", service.at(root), reply.Actual, http.StatusText(reply.Actual)))
	if location := reply.ResponseHeader.Get("Location"); location != "" {
		text += "; redirects are not followed, so use the address that it points to: " + location
	} else if message := faultMessage(reply.Body); message != "" {
		text += " (" + message + ")"
	}
	return web.NewStatusError(reply.Actual, reply.ResponseHeader, text)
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

// NotFound reports whether the request was answered with 404.
func NotFound(err error) bool { return web.Status(err) == http.StatusNotFound }
