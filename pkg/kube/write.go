package kube

import (
	"context"
	"net/http"
	"net/url"

	"settle/pkg/ansible"
	"settle/pkg/web"
)

// PatchType is a patch's content type.
type PatchType string

// The patch types. Custom resources do not take a strategic merge.
const (
	JSONPatch      PatchType = "application/json-patch+json"
	MergePatch     PatchType = "application/merge-patch+json"
	StrategicPatch PatchType = "application/strategic-merge-patch+json"
)

// Create adds an object to the collection of ref, or posts it to ref's subresource.
func (c *Client) Create(ctx context.Context, ref Ref, object any) (Object, error) {
	if ref.Subresource == "" {
		ref.Name = ""
	}
	return c.write(ctx, request{method: http.MethodPost, ref: ref, contentType: "application/json", body: object})
}

// DryRunCreate has the server and its admission webhooks judge a new object, and stores nothing.
func (c *Client) DryRunCreate(ctx context.Context, ref Ref, object any) error {
	query := writeQuery()
	query.Set("dryRun", "All")
	_, err := c.read(ctx, request{method: http.MethodPost, ref: ref.Named(""), query: query, contentType: "application/json", body: object})
	return err
}

// Patch changes part of an object.
func (c *Client) Patch(ctx context.Context, ref Ref, kind PatchType, patch any) (Object, error) {
	return c.write(ctx, request{method: http.MethodPatch, ref: ref, contentType: string(kind), body: patch})
}

// Replace overwrites an object.
func (c *Client) Replace(ctx context.Context, ref Ref, object any) (Object, error) {
	return c.write(ctx, request{method: http.MethodPut, ref: ref, contentType: "application/json", body: object})
}

// Delete removes the object with that UID. Another of the same name gives a conflict.
func (c *Client) Delete(ctx context.Context, ref Ref, uid string) (Object, error) {
	options := map[string]any{"preconditions": map[string]string{"uid": uid}}
	return c.write(ctx, request{method: http.MethodDelete, ref: ref, contentType: "application/json", body: options})
}

// write resends a request only when it certainly was not acted on, and marks a definite "no" for the ledger.
func (c *Client) write(ctx context.Context, r request) (object Object, err error) {
	if r.method != http.MethodDelete {
		r.query = writeQuery()
	}
	turnedAway := func(err error) bool { return web.TurnedAway(err) || UnansweredWebhook(err) != "" }
	err = web.ResendWrite(ctx, turnedAway, func() error {
		object, err = c.call(ctx, r)
		return err
	})
	if UnansweredWebhook(err) != "" {
		return object, ansible.Refused(err)
	}
	return object, ansible.RefusedIfCertain(err)
}

// writeQuery makes a misspelt field an error, instead of being dropped with a warning.
func writeQuery() url.Values {
	return url.Values{"fieldManager": {"settle"}, "fieldValidation": {"Strict"}}
}
