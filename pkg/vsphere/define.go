package vsphere

import (
	"context"

	"settle/pkg/ansible"
)

// Options are those of a module. They embed Connection or RESTConnection.
type Options interface {
	settings() Connection
	NeedsSOAP() bool
}

// Define makes a module whose job gets a session. What must happen even if there is no connection, such as the masking
// of a secret, goes in before.
func Define[O, R any, P interface {
	*O
	Options
}](docs ansible.Docs, job func(context.Context, *Session, P, *R) error, before ...func(*ansible.Run, P, *R) error) ansible.Module {
	return ansible.Define(docs, func(ctx context.Context, run *ansible.Run, want *O, result *R) error {
		for _, prepare := range before {
			if err := prepare(run, want, result); err != nil {
				return err
			}
		}
		return Connected(ctx, run, P(want), func(s *Session) error { return job(ctx, s, want, result) })
	})
}

// Connected connects, starts the step lookup, does work and closes the session.
func Connected(ctx context.Context, run *ansible.Run, options Options, work func(*Session) error) error {
	s, err := Connect(ctx, run, options)
	if err != nil {
		return err
	}
	defer s.Close(ctx)
	run.Step(ansible.OpLookup)
	return work(s)
}
