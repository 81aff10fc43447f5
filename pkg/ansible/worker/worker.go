// Package worker is the process that runs a playbook's local tasks one at a time, and keeps their logins.
package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ansible/kept"
)

// idleLimit is how long a worker waits for its next task.
const idleLimit = 60 * time.Second

// A connection carries one request of three lines: a module's name or endRequest, the task's setting, and its arguments.
// The launcher sends the arguments only once the task is taken, so a task that it gave up on is never begun.
// Each line of the answer starts with one of the other words. docs/contributing/worker.md describes them.
const (
	endRequest     = "end"
	answerUnfit    = "unfit"
	answerTaken    = "taken"
	answerProgress = "progress"
	answerResult   = "result"
)

// Serve is the whole main function of a worker.
// args are a listening socket's descriptor, its path, and the playbook's process id.
func Serve(modules []ansible.Module, args []string) error {
	if len(args) != 3 {
		return errors.New("give a listening socket's descriptor, its path, and the playbook's process id")
	}
	descriptor, descriptorErr := strconv.Atoi(args[0])
	playbook, playbookErr := strconv.Atoi(args[2])
	if err := errors.Join(descriptorErr, playbookErr); err != nil {
		return err
	}
	socket, path := os.NewFile(uintptr(descriptor), args[1]), args[1]
	listener, err := net.FileListener(socket)
	if err != nil {
		return err
	}
	_ = socket.Close()

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	ansible.CancelOnSignal(stop)
	err = whenProcessEnds(playbook, func() { stop(ansible.Cancelled("because its playbook has ended")) })
	if err != nil {
		return errors.Join(fmt.Errorf("cannot watch the playbook's process: %w", err), os.Remove(path))
	}
	newWorker(modules, listener, path).serve(ctx)
	return nil
}

type worker struct {
	modules  map[string]ansible.Module
	listener net.Listener
	// stopListening makes the task under way, if any, the last.
	stopListening func()
	logins        *kept.Store
	systemFiles   systemFiles
	// setting stands for the executable, environment and working folder of the first task, which every later one must share.
	setting string
}

func newWorker(modules []ansible.Module, listener net.Listener, path string) *worker {
	w := &worker{modules: map[string]ansible.Module{}, listener: listener, logins: kept.NewStore(filepath.Dir(path))}
	for _, module := range modules {
		w.modules[module.Name] = module
	}
	own, _ := os.Stat(path)
	w.stopListening = sync.OnceFunc(func() {
		// The path goes first, since the launcher reuses it as soon as nothing listens there.
		// If this worker was silent for a while, the path is another's by now.
		if current, _ := os.Stat(path); os.SameFile(own, current) {
			_ = os.Remove(path)
		}
		_ = listener.Close()
	})
	return w
}

func (w *worker) serve(ctx context.Context) {
	defer context.AfterFunc(ctx, w.stopListening)()
	idle := time.AfterFunc(idleLimit, w.stopListening)
	defer idle.Stop()
	for {
		connection, err := w.listener.Accept()
		if err != nil {
			break
		}
		next := readRequest(connection)
		if w.mustEnd(next) {
			// The process's end closes this connection, which tells the launcher that the place is free.
			defer runtime.KeepAlive(connection)
			break
		}
		if module, found := w.modules[next.module]; !found || w.setting != "" && w.setting != next.setting {
			_ = answer(connection, answerUnfit, "")
		} else if arguments, taken := take(ctx, next); taken {
			idle.Stop()
			w.setting = next.setting
			w.run(ctx, module, arguments, connection)
			idle.Reset(idleLimit)
		}
		_ = connection.Close()
	}
	w.stopListening()
	w.logins.Close(context.WithoutCancel(ctx))
}

// mustEnd says whether the worker was told to end, or would run this task on what it read from a file that has changed.
func (w *worker) mustEnd(next request) bool {
	return next.module == endRequest || w.systemFiles.changed()
}

// request is a task up to its arguments.
type request struct {
	module, setting string
	connection      net.Conn
	lines           *bufio.Reader
}

// readRequest returns a request with no module for one that is cut short.
func readRequest(connection net.Conn) request {
	r := request{connection: connection, lines: bufio.NewReader(connection)}
	module, _ := r.nextLine()
	if setting, whole := r.nextLine(); whole {
		r.module, r.setting = module, setting
	}
	return r
}

func (r request) nextLine() (line string, whole bool) {
	_ = r.connection.SetReadDeadline(time.Now().Add(idleLimit))
	defer func() { _ = r.connection.SetReadDeadline(time.Time{}) }()
	line, _ = r.lines.ReadString('\n')
	return strings.CutSuffix(line, "\n")
}

// take asks for the task's arguments. A launcher that has given the task to another worker sends none.
func take(ctx context.Context, r request) (arguments string, taken bool) {
	if ctx.Err() != nil || answer(r.connection, answerTaken, "") != nil {
		return "", false
	}
	return r.nextLine()
}

func answer(connection io.Writer, word, text string) error {
	_, err := io.WriteString(connection, word+" "+text+"\n")
	return err
}

func (w *worker) run(ctx context.Context, module ansible.Module, arguments string, connection net.Conn) {
	defer reportCrashesTo(connection)()
	ctx, cancel := context.WithCancelCause(kept.With(ctx, w.logins))
	defer cancel(nil)
	go func() {
		// The launcher sends nothing more, so this returns when either side closes.
		_, _ = connection.Read(make([]byte, 1))
		cancel(ansible.Cancelled("because its output was closed"))
	}()
	result, _ := module.ExecuteIn(ctx, ansible.Host{
		Secrets: w.logins.Secrets(),
		Show:    func(line string) { _ = answer(connection, answerProgress, line) },
		Enter: func(stretch string) {
			w.systemFiles.note()
			w.logins.Enter(stretch)
		},
		// The next task gets a new worker, and need not wait for the clean-up.
		Stopped: w.stopListening,
	}, strings.NewReader(arguments))
	_ = result.Print(connection, answerResult+" ")
}
