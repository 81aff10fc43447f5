// Package podexec runs a command in a pod.
//
// It does not use client-go's remotecommand, which reports a stream that ends with no exit status as a success.
package podexec

import (
	"context"
	"errors"
	"io"
	"strings"

	"settle/pkg/kube"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// Target is where commands run. With no Container, the server takes the pod's only one.
type Target struct {
	Client    *kube.Client
	Pod       kube.Ref
	Container string
}

// Command is a program with its arguments, which no shell sees, and its streams.
type Command struct {
	Argv []string
	// Input, if given, writes the standard input. It must return once a write fails.
	Input func(io.Writer) error
	// Stdout and Stderr may take their time. A failed write ends the stream with that error.
	Stdout, Stderr io.Writer
	// Direct asks for version 4 of the protocol, which the API server passes through to the node, and which cannot close
	// the input. Version 5 ends at the API server, which reports a success if it loses the node.
	// So that is offered only after version 4 has been refused.
	Direct bool
}

// Exit is how a command has ended.
type Exit struct {
	Code int
	// ClosesInput says whether a command is told that its input has ended. It is not by a server before 1.30.
	ClosesInput bool
}

// Stream runs a command until it ends, ctx ends or the connection dies. A non-zero exit code is not an error.
func (t Target) Stream(ctx context.Context, command Command) (Exit, error) {
	return t.stream(ctx, command, web.RequestTimeout)
}

// RuntimeError is what the kubelet or the container's runtime has sent in place of an exit code.
type RuntimeError struct{ Message string }

func (e *RuntimeError) Error() string { return "the command did not run to its end: " + e.Message }

// beforeTheStart matches what the API server, the kubelet, containerd and the OCI runtimes say of a command that never ran.
var beforeTheStart = pattern.Lazy(`unable to upgrade connection|error dialing backend|(container|pod) not found|pod does not exist|` +
	`failed to (start|create) exec|OCI runtime exec failed|cannot exec in a (stopped|deleted)|` +
	`container is not (created or )?running|container is in CONTAINER_`)

// NotStarted gives the runtime's or the server's message if err says that the command never ran, and otherwise "".
func NotStarted(err error) (message string) {
	if failure, is := errors.AsType[*RuntimeError](err); is {
		message = failure.Message
	} else if web.Status(err) != 0 {
		message = err.Error()
	}
	if !beforeTheStart().MatchString(message) {
		return ""
	}
	return message
}

// Head keeps the first bytes of a stream, up to Limit, and drops the rest.
type Head struct {
	Limit int
	// Cut says that there was more.
	Cut  bool
	text strings.Builder
}

func (h *Head) Write(data []byte) (int, error) {
	room := h.Limit - h.text.Len()
	h.Cut = h.Cut || len(data) > room
	h.text.Write(data[:min(len(data), room)])
	return len(data), nil
}

func (h *Head) String() string { return h.text.String() }

// Output is what a command that ran to its end left behind.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run is a direct Stream with no input, for a command whose output fits in memory.
func Run(ctx context.Context, c *kube.Client, pod kube.Ref, container string, argv []string) (Output, error) {
	var stdout, stderr strings.Builder
	within := func(text *strings.Builder) io.Writer {
		return writerFunc(func(data []byte) (int, error) {
			if stdout.Len()+stderr.Len()+len(data) > web.ReplyLimit {
				return 0, &web.TooLongError{What: "the output of a command in the pod " + pod.Name, Limit: web.ReplyLimit}
			}
			return text.Write(data)
		})
	}
	exit, err := Target{c, pod, container}.Stream(ctx, Command{Argv: argv, Stdout: within(&stdout), Stderr: within(&stderr), Direct: true})
	if err != nil {
		return Output{}, err
	}
	return Output{stdout.String(), stderr.String(), exit.Code}, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
