// Package k8sexec runs a command in a pod's container.
package k8sexec

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/kube"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/podexec"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// Module is k8s_exec.
var Module = kube.Define(docs, manage)

const (
	opExec = "exec"
	// outputLimit is the most bytes that are kept of each stream.
	outputLimit = 32 << 20
)

type options struct {
	kube.Connection
	containers.Address
	Container string `option:"container" doc:"The container to run the command in, which may be an init container that is running. The default is the pod's first."`
	Command   string `option:"command,required,exact" doc:"The program and its arguments. Spaces separate words, and quotes and backslashes keep them together. No shell runs, so for a pipe or a variable use sh -c."`

	argv []string
}

func (o *options) Validate() (err error) {
	switch o.argv, err = python.SplitWords(o.Command); {
	case err != nil:
		err = fmt.Errorf("command %w", err)
	case len(o.argv) == 0 || o.argv[0] == "":
		err = errors.New("command names no program")
	case strings.Contains(o.Command, "\x00"):
		err = errors.New("command has a NUL character, which no argument can hold")
	}
	return errors.Join(err, o.Check())
}

type result struct {
	Stdout      string   `json:"stdout" doc:"The command's standard output, also on failure."`
	StdoutLines []string `json:"stdout_lines" doc:"The lines of stdout."`
	Stderr      string   `json:"stderr" doc:"The command's standard error, also on failure."`
	StderrLines []string `json:"stderr_lines" doc:"The lines of stderr."`
	RC          *int     `json:"rc,omitempty" returned:"when the command has ended, and in check mode" doc:"The exit code. It is 0 in check mode."`
	ReturnCode  *int     `json:"return_code,omitempty" returned:"with rc" doc:"An older name of rc."`
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	// The log of requests would show the command, which may hold a password.
	s.Run.AddSecret(url.Values{"command": want.argv}.Encode())
	if strings.Contains(want.argv[0], "=") {
		// The runtime would quote a PASSWORD=value that was meant for a shell.
		s.Run.AddSecret(want.argv[0])
	}
	if s.Run.CheckMode {
		out.RC, out.ReturnCode = new(0), new(0)
	}
	pod, err := containers.Read(ctx, s.Client, want.Ref())
	if ansible.IsMissing(err) {
		return s.Run.Predict(opExec, want.Subject(), err)
	}
	if err != nil {
		return err
	}
	container, err := pod.Choose(want.containerIn(s.Run, pod), "give container")
	if err != nil {
		return err
	}
	if reason := pod.NotRunning(container); reason != nil && s.Run.CheckMode {
		s.Run.WarnUnvalidated(reason)
	}

	stdout, stderr := &podexec.Head{Limit: outputLimit}, &podexec.Head{Limit: outputLimit}
	target := podexec.Target{Client: s.Client, Pod: pod.Ref, Container: container}
	err = s.Run.Apply(ctx, ansible.Write{Op: opExec, Target: want.Subject(), Do: func(ctx context.Context) error {
		runlog.State(ctx, "running the command")
		exit, err := runOnce(ctx, target, podexec.Command{Argv: want.argv, Stdout: stdout, Stderr: stderr, Direct: true})
		if ansible.IsRefused(err) {
			return pod.Explain(container, err)
		}
		if err == nil {
			out.RC, out.ReturnCode = &exit.Code, &exit.Code
		}
		return err
	}})
	out.Stdout, out.StdoutLines = stdout.String(), python.SplitLines(stdout.String())
	out.Stderr, out.StderrLines = stderr.String(), python.SplitLines(stderr.String())
	if err != nil {
		return err
	}
	return ansible.Fail(opExec, judge(*out.RC, stdout.Cut || stderr.Cut))
}

// containerIn gives the container that the task names, or else the first.
func (o *options) containerIn(run *ansible.Run, pod containers.Pod) string {
	if o.Container != "" {
		return o.Container
	}
	first := pod.Object.Text("spec.containers.0.name")
	if preferred := pod.Object.Annotation("kubectl.kubernetes.io/default-container").Str; preferred != "" && preferred != first {
		run.Warn("The command runs in the first container, %s, where kubectl would take %s; give container to choose.", first, preferred)
	}
	return first
}

// runOnce asks again only if the request was certainly not acted on.
func runOnce(ctx context.Context, target podexec.Target, command podexec.Command) (exit podexec.Exit, err error) {
	err = web.ResendWrite(ctx, web.TurnedAway, func() (err error) {
		exit, err = target.Stream(ctx, command)
		return err
	})
	if message := podexec.NotStarted(err); message != "" {
		return exit, ansible.Refused(fmt.Errorf("the command could not be started: %s", message))
	}
	return exit, err
}

func judge(code int, cut bool) error {
	switch {
	case cut:
		return ansible.Diagnose(fmt.Errorf("the command ended with the exit code %d, but only the first %d MiB of its output were kept; "+
			"send the output to a file, and fetch that with k8s_cp", code, outputLimit>>20), "output_too_long", nil)
	case code != 0:
		return ansible.Diagnose(fmt.Errorf("the command ended with the exit code %d; stdout and stderr have its output", code), "exit_code", nil)
	}
	return nil
}
