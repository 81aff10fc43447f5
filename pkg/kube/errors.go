package kube

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/internal/pattern"
	"settle/pkg/wait"
)

// APIError is an answer that is not a success.
type APIError struct {
	Code int
	// Reason is Kubernetes's own, such as NotFound. It is empty when something else answered, such as a proxy.
	Reason  string
	Message string
	// Details is the Status object's details.
	Details gjson.Result
	wait.Delay
}

func (e *APIError) Error() string { return e.Message }

// HTTPStatus makes it a wait.StatusError.
func (e *APIError) HTTPStatus() int { return e.Code }

func statusError(code int, body gjson.Result) *APIError {
	if body.Get("kind").String() != "Status" {
		return &APIError{Code: code, Message: fmt.Sprintf("the server or a proxy before it answered %d %s", code, http.StatusText(code))}
	}
	failure := &APIError{Code: code, Reason: body.Get("reason").String(), Message: body.Get("message").String(), Details: body.Get("details")}
	if code == http.StatusUnauthorized {
		failure.Message = "the API server rejected the credentials (401); check the token or certificate, which may have expired"
	}
	if causes := failure.Details.Get("causes").Array(); failure.Reason == "Invalid" && len(causes) > 0 {
		parts := make([]string, len(causes))
		for i, cause := range causes {
			// What follows the first line is a Go struct diff.
			first, _, _ := strings.Cut(cause.Get("message").String(), "\n")
			parts[i] = cause.Get("field").String() + ": " + first
		}
		failure.Message = "the API server refused it as invalid: " + strings.Join(parts, "; ")
	}
	return failure
}

// Code is the HTTP status of an answer, or 0 for any other error.
func Code(err error) int {
	if failure, ok := errors.AsType[*APIError](err); ok {
		return failure.Code
	}
	return 0
}

func hasReason(err error, reason string) bool {
	failure, ok := errors.AsType[*APIError](err)
	return ok && failure.Reason == reason
}

// IsNotFound is true only for Kubernetes's own 404, so that a wrong URL never reads as "absent".
func IsNotFound(err error) bool { return hasReason(err, "NotFound") }

// IsUnserved reports a list of a resource that the cluster does not have. Ask it only once the server has given an
// object, since a wrong URL answers the same.
func IsUnserved(err error) bool { return Code(err) == http.StatusNotFound }

var failedWebhook = pattern.Lazy(`failed calling webhook "([^"]+)"`)

// UnansweredWebhook names the admission webhook that the API server could not ask, or is "". The server has then stored nothing.
func UnansweredWebhook(err error) string {
	if Code(err) != http.StatusInternalServerError {
		return ""
	}
	if found := failedWebhook().FindStringSubmatch(err.Error()); found != nil {
		return found[1]
	}
	return ""
}

// IsForbidden reports a refusal by RBAC or by admission.
func IsForbidden(err error) bool { return Code(err) == http.StatusForbidden }

// IsConflict reports a stale resourceVersion, a failed precondition, or a name that is taken.
func IsConflict(err error) bool { return Code(err) == http.StatusConflict }

// AtConnect names the step of a run's first request: connect when the server was not reached or did not
// accept the credentials, and otherwise whichever step the job is in.
func AtConnect(err error) error {
	if code := Code(err); code == 0 || code == http.StatusUnauthorized {
		return ansible.Fail(ansible.OpConnect, err)
	}
	return err
}
