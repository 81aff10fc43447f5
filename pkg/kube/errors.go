package kube

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// quotedPatch is where a refusal quotes the whole patched object, with a Secret's values.
var quotedPatch = pattern.Lazy(`(?s)\bpatch: Invalid value: "(?:[^"\\]|\\.)*"`)

// ReplyError words a reply that is no success.
func ReplyError(code int, header http.Header, body gjson.Result) *web.StatusError {
	if body.Get("kind").String() != "Status" {
		return web.NewStatusError(code, header, fmt.Sprintf("the server or a proxy before it answered %d %s", code, http.StatusText(code)))
	}
	// A reply that is too long has been cut within its message.
	failure := web.NewStatusError(code, header, cmp.Or(body.Get("message").String(), fmt.Sprintf("the API server answered %d %s", code, http.StatusText(code))))
	failure.Reason = body.Get("reason").String()
	if code == http.StatusInternalServerError && strings.HasPrefix(failure.Message, "failed to create typed patch object") {
		// That is server-side apply's answer to a definition that does not fit the schema, which no retry cures.
		failure.Code = http.StatusBadRequest
	}
	if code == http.StatusUnauthorized {
		failure.Message = "the API server rejected the credentials (401); check the token or certificate, which may have expired"
	}
	if causes := body.Get("details.causes").Array(); failure.Reason == "Invalid" && len(causes) > 0 {
		parts := lists.Map(causes, func(cause gjson.Result) string {
			// What follows the first line is a Go struct diff.
			first, _, _ := strings.Cut(cause.Get("message").String(), "\n")
			return cause.Get("field").String() + ": " + first
		})
		failure.Message = "the API server refused it as invalid: " + strings.Join(parts, "; ")
	}
	failure.Message = quotedPatch().ReplaceAllString(failure.Message, "patch")
	// The refusal of an eviction names its budget only here.
	if budget := body.Get(`details.causes.#(reason=="DisruptionBudget").message`); budget.Exists() {
		failure.Message += " " + budget.String()
	}
	return failure
}

// IsNotFound is true only for Kubernetes's own 404, so that a wrong URL never reads as "absent".
func IsNotFound(err error) bool { return web.Reason(err) == "NotFound" }

// LacksNamespace reports a create that was refused because its namespace does not exist.
func LacksNamespace(err error) bool {
	return IsNotFound(err) && strings.Contains(err.Error(), "namespaces")
}

// IsUnserved reports a list of a resource that the cluster does not have. Ask it only once the server has given an
// object, since a wrong URL answers the same.
func IsUnserved(err error) bool { return web.Status(err) == http.StatusNotFound }

var failedWebhook = pattern.Lazy(`failed calling webhook "([^"]+)"`)

// UnansweredWebhook names the admission webhook that the API server could not ask, or is "". The server has then stored nothing.
func UnansweredWebhook(err error) string {
	if web.Status(err) != http.StatusInternalServerError {
		return ""
	}
	if found := failedWebhook().FindStringSubmatch(err.Error()); found != nil {
		return found[1]
	}
	return ""
}

// IsForbidden reports a refusal by RBAC or by admission.
func IsForbidden(err error) bool { return web.Status(err) == http.StatusForbidden }

// IsConflict reports a stale resourceVersion, a failed precondition, or a name that is taken.
func IsConflict(err error) bool { return web.Status(err) == http.StatusConflict }

// AtConnect names the step of a run's first request: connect when the server was not reached or did not
// accept the credentials, and otherwise whichever step the job is in.
func AtConnect(err error) error {
	if code := web.Status(err); code == 0 || code == http.StatusUnauthorized {
		return ansible.Fail(ansible.OpConnect, err)
	}
	return err
}

// Outage is when the API server was last away. A restarted one answers 401 and 403 until it has loaded
// its RBAC rules and service accounts, so for a while those are not final. The zero value is ready to use.
type Outage struct{ last time.Time }

// Note records that the server is away now.
func (o *Outage) Note() { o.last = time.Now() }

// Recent reports whether the server may still be warming up.
func (o *Outage) Recent() bool { return time.Since(o.last) < 10*time.Second }

// Curable reports whether waiting may cure err, and notes when it shows that the server is away.
func (o *Outage) Curable(err error) bool {
	if web.Transient(err) {
		o.Note()
		return true
	}
	return IsDenied(err) && o.Recent()
}

// IsDenied reports a 401 or a 403.
func IsDenied(err error) bool { return web.Status(err) == http.StatusUnauthorized || IsForbidden(err) }
