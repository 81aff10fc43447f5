package kubelet

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/kubelab/execstream"
)

// NodeLost is an exit code with which a command ends its connection with no status, as when the node dies.
const NodeLost = 222

// serveExec runs a real process in the container's folder, with its environment. It gives no terminal.
func (k *Kubelet) serveExec(w http.ResponseWriter, r *http.Request) {
	k.commands.Store(r, strings.Join(r.URL.Query()["command"], " "))
	defer k.commands.Delete(r)
	container, known := k.containerOf(r)
	switch {
	case !known:
		http.Error(w, "pod does not exist", http.StatusNotFound)
	case !container.Running:
		http.Error(w, fmt.Sprintf("container not found (%q)", r.PathValue("container")), http.StatusInternalServerError)
	default:
		execstream.Serve(w, r, func(streams execstream.Streams) (int, error) {
			return k.exec(container, r.URL.Query()["command"], streams)
		})
	}
}

// Executes reports whether a command that has the text is under way.
func (k *Kubelet) Executes(text string) (found bool) {
	k.commands.Range(func(_, command any) bool {
		found = strings.Contains(command.(string), text)
		return !found
	})
	return found
}

// exec lets the process go on when the client hangs up, as a runtime does. It ends with its container.
func (k *Kubelet) exec(container view, argv []string, streams execstream.Streams) (int, error) {
	command, err := container.start(argv, streams)
	if err != nil {
		return 0, fmt.Errorf("failed to exec in container: failed to start exec %q: OCI runtime exec failed: exec failed: "+
			"unable to start container process: %w: unknown", "0123456789abcdef", err)
	}
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-done:
			return
		case <-container.Ended:
		case <-k.ctx.Done():
		}
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	}()
	_ = command.Wait()
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	if command.ProcessState.ExitCode() == NodeLost {
		return 0, execstream.ErrHangUp
	}
	return command.ProcessState.ExitCode(), nil
}

func (v view) start(argv []string, streams execstream.Streams) (*exec.Cmd, error) {
	if len(argv) == 0 {
		return nil, errors.New("args must not be empty")
	}
	program, err := v.lookPath(argv[0])
	if err != nil {
		return nil, err
	}
	// A child that is left behind would hold the output open. The delay is long, since it also cuts off a slow client.
	command := &exec.Cmd{Path: program, Args: argv, Dir: v.Dir, Env: v.Env, Stdout: streams.Stdout, Stderr: streams.Stderr, WaitDelay: time.Minute}
	lab.Tie(command)
	if streams.Stdin != nil {
		// Wait would not return while a copy of its own is reading.
		stdin, err := command.StdinPipe()
		if err != nil {
			return nil, err
		}
		go func() {
			_, _ = io.Copy(stdin, streams.Stdin)
			_ = stdin.Close()
			_, _ = io.Copy(io.Discard, streams.Stdin)
		}()
	}
	return command, command.Start()
}

// lookPath searches the container's PATH, and not ours.
func (v view) lookPath(program string) (string, error) {
	if strings.Contains(program, "/") {
		return program, nil
	}
	var folders []string
	for _, variable := range v.Env {
		if list, is := strings.CutPrefix(variable, "PATH="); is {
			folders = filepath.SplitList(list)
		}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("exec: %q: executable file not found in $PATH", program)
}
