package kube

import (
	"context"

	"settle/pkg/ansible"
)

// Session is a run with its client.
type Session struct {
	*Client
	Run *ansible.Run
}

// Options are a module's options that embed Connection.
type Options interface{ connection() Connection }

func (c Connection) connection() Connection { return c }

// Define makes a module whose job gets a session, in the step lookup. No request has been made by then.
func Define[O, R any, P interface {
	*O
	Options
}](docs ansible.Docs, job func(context.Context, *Session, P, *R) error) ansible.Module {
	return ansible.Define(docs, func(ctx context.Context, run *ansible.Run, want *O, result *R) error {
		client, err := Open(ctx, P(want).connection(), run)
		if err != nil {
			return err
		}
		run.Step(ansible.OpLookup)
		err = job(ctx, &Session{client, run}, want, result)
		if client.asked.Load() && !client.admitted.Load() {
			return AtConnect(err)
		}
		return err
	})
}
