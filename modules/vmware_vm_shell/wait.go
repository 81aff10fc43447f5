package vmwarevmshell

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/pattern"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/gueststate"
	"settle/pkg/wait"
	"settle/pkg/web"
)

const (
	// vSphere pushes no news of a process, and each look is a login to the guest.
	firstPause, longestPause = 25 * time.Millisecond, 2 * time.Second
	// timeLayout is that of Python's isoformat, which playbooks parse.
	timeLayout = "2006-01-02T15:04:05-07:00"
)

// evidence is the diagnosis of a wait that failed.
type evidence struct {
	PID int64 `json:"pid"`
	wait.Sighting
}

// passingVIXError matches the errors of VMware Tools that a later look may not get, which come only as the words of a
// SystemError: a general failure (1), as while Windows becomes a domain controller, Tools is busy (5), is slow (3000) or
// is not running (3016), and the VM has stopped (3006) or cannot be reached (3008).
var passingVIXError = pattern.Lazy(`vix error codes = \((1|5|3000|3006|3008|3016),`)

// isPassing reports whether the error of a look says only that the guest cannot be asked just now.
func isPassing(err error) bool {
	return vsphere.IsFault(err, "SystemError") && passingVIXError().MatchString(err.Error()) ||
		vsphere.IsFault(err, "GuestOperationsUnavailable", "ToolsUnavailable", "InvalidState", "TaskInProgress",
			"Timedout", "HostNotConnected", "HostNotReachable")
}

// judge takes what the guest has listed for the process's id, or the error of that look. It passes on an error that says nothing of the guest.
func judge(pid int64, listed []process, err error) (wait.Verdict, error) {
	switch {
	case isPassing(err):
		return wait.NotYet("guest_unavailable", "VMware Tools does not answer, so process %d cannot be seen: %v", pid, err), nil
	case vsphere.IsFault(err, "InvalidPowerState"):
		return wait.Never("powered_off", "the VM has stopped running, so the exit code of process %d is unknown", pid), nil
	case vsphere.IsFault(err, "InvalidGuestLogin"):
		return wait.Never("guest_login_refused", "the guest no longer takes vm_password, which the program may have changed, so the exit code of process %d is unknown", pid), nil
	case vsphere.IsGone(err):
		return wait.Never("vm_gone", "%v", gueststate.ErrGone), nil
	case err != nil:
		return wait.Verdict{}, err
	case len(listed) == 0:
		return wait.Never("process_lost", "the guest no longer lists process %d, so its exit code is unknown; the guest or VMware Tools may have restarted", pid), nil
	case listed[0].EndTime == nil:
		return wait.NotYet("still_running", "process %d is running", pid), nil
	case listed[0].ExitCode != 0:
		return wait.Never("exit_code", "process %d ended with exit code %d", pid, listed[0].ExitCode), nil
	}
	return wait.Done, nil
}

func (j *job) awaitEnd(ctx context.Context) error {
	j.run.Step(ansible.OpWait)
	found := evidence{PID: j.result.PID}
	poll := &wait.Poll{FirstPause: firstPause, Interval: longestPause, Look: func(ctx context.Context) (wait.Verdict, error) {
		listed, err := j.account.Processes(ctx, found.PID)
		if len(listed) > 0 {
			j.result.describe(listed[0])
		}
		verdict, err := judge(found.PID, listed, err)
		if verdict.Message != "" {
			found.Note(verdict.Message)
			runlog.State(ctx, verdict.Message)
		}
		return verdict, err
	}}
	limit := cmp.Or(clock.Seconds(max(j.want.Timeout, 0)), clock.Forever)
	return wait.Until(ctx, limit, poll, poll.Verdict, func(_ context.Context, end wait.Ending) error {
		cause, err := end.Blame(task.Unreachable.Name, found.Sighting)
		if end.TimedOut && web.Transient(end.Err) {
			// A fault that may pass is vCenter's word that the guest's host does not answer.
			cause, err = task.Unreachable.Name, found.Lost(end.Err)
		} else if end.TimedOut && end.Err == nil && !end.Verdict.Over() {
			err = fmt.Errorf("timed out after %d s, and the program is not stopped: %w", j.want.Timeout, err)
		}
		return ansible.Diagnose(fmt.Errorf("%s was started in %s; %w", j.want.Program, j.path, err), cause, found)
	})
}

func (r *result) describe(seen process) {
	r.Name, r.Owner, r.CommandLine, r.StartTime = seen.Name, seen.Owner, seen.CmdLine, seen.StartTime.Format(timeLayout)
	if seen.EndTime != nil {
		r.EndTime, r.ExitCode = seen.EndTime.Format(timeLayout), &seen.ExitCode
	}
}
