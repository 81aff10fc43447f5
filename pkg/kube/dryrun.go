package kube

import (
	"context"
	"net/http"

	"settle/pkg/pattern"
	"settle/pkg/web"
)

// DryRun has the server and its admission webhooks judge a write, and gives the object that it would store.
// It adds to the request's Query, which must not be nil.
func (c *Client) DryRun(ctx context.Context, r Request) (Object, error) {
	r.Query.Set("dryRun", "All")
	return c.Read(ctx, r)
}

var noDryRun = pattern.Lazy(`(?i)not (support|allow) dry.?run|dry.?run.{0,30} (not (supported|allowed|implemented)|unsupported|disabled)`)

// RefusesDryRun recognises a webhook with side effects, and an extension's server that has no dry runs.
func RefusesDryRun(err error) bool {
	return web.HasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented) &&
		noDryRun().MatchString(err.Error())
}
