package ansible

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

	"settle/pkg/internal/kept"
)

// idleLimit is how long a worker waits for its next task.
const idleLimit = 60 * time.Second

// A connection carries one request of three lines: a module's name or endRequest, the task's setting, and its arguments.
// Each line of the answer starts with one of the other words. docs/worker.md describes them.
const (
	endRequest     = "end"
	answerUnfit    = "unfit"
	answerTaken    = "taken"
	answerProgress = "progress"
	answerResult   = "result"
)

// Serve is the whole main function of a worker: a process that runs a playbook's tasks one at a time, and keeps
// their logins. args are a listening socket's descriptor, its path, and the playbook's process id.
func Serve(modules []Module, args []string) error {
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
	cancelOnSignal(stop)
	err = whenProcessEnds(playbook, func() { stop(cancellation{"cancelled", "the run was stopped because its playbook has ended"}) })
	if err != nil {
		return errors.Join(fmt.Errorf("cannot watch the playbook's process: %w", err), os.Remove(path))
	}
	newWorker(modules, listener, path).serve(ctx)
	return nil
}

type worker struct {
	modules  map[string]Module
	listener net.Listener
	// stopListening makes the task under way, if any, the last.
	stopListening func()
	logins        *kept.Store
	systemFiles   systemFiles
	// setting stands for the executable, environment and working folder of the first task, which every later one must share.
	setting string
}

func newWorker(modules []Module, listener net.Listener, path string) *worker {
	w := &worker{modules: map[string]Module{}, listener: listener, logins: kept.NewStore(filepath.Dir(path))}
	for _, module := range modules {
		w.modules[module.Name] = module
	}
	w.stopListening = sync.OnceFunc(func() {
		// The path goes first, since the launcher reuses it as soon as nothing listens there.
		_ = os.Remove(path)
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
		if module, found := w.modules[next.module]; found && (w.setting == "" || w.setting == next.setting) {
			idle.Stop()
			w.setting = next.setting
			w.run(ctx, module, next.arguments, connection)
			idle.Reset(idleLimit)
		} else {
			_ = answer(connection, answerUnfit, "")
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

type request struct{ module, setting, arguments string }

// readRequest returns an empty request for one that is cut short.
func readRequest(connection net.Conn) request {
	_ = connection.SetReadDeadline(time.Now().Add(idleLimit))
	defer func() { _ = connection.SetReadDeadline(time.Time{}) }()
	reader := bufio.NewReader(connection)
	var lines [3]string
	for i := range lines {
		line, err := reader.ReadString('\n')
		if err != nil {
			return request{}
		}
		lines[i] = strings.TrimSuffix(line, "\n")
	}
	return request{lines[0], lines[1], lines[2]}
}

func answer(connection io.Writer, word, text string) error {
	_, err := io.WriteString(connection, word+" "+text+"\n")
	return err
}

func (w *worker) run(ctx context.Context, module Module, arguments string, connection net.Conn) {
	// The launcher gives a task to another worker unless it has read this, so nothing may happen before it.
	if ctx.Err() != nil || answer(connection, answerTaken, "") != nil {
		return
	}
	defer reportCrashesTo(connection)()
	ctx, cancel := context.WithCancelCause(kept.With(ctx, w.logins))
	defer cancel(nil)
	e := module.newExecution(cancel)
	e.show = func(line string) { _ = answer(connection, answerProgress, line) }
	e.onEnvironment = w.systemFiles.note
	for _, secret := range w.logins.Secrets() {
		e.run.AddSecret(secret)
	}
	go func() {
		// The launcher sends nothing more, so this returns when either side closes.
		_, _ = connection.Read(make([]byte, 1))
		cancel(cancellation{"cancelled", "the run was stopped because its output was closed"})
	}()
	// A job that was stopped may leave work running. The next task gets a new worker, and need not wait for the clean-up.
	keepListening := context.AfterFunc(ctx, w.stopListening)
	err := e.execute(ctx, strings.NewReader(arguments))
	stopped := !keepListening()
	if _, panicked := errors.AsType[panicError](err); panicked || stopped {
		w.stopListening()
	}
	result, _ := e.encode(err)
	_ = answer(connection, answerResult, string(result))
}
