package ceph

import (
	"errors"
	"slices"
	"strings"
)

// The command's exit codes are Linux's error numbers, or 128 and the signal that ended it.
const (
	exitNotConnected = 1
	exitNoConfig     = 2
	exitInterrupted  = 4
	exitAgain        = 11
	exitDenied       = 13
	exitBusy         = 16
	exitInvalid      = 22
	exitDisconnected = 107
	exitShutDown     = 108
	exitTimedOut     = 110
	exitRefused      = 111
	exitKilled       = 128 + 9
	exitTerminated   = 128 + 15
)

var errManagerSilent = errors.New("the Ceph manager does not answer")

// ManagerSilent reports whether a question to the manager ran out of time.
func ManagerSilent(err error) bool { return errors.Is(err, errManagerSilent) }

// Rejected reports whether Ceph turned the command down for good: the key may not run it, or Ceph does not know it.
func Rejected(err error) bool {
	failure, exited := errors.AsType[*CommandError](err)
	// Monitors that refuse the key itself give the same exit code as monitors that are away.
	return exited && (failure.ExitCode == exitDenied || failure.ExitCode == exitInvalid ||
		failure.ExitCode == exitNotConnected && strings.Contains(failure.Stderr, "RADOS permission"))
}

// Away reports whether a command failed in a way that passes: the monitors did not answer, its pod was stopped
// under it, or a new toolbox has yet to write its configuration.
func Away(err error) bool {
	passing := []int{
		exitNotConnected, exitNoConfig, exitInterrupted, exitAgain, exitBusy, exitDisconnected, exitShutDown, exitTimedOut, exitRefused,
		exitKilled, exitTerminated,
	}
	return !Rejected(err) && slices.Contains(passing, exitCode(err))
}

func exitCode(err error) int {
	if failure, ok := errors.AsType[*CommandError](err); ok {
		return failure.ExitCode
	}
	return 0
}
