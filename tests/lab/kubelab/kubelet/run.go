package kubelet

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"settle/tests/lab"
)

// run is one start of a container.
type run struct {
	started time.Time
	env     []string
	log     *Log
	// process is nil for a container with no command.
	process    *os.Process
	startError string
	terminate  sync.Once

	// code and reason are set before ended is closed.
	ending sync.Once
	ended  chan struct{}
	code   int32
	reason string
}

func (c *container) launch(env []string) *run {
	r := &run{started: time.Now(), env: env, log: &Log{}, ended: make(chan struct{})}
	dir := c.pod.Dir(c.pod.ref, c.spec.Name)
	err := os.MkdirAll(dir, 0o700)
	switch {
	case err != nil:
	case c.imageIs(ImageOOM):
		r.end(137, "OOMKilled")
	case c.imageIs(ImageCrashing):
		_, _ = fmt.Fprintln(r.log, LastWords)
		r.end(1, "")
	case len(c.spec.Command) > 0:
		command := exec.Command(c.spec.Command[0], slices.Concat(c.spec.Command[1:], c.spec.Args)...)
		command.Dir, command.Env, command.Stdout, command.Stderr = dir, env, r.log, r.log
		// A child that is left behind would hold the output open.
		command.WaitDelay = time.Second
		lab.Tie(command)
		if err = command.Start(); err == nil {
			r.process = command.Process
			c.pod.busy.Go(func() {
				r.reap(command)
				c.pod.wake()
			})
		}
	}
	if err != nil {
		r.startError = "failed to create containerd task: failed to create shim task: OCI runtime create failed: " +
			"runc create failed: unable to start container process: " + err.Error()
		r.end(128, "StartError")
	}
	context.AfterFunc(c.pod.ctx, func() { r.signal(syscall.SIGKILL) })
	return r
}

func (r *run) reap(command *exec.Cmd) {
	_ = command.Wait()
	r.signal(syscall.SIGKILL)
	status := command.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		r.end(128+int32(status.Signal()), "")
	} else {
		r.end(int32(status.ExitStatus()), "")
	}
}

func (r *run) end(code int32, reason string) {
	r.ending.Do(func() {
		r.code, r.reason = code, reason
		close(r.ended)
	})
}

func (r *run) over() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// signal reaches the process and its children. A container that has none ends well on any signal.
func (r *run) signal(signal syscall.Signal) {
	if r.process == nil {
		r.end(0, "")
	} else if !r.over() {
		_ = syscall.Kill(-r.process.Pid, signal)
	}
}

// Log is what one run of a container has printed, on both streams.
type Log struct {
	mu    sync.Mutex
	lines []Line
}

// Line is a line of a log, with its newline if it has one.
type Line struct {
	Time time.Time
	Text string
}

func (l *Log) Write(output []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for text := range bytes.Lines(output) {
		if last := len(l.lines) - 1; last >= 0 && !strings.HasSuffix(l.lines[last].Text, "\n") {
			l.lines[last].Text += string(text)
		} else {
			l.lines = append(l.lines, Line{time.Now(), string(text)})
		}
	}
	return len(output), nil
}

// Lines is the log so far.
func (l *Log) Lines() []Line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

// tail is as much as a termination message takes of a log: 80 lines or 2,048 bytes.
func (l *Log) tail() string {
	lines, text := l.Lines(), ""
	for _, line := range lines[max(0, len(lines)-80):] {
		text += line.Text
	}
	return text[max(0, len(text)-2048):]
}
