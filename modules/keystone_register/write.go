package keystoneregister

import (
	"context"
	"net/http"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// fields is a JSON object in a request or in the diff.
type fields = map[string]any

// write is one request that changes Keystone.
type write struct {
	op, target   string
	method, path string
	body         any
	// done reads whether Keystone is as the write wants it. It is nil where that cannot be read.
	done func(context.Context) (bool, error)
}

// apply sends a write through the ledger. If another run got there first, that is a success with no change.
func (k keystone) apply(ctx context.Context, run *ansible.Run, w write) (reply gjson.Result, err error) {
	sender := &sender{keystone: k, write: w}
	recorded := ansible.Write{Op: w.op, Target: w.target, Do: func(ctx context.Context) (err error) {
		reply, err = sender.send(ctx)
		return err
	}}
	if w.done != nil {
		recorded.Verify = sender.verify
	}
	err = run.Apply(ctx, recorded)
	status := web.Status(err)
	if w.done != nil && (status == http.StatusConflict || status == http.StatusNotFound) {
		done, readErr := w.done(ctx)
		if readErr == nil && done {
			return reply, nil
		}
	}
	if err != nil && web.Transient(sender.unreadable) {
		return reply, unreadableError{err}
	}
	return reply, err
}

// unreadableError is a failed write after which Keystone could not be read either.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// sender makes one write. It sends it again after a 503, once a read has shown that it had no effect.
type sender struct {
	keystone
	write
	// unreadable is why reading the write back failed. That read was retried already, so verify does not repeat it.
	unreadable error
	// abandoned says that the write timed out.
	abandoned bool
	// mayBeApplied says that a write which cannot be read back got a 503.
	mayBeApplied bool
}

func (s *sender) send(ctx context.Context) (reply gjson.Result, err error) {
	err = web.ResendWrite(ctx, func(err error) bool { return s.worthResending(ctx, err) }, func() (err error) {
		reply, err = s.call(ctx, s.method, s.path, s.body)
		return err
	})
	s.abandoned = web.Abandoned(err)
	if s.mayBeApplied {
		return reply, err
	}
	return reply, ansible.RefusedIfCertain(err)
}

func (s *sender) worthResending(ctx context.Context, err error) bool {
	if web.Status(err) != http.StatusServiceUnavailable {
		return false
	}
	if s.done == nil {
		// Only a password cannot be read back, and setting it twice does no harm.
		s.mayBeApplied = true
		return true
	}
	done, err := s.done(ctx)
	if ctx.Err() == nil {
		s.unreadable = err
	}
	return err == nil && !done
}

func (s *sender) verify(ctx context.Context) (ansible.Effect, error) {
	if s.unreadable != nil {
		return ansible.NoEffect, s.unreadable
	}
	if s.abandoned {
		// The write has already waited out a whole time-out, so the read gets only a short one.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait.LastLookTime)
		defer cancel()
	}
	done, err := s.done(ctx)
	s.unreadable = err
	if done {
		return ansible.FullEffect, err
	}
	return ansible.NoEffect, err
}

// removal deletes what is at a path.
func (k keystone) removal(op, target, path string) write {
	return write{op: op, target: target, method: http.MethodDelete, path: path, done: func(ctx context.Context) (bool, error) {
		exists, err := k.exists(ctx, path)
		return !exists, err
	}}
}
