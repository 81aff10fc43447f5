package lab

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Worker is a real worker process, which the lab drives as the launcher does.
type Worker struct {
	// Socket is where it listens, in the folder of its run.
	Socket string
	// Output is the file that has all that the process printed.
	Output string
	// PID is its process id.
	PID int
	*Process
}

// StartWorker starts the first worker of a run, in a clean environment to which env is added.
func StartWorker(t T, env ...string) *Worker {
	t.Helper()
	return StartWorkerFrom(t, exec.Command(Bundle(t)), env...)
}

// StartWorkerFrom is StartWorker for another program that takes the bundle's --worker.
func StartWorkerFrom(t T, command *exec.Cmd, env ...string) *Worker {
	t.Helper()
	// A test's own folder has its name in it, and may be too long for a socket.
	folder, err := os.MkdirTemp("", "settle")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return startWorker(t, command, folder, env)
}

// StartAnother starts one more worker of the same run.
func (w *Worker) StartAnother(t T, env ...string) *Worker {
	t.Helper()
	return startWorker(t, exec.Command(w.command.Path), filepath.Dir(w.Socket), env)
}

func startWorker(t T, command *exec.Cmd, folder string, env []string) *Worker {
	t.Helper()
	output, err := os.CreateTemp(folder, "worker")
	Must(t, err)
	Must(t, output.Close())
	w := &Worker{Socket: output.Name() + ".socket", Output: output.Name()}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Socket})
	Must(t, err)
	listener.SetUnlinkOnClose(false)
	defer func() { _ = listener.Close() }()
	file, err := listener.File()
	Must(t, err)
	defer func() { _ = file.Close() }()
	command.Args = append(command.Args, "--worker", "3", w.Socket, strconv.Itoa(os.Getpid()))
	command.Env, command.ExtraFiles = append(Environment(t), env...), []*os.File{file}
	w.Process = Start(t, w.Output, command)
	w.PID = command.Process.Pid
	return w
}

// Listening reports whether the worker would take another task. It stops after one that was cancelled or panicked.
func (w *Worker) Listening() bool {
	_, err := os.Stat(w.Socket)
	return err == nil
}

// Run runs one task to its end.
func (w *Worker) Run(t T, module string, args Args) Result {
	t.Helper()
	return w.Begin(t, module, args).Result(t)
}

// End tells the worker to log out and end, as the end of a playbook does, and checks that it leaves cleanly.
func (w *Worker) End(t T) {
	t.Helper()
	if connection, err := net.Dial("unix", w.Socket); err == nil {
		defer func() { _ = connection.Close() }()
		_, _ = fmt.Fprint(connection, "end\n\n\n")
	}
	select {
	case <-w.done:
	case <-time.After(2 * time.Minute):
		t.Fatalf("the worker does not end: %s", ReadFile(t, w.Output))
	}
	if state := w.command.ProcessState; !state.Success() || w.Listening() {
		t.Fatalf("the worker ended with %s, and left its socket: %v\n%s", state, w.Listening(), ReadFile(t, w.Output))
	}
}

// WorkerTask is a task that was sent to a worker.
type WorkerTask struct {
	module     string
	connection net.Conn
	done       chan struct{}
	mu         sync.Mutex
	lines      []string
}

// Begin sends a task. The worker refuses one whose _settle_environment is not that of its first.
func (w *Worker) Begin(t T, module string, args Args) *WorkerTask {
	t.Helper()
	connection, err := net.Dial("unix", w.Socket)
	Must(t, err)
	_, err = fmt.Fprintf(connection, "%s\n%s\n%s\n", module, JSON(t, args["_settle_environment"]), JSON(t, args))
	Must(t, err)
	task := &WorkerTask{module: module, connection: connection, done: make(chan struct{})}
	go task.read()
	return task
}

func (k *WorkerTask) read() {
	defer close(k.done)
	defer k.Cancel()
	reader := bufio.NewReader(k.connection)
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return
		}
		k.mu.Lock()
		k.lines = append(k.lines, strings.TrimSuffix(line, "\n"))
		k.mu.Unlock()
	}
}

// Cancel closes the socket, as a launcher that is interrupted does.
func (k *WorkerTask) Cancel() { _ = k.connection.Close() }

// Progress lists the lines for the console so far. A task asks for them with _settle_progress.
func (k *WorkerTask) Progress() []string { return k.said("progress ") }

func (k *WorkerTask) said(word string) (texts []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, line := range k.lines {
		if text, found := strings.CutPrefix(line, word); found {
			texts = append(texts, text)
		}
	}
	return texts
}

// Answer waits until the worker closes the connection, and returns all the lines that it sent.
func (k *WorkerTask) Answer() []string {
	<-k.done
	return slices.Clone(k.lines)
}

// Result waits for the task, and checks that it gave one JSON object.
func (k *WorkerTask) Result(t T) Result {
	t.Helper()
	answer, results := k.Answer(), k.said("result ")
	if len(results) != 1 || !json.Valid([]byte(results[0])) || !gjson.Parse(results[0]).IsObject() {
		t.Fatalf("the worker did not give one JSON object: %q", answer)
	}
	return resultOf(t, modules[k.module], results[0])
}
