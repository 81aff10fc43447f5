package k8scp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/podexec"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// remote runs the commands of a copy in its container.
type remote struct {
	podexec.Target
	pod containers.Pod
	run *ansible.Run
	// closesInput is known once a command has run.
	closesInput bool
}

func (r *remote) String() string { return r.pod.Describe(r.Container) }

// command is a program or a script. It has no stdout to give unless it is asked for.
type command struct {
	argv   []string
	input  func(io.Writer) error
	stdout io.Writer
	// mark, for a script, ends its output, and is followed by its exit code. The API server reports a success when it
	// loses the node, so its word does not prove that the output is whole.
	mark string
	// direct is the proof for a program's output. It tells nothing of whether the server can close an input.
	direct bool
}

func program(argv ...string) command { return command{argv: argv} }

// layout is a script's comments and indentation. A script travels in the URL, of which a proxy may take only 8 KiB.
var layout = pattern.Lazy(`(?m)^\t*(#.*)?\n|^\t+`)

// producer is a program whose output is copied.
func producer(argv ...string) command { return command{argv: argv, direct: true} }

// script passes its arguments as the shell's, so that they stay text.
func script(text string, arguments ...string) command {
	mark := rand.Text()
	text = fmt.Sprintf("(\n%s\n)\ncode=$?\nprintf %s%%03d $code", layout().ReplaceAllString(text, ""), mark)
	return command{argv: append([]string{"sh", "-c", text, "sh"}, arguments...), mark: mark}
}

// lingering keeps a script that has failed running for a moment. When one ends with input on its way, the node resets
// the connection, which drops the output that has not been passed on.
func (c command) lingering() command {
	c.argv = slices.Clone(c.argv)
	c.argv[2] += "\n[ $code = 0 ] || sleep 1 2>/dev/null || :"
	return c
}

func (c command) into(stdout io.Writer) command {
	c.stdout = stdout
	return c
}

// exitError is a command that has ended by itself, with another code than 0.
type exitError struct {
	code   int
	stderr string
}

func (e *exitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", e.code, inOneLine(e.stderr)), ": ")
}

func inOneLine(stderr string) string {
	return phrase.Abridge(strings.Split(strings.TrimSpace(stderr), "\n"), "; ", 5)
}

func exitOf(err error) *exitError {
	exit, _ := errors.AsType[*exitError](err)
	return exit
}

// lacksProgram reads the ways in which runtimes and shells report a program that is not there.
func lacksProgram(err error) bool {
	if exit := exitOf(err); exit != nil {
		return exit.code == 126 || exit.code == 127 || strings.Contains(exit.stderr, "executable file")
	}
	message := podexec.NotStarted(err)
	return strings.Contains(message, "executable file") || strings.Contains(message, "no such file or directory")
}

// once runs a command. Any exit code but 0 is an *exitError.
func (r *remote) once(ctx context.Context, c command) error {
	stdout, stderr := &holdBack{next: c.stdout}, &podexec.Head{Limit: 16 << 10}
	if c.mark != "" {
		stdout.size = len(c.mark) + len("000")
	}
	exit, err := r.Stream(ctx, podexec.Command{Argv: c.argv, Input: c.input, Stdout: stdout, Stderr: stderr, Direct: c.direct})
	if err == nil {
		r.closesInput = exit.ClosesInput
	}
	code, marked := c.codeIn(stdout.held)
	if err == nil && exit.Code == 0 && c.mark != "" && !marked {
		err = errNodeLost
	}
	switch {
	case podexec.NotStarted(err) != "":
		return ansible.Refused(err)
	case marked && code != 0:
		return &exitError{code, stderr.String()}
	case err != nil && stderr.String() != "":
		return fmt.Errorf("%w; the container had said: %s", err, inOneLine(stderr.String()))
	case err != nil:
		return err
	case exit.Code != 0:
		return &exitError{exit.Code, stderr.String()}
	}
	return nil
}

// codeIn reads a script's exit code from the end of its output.
func (c command) codeIn(end []byte) (code int, marked bool) {
	digits, marked := bytes.CutPrefix(end, []byte(c.mark))
	code, err := strconv.Atoi(string(digits))
	return code, marked && err == nil
}

var errNodeLost = errors.New("the stream from the node ended early")

// read runs a command that changes nothing, and repeats it after a passing fault unless its output has begun.
func (r *remote) read(ctx context.Context, c command) error {
	output, outage := &counter{next: c.stdout}, new(kube.Outage)
	return web.RetryRead(ctx, func(err error) bool { return output.count == 0 && outage.Curable(err) }, func() error {
		return r.once(ctx, c.into(output))
	})
}

// text is read for an output that fits in memory.
func (r *remote) text(ctx context.Context, c command) (string, error) {
	output := &podexec.Head{Limit: 32 << 20}
	err := r.read(ctx, c.into(output))
	if output.Cut {
		return "", fmt.Errorf("the list of files is longer than the limit of %d MiB; copy fewer at a time, or add tar to the image", output.Limit>>20)
	}
	return output.String(), err
}

// anySucceeds tries commands that ask the same thing, until one is there to answer.
func (r *remote) anySucceeds(ctx context.Context, commands ...command) (bool, error) {
	for _, c := range commands {
		switch err := r.read(ctx, c); {
		case lacksProgram(err):
		case exitOf(err) != nil:
			return false, nil
		default:
			return err == nil, err
		}
	}
	return false, r.lacks("sh, test, find or tar", "to look at its files")
}

func (r *remote) lacks(programs, purpose string) error {
	return fmt.Errorf("%s has no %s, which the module needs %s; add that to the image, or copy through a container that shares a volume",
		r, programs, purpose)
}

// counter and holdBack drop what they are given if they have no next.
type counter struct {
	next  io.Writer
	count int64
}

func (c *counter) Write(data []byte) (int, error) {
	c.count += int64(len(data))
	if c.next == nil {
		return len(data), nil
	}
	return c.next.Write(data)
}

// holdBack passes on all but the last size bytes.
type holdBack struct {
	next io.Writer
	size int
	held []byte
}

func (h *holdBack) Write(data []byte) (_ int, err error) {
	h.held = append(h.held, data...)
	if ready := len(h.held) - h.size; ready > 0 {
		if h.next != nil {
			_, err = h.next.Write(h.held[:ready])
		}
		h.held = slices.Delete(h.held, 0, ready)
	}
	return len(data), err
}
