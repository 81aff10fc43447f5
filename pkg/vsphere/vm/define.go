package vm

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// Options are those of a module that works on one VM. Identity has both methods, and a module may override them.
type Options interface {
	vsphere.Options
	// Require finds the VM, or fails.
	Require(ctx context.Context, s *vsphere.Session) (Found, error)
	// IfMissing ends the task when Require's error is marked as missing. Check mode may predict a change instead.
	IfMissing(run *ansible.Run, err error) error
}

// Define is vsphere.Define for a job that needs its VM to exist.
func Define[O, R any, P interface {
	*O
	Options
}](docs ansible.Docs, job func(context.Context, *vsphere.Session, Found, P, *R) error, before ...func(*ansible.Run, P, *R) error) ansible.Module {
	return vsphere.Define(docs, func(ctx context.Context, s *vsphere.Session, want P, result *R) error {
		found, err := want.Require(ctx, s)
		switch {
		case ansible.IsMissing(err):
			return want.IfMissing(s.Run, err)
		case err != nil:
			return err
		}
		return job(ctx, s, found, want, result)
	}, before...)
}

// Require is Find for a task that fails without its VM.
func (id *Identity) Require(ctx context.Context, s *vsphere.Session) (Found, error) {
	found, err := Find(ctx, s, Search{Identity: *id, Warn: s.Run.Warn, NeverCreates: true})
	if err == nil && found.VM == nil {
		err = found.Missing()
	}
	return found, err
}

// IfMissing fails the task, in check mode too.
func (*Identity) IfMissing(_ *ansible.Run, err error) error { return err }
