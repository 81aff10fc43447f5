package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/plan"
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
	return c.Write(ctx, Request{Method: http.MethodPost, Ref: ref, Query: writeQuery(), Body: object})
}

// DryRunCreate has the server and its admission webhooks judge a new object, and stores nothing.
func (c *Client) DryRunCreate(ctx context.Context, ref Ref, object any) error {
	_, err := c.DryRun(ctx, Request{Method: http.MethodPost, Ref: ref.Named(""), Query: writeQuery(), Body: object})
	return err
}

// Patch changes part of an object.
func (c *Client) Patch(ctx context.Context, ref Ref, kind PatchType, patch any) (Object, error) {
	return c.Write(ctx, Request{Method: http.MethodPatch, Ref: ref, Query: writeQuery(), ContentType: string(kind), Body: patch})
}

// Replace overwrites an object.
func (c *Client) Replace(ctx context.Context, ref Ref, object any) (Object, error) {
	return c.Write(ctx, Request{Method: http.MethodPut, Ref: ref, Query: writeQuery(), Body: object})
}

// Delete removes the object with that UID. Another of the same name gives a conflict.
func (c *Client) Delete(ctx context.Context, ref Ref, uid string) (Object, error) {
	options := map[string]any{"preconditions": map[string]string{"uid": uid}}
	return c.Write(ctx, Request{Method: http.MethodDelete, Ref: ref, Body: options})
}

// Write resends a request only when it certainly was not acted on, and marks a definite "no" for the ledger.
func (c *Client) Write(ctx context.Context, r Request) (object Object, err error) {
	err = web.ResendWrite(ctx, TurnedAway, func() error {
		object, err = c.WriteOnce(ctx, r)
		return err
	})
	return object, err
}

// WriteOnce is Write with no second try, for a caller that paces its own.
func (c *Client) WriteOnce(ctx context.Context, r Request) (Object, error) {
	if r.Method != http.MethodPost && r.Ref.Name == "" {
		// A DELETE would take the whole collection.
		return Object{}, ansible.Refused(errors.New("the object has no name"))
	}
	object, err := c.call(ctx, r)
	if UnansweredWebhook(err) != "" {
		return object, ansible.Refused(err)
	}
	return object, ansible.RefusedIfCertain(err)
}

// TurnedAway reports whether a write was certainly not acted on, and may be if it is sent again.
func TurnedAway(err error) bool { return web.TurnedAway(err) || UnansweredWebhook(err) != "" }

// writeQuery makes a misspelt field an error, instead of being dropped with a warning.
func writeQuery() url.Values {
	return url.Values{"fieldManager": {"settle"}, "fieldValidation": {"Strict"}}
}

// Writer plans the writes of one object. A write whose reply is lost is judged by reading the object,
// and one that someone else's has overtaken asks for a new plan.
type Writer struct {
	Client *Client
	Ref    Ref
	// Op names the write in the ledger, and up to any underscore is the verb of its messages.
	Op string
	// Before is the object as the plan saw it.
	Before Object
	// Shows reports whether an object is as a create, a patch or a replace leaves it.
	Shows func(Object) bool
	// Keep takes the object as the write has left it.
	Keep func(Object)

	// Subject names the object in messages, as "claim a/b" does. Noun is its short form, as "the claim" is.
	Subject, Noun string
	// Reword is optional. It gives the cause and the words of a refusal that only the caller understands, or else nil.
	Reword func(error) (cause string, reworded error)
	// Diagnosed gives each failure a diagnosis with its cause.
	Diagnosed bool
}

// Patch is one way to send a change. Its Body should hold the resourceVersion that it was planned on.
type Patch struct {
	Type PatchType
	Body any
}

// Create makes the object.
func (w Writer) Create(object any) plan.Write {
	return w.change(func(ctx context.Context) (Object, error) { return w.Client.Create(ctx, w.Ref, object) })
}

// Replace overwrites it.
func (w Writer) Replace(object any) plan.Write {
	return w.change(func(ctx context.Context) (Object, error) { return w.Client.Replace(ctx, w.Ref, object) })
}

// Patch sends the first of the patches whose type the server takes.
func (w Writer) Patch(patches ...Patch) plan.Write {
	return w.change(func(ctx context.Context) (written Object, err error) {
		for _, patch := range patches {
			written, err = w.Client.Patch(ctx, w.Ref, patch.Type, patch.Body)
			if web.Status(err) != http.StatusUnsupportedMediaType {
				break
			}
		}
		return written, err
	})
}

func (w Writer) change(send func(context.Context) (Object, error)) plan.Write {
	return plan.Write{
		Op: w.Op, Target: w.Ref.String(), Recover: w.recover,
		Do: func(ctx context.Context) error {
			written, err := send(ctx)
			if err == nil {
				w.Keep(written)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := w.Client.Get(ctx, w.Ref)
			switch {
			case err != nil || now.ResourceVersion() == w.Before.ResourceVersion():
				return ansible.NoEffect, err
			case !w.Shows(now):
				return ansible.NoEffect, errors.New("someone else has changed it meanwhile")
			}
			w.Keep(now)
			return ansible.FullEffect, nil
		},
	}
}

// Delete removes Before, and never another object of its name.
func (w Writer) Delete() plan.Write {
	uid := w.Before.UID()
	return plan.Write{
		Op: w.Op, Target: w.Ref.String(), Recover: w.recover,
		Do: func(ctx context.Context) error {
			answer, err := w.Client.Delete(ctx, w.Ref, uid)
			if answer.UID() == uid {
				w.Keep(answer)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := w.Client.Get(ctx, w.Ref)
			if now.UID() == uid && !now.Terminating() {
				return ansible.NoEffect, err
			}
			return ansible.FullEffect, err
		},
	}
}

func (w Writer) recover(_ context.Context, err error) error { return w.Explain(err) }

// Explain words the failure of a write or of its dry run, and marks one that planning again may cure. A nil err stays nil.
func (w Writer) Explain(err error) error {
	if err == nil {
		return nil
	}
	cause, err := w.word(err)
	if w.Diagnosed {
		err = ansible.Diagnose(err, cause, nil)
	}
	return ansible.Fail(w.Op, err)
}

func (w Writer) word(err error) (cause string, worded error) {
	if w.Reword != nil {
		if cause, reworded := w.Reword(err); reworded != nil {
			return cause, reworded
		}
	}
	verb, _, _ := strings.Cut(w.Op, "_")
	cause = "request_failed"
	switch code := web.Status(err); {
	case verb == "create" && LacksNamespace(err):
		return "namespace_missing", fmt.Errorf("the namespace %s does not exist; create it first", w.Ref.Namespace)
	case IsConflict(err), IsNotFound(err) && verb != "create":
		return cause, plan.Conflict(fmt.Errorf("others keep changing %s: %w", w.Noun, err))
	case code == http.StatusBadRequest, code == http.StatusUnprocessableEntity:
		cause = "spec_refused"
	}
	return cause, fmt.Errorf("cannot %s %s: %w", verb, w.Subject, err)
}
