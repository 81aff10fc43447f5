package openstack

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// Change is a request that writes.
type Change struct {
	Request
	// Done reads whether the cloud is as the request wants it. It is nil where that cannot be read.
	Done func(context.Context) (bool, error)
	// Reply is set once the request is answered.
	Reply gjson.Result
}

// Deletion deletes what is at a request's path.
func (c *Client) Deletion(request Request) *Change {
	request.Method = http.MethodDelete
	return &Change{Request: request, Done: func(ctx context.Context) (bool, error) {
		exists, err := c.Exists(ctx, request)
		return !exists, err
	}}
}

// Write is the write that makes a change, for a plan or for its own Apply. The change is read only when it is sent.
// It is sent again only if it was certainly not acted on.
func (c *Client) Write(op, target string, change *Change) plan.Write {
	w := &writer{client: c, Change: change}
	return plan.Write{Op: op, Target: target, Do: w.send, Verify: w.verify, Recover: w.excuse}
}

// UnreadableError is a failed write after which its service could not be read either.
type UnreadableError struct{ Err error }

func (e UnreadableError) Error() string { return e.Err.Error() }
func (e UnreadableError) Unwrap() error { return e.Err }

type writer struct {
	*Change
	client *Client
	// unreadable is why reading the write back failed. That read was retried already, so verify does not repeat it.
	unreadable error
	// abandoned says that the write timed out, and mayBeApplied that one which cannot be read back got a 503.
	abandoned, mayBeApplied bool
}

func (w *writer) insists() bool { return w.Service.api().insistent }

func (w *writer) send(ctx context.Context) error {
	err := web.ResendWrite(ctx, func(err error) bool { return w.worthResending(ctx, err) }, func() (err error) {
		w.Reply, err = w.client.do(ctx, w.Request)
		return err
	})
	w.abandoned = web.Abandoned(err)
	if w.mayBeApplied {
		return err
	}
	return ansible.RefusedIfCertain(err)
}

func (w *writer) worthResending(ctx context.Context, err error) bool {
	switch {
	case !w.insists():
		return web.TurnedAway(err)
	case web.Status(err) != http.StatusServiceUnavailable:
		return web.Transient(err) && web.NotApplied(err)
	case w.Done == nil:
		// Only a password cannot be read back, and setting it twice does no harm.
		w.mayBeApplied = true
		return true
	}
	done, err := w.Done(ctx)
	if ctx.Err() == nil {
		w.unreadable = err
	}
	return err == nil && !done
}

func (w *writer) verify(ctx context.Context) (ansible.Effect, error) {
	if w.Done == nil || w.unreadable != nil {
		return ansible.NoEffect, cmp.Or(w.unreadable, errors.New("it cannot be read back"))
	}
	if w.abandoned && w.insists() {
		// The write has already waited out a whole time-out, so the read gets only a short one.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait.LastLookTime)
		defer cancel()
	}
	done, err := w.Done(ctx)
	if w.unreadable = err; done {
		return ansible.FullEffect, err
	}
	return ansible.NoEffect, err
}

// excuse makes a write of an insistent service a success with no change, if another run got there first.
func (w *writer) excuse(ctx context.Context, err error) error {
	if w.insists() && w.Done != nil && web.HasStatus(err, http.StatusConflict, http.StatusNotFound) {
		if done, readErr := w.Done(ctx); readErr == nil && done {
			return nil
		}
	}
	if web.Transient(w.unreadable) {
		return UnreadableError{err}
	}
	return err
}
