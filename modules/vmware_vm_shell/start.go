package vmwarevmshell

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

const opStart = "start_program"

var errNotFound = errors.New("the guest does not list exactly one new process with that command line")

// start starts the program once. It lists the guest's processes first, so that after a lost reply it can tell ours from earlier ones.
func (j *job) start(ctx context.Context) error {
	before, listErr := j.account.Processes(ctx)
	if rulesOutStart(listErr, j.want.Wait) {
		return j.explain(listErr)
	}
	if listErr != nil && j.run.CheckMode {
		j.run.Warn("Check mode could not try the guest's login, since the guest lists no processes: %v.", listErr)
	}
	var startErr error
	err := j.run.Apply(ctx, ansible.Write{
		Op: opStart, Target: j.path,
		Do: func(ctx context.Context) error {
			j.result.PID, startErr = j.account.Start(ctx, j.program)
			return startErr
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			if listErr != nil {
				return ansible.NoEffect, listErr
			}
			return j.findStarted(ctx, before)
		},
	})
	switch {
	case err == nil || startErr == nil:
		return err
	case ansible.IsRefused(startErr):
		return ansible.Fail(opStart, j.explain(startErr))
	}
	// The ledger's advice, to run the task again, could run the program twice.
	return ansible.Failf(opStart, "whether %s has started in %s is unknown, so look in the guest before you run the task again: %w", j.want.Program, j.path, startErr)
}

// rulesOutStart reports whether the error of listing the processes shows that the start, or the wait for the program,
// must fail too. After any other the task does without the list.
func rulesOutStart(listErr error, waits bool) bool {
	return vsphere.IsFault(listErr, "InvalidGuestLogin", "GuestOperationsUnavailable", "InvalidPowerState", "ManagedObjectNotFound") ||
		waits && vsphere.IsFault(listErr, "NoPermission", "OperationDisabledByGuest", "OperationNotSupportedByGuest")
}

// findStarted never rules a start out, since the request may still be on its way to the guest.
func (j *job) findStarted(ctx context.Context, before []process) (ansible.Effect, error) {
	now, err := j.account.Processes(ctx)
	if err != nil {
		return ansible.NoEffect, err
	}
	runs := newRuns(j.program, before, now)
	if len(runs) != 1 {
		return ansible.NoEffect, errNotFound
	}
	j.result.PID = runs[0].Pid
	return ansible.FullEffect, nil
}

// explain says which option a refusal of the guest is about.
func (j *job) explain(err error) error {
	switch {
	case vsphere.IsFault(err, "InvalidGuestLogin"):
		return fmt.Errorf("the guest of %s refuses vm_username %s or its vm_password: %w", j.path, j.want.GuestUser, err)
	case vsphere.IsFault(err, "FileNotFound", "NotAFile", "NotADirectory", "CannotAccessFile"):
		return fmt.Errorf("the guest of %s cannot start %s; vm_shell must be the absolute path of a program, with its arguments in vm_shell_args, and vm_shell_cwd must exist: %w",
			j.path, j.want.Program, err)
	case vsphere.IsFault(err, "GuestOperationsUnavailable"):
		return fmt.Errorf("VMware Tools in %s takes no commands yet, or no longer: %w", j.path, err)
	}
	return fmt.Errorf("cannot start %s in %s: %w", j.want.Program, j.path, err)
}

// guestAccount starts and lists programs in one guest, through VMware Tools. The guest checks the password at each call.
type guestAccount struct {
	session     *vsphere.Session
	manager, vm vsphere.Ref
	login       *types.NamePasswordAuthentication
}

// accountIn makes the account of a guest's user. It only finds the server's manager of guest programs, so a wrong
// password shows at the first call, and not here.
func accountIn(ctx context.Context, s *vsphere.Session, vm vsphere.Ref, username, password string) (*guestAccount, error) {
	if s.Content.GuestOperationsManager == nil {
		return nil, errors.New("this server runs no programs in guests")
	}
	manager, err := vsphere.Property[vsphere.Ref](ctx, s, *s.Content.GuestOperationsManager, "processManager")
	return &guestAccount{s, manager, vm, &types.NamePasswordAuthentication{Username: username, Password: password}}, err
}

// Start is a write. It returns the process's id as soon as the program has started.
func (g *guestAccount) Start(ctx context.Context, program types.GuestProgramSpec) (pid int64, err error) {
	return vsphere.Write[int64](ctx, g.session, &types.StartProgramInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Spec: &program})
}

// Processes lists those with the given ids, or all. A program that Start started is listed for 5 minutes after its end.
func (g *guestAccount) Processes(ctx context.Context, pids ...int64) ([]types.GuestProcessInfo, error) {
	return vsphere.Read[[]types.GuestProcessInfo](ctx, g.session, &types.ListProcessesInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Pids: pids})
}
