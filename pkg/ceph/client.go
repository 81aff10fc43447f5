// Package ceph asks a Ceph cluster through the ceph command, wherever that runs.
package ceph

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
)

// callTimeout limits a whole call. The command's own limits are shorter, so that it also ends inside a pod.
const callTimeout = 30 * time.Second

// Reply is what a command that ran to its end left behind.
type Reply struct {
	Stdout, Stderr string
	ExitCode       int
}

// Runner runs an argv, with no shell, until ctx ends. A non-zero exit code is not an error.
type Runner func(ctx context.Context, argv []string) (Reply, error)

// Local runs the command on this host. It finds its cluster as usual: by CEPH_CONF, CEPH_ARGS or /etc/ceph.
func Local(ctx context.Context, argv []string) (Reply, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, time.Second
	err := command.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return Reply{}, errors.New("the ceph command is not installed on this host")
	}
	if err != nil && ctx.Err() != nil {
		return Reply{}, fmt.Errorf("it did not end in time: %w", ctx.Err())
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
		return Reply{}, err
	}
	return Reply{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}, nil
}

// Client talks to the cluster with one fsid.
type Client struct {
	Run  Runner
	FSID string
}

// CommandError is a command's non-zero exit.
type CommandError struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *CommandError) Error() string {
	// A traceback or a log may come before the line that says why.
	lines := strings.Split(strings.TrimSpace(e.Stderr), "\n")
	return fmt.Sprintf("`ceph %s` exited with %d: %s", e.Command, e.ExitCode, cmp.Or(lines[len(lines)-1], "it gave no reason"))
}

// ErrWrongCluster marks an answer from a cluster with another fsid.
var ErrWrongCluster = errors.New("it is another Ceph cluster")

// call returns the JSON on stdout, with a CommandError too if the exit code is not 0.
func (c *Client) call(ctx context.Context, words ...string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// Only the last of these ends a command that waits for a stopped manager.
	limits := []string{"--format=json", "--connect-timeout=15", "--rados-mon-op-timeout=10"}
	name, started := strings.Join(words[:min(len(words), 2)], " "), time.Now()
	reply, err := c.Run(ctx, slices.Concat([]string{"ceph"}, words, limits))
	runlog.From(ctx).Debug("ceph", "command", strings.Join(words, " "), "exit", reply.ExitCode, "error", err, "took", time.Since(started))
	if err != nil {
		return gjson.Result{}, fmt.Errorf("cannot run `ceph %s`: %w", name, err)
	}
	if reply.ExitCode != 0 {
		err = &CommandError{name, reply.ExitCode, reply.Stderr}
	}
	return gjson.Parse(reply.Stdout), err
}

// askManager is call for the commands that the manager answers. They hang while none is active.
func (c *Client) askManager(ctx context.Context, words ...string) (gjson.Result, error) {
	answer, err := c.call(ctx, words...)
	if exitCode(err) == exitTimedOut {
		err = fmt.Errorf("%w: %w", errManagerSilent, err)
	}
	return answer, err
}

// identified is call for the commands whose answer holds the fsid.
func (c *Client) identified(ctx context.Context, words ...string) (gjson.Result, error) {
	answer, err := c.call(ctx, words...)
	switch fsid := answer.Get("fsid").String(); {
	case err != nil:
	case fsid == "":
		err = unreadable(strings.Join(words, " "))
	case fsid != c.FSID:
		err = fmt.Errorf("%w: its fsid is %s, and the CephCluster's is %s", ErrWrongCluster, fsid, c.FSID)
	}
	return answer, err
}

func unreadable(command string) error {
	return fmt.Errorf("`ceph %s` did not print the JSON that was expected", command)
}

// Name is an OSD's name, such as osd.3.
func Name(id int) string { return "osd." + strconv.Itoa(id) }

// Names lists OSDs by name.
func Names(ids []int) []string { return lists.Map(ids, Name) }

// Listed names OSDs within a sentence.
func Listed(ids []int) string { return phrase.List(Names(ids)) }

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
