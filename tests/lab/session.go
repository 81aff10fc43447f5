// Package lab is what the tests, demos and benchmarks share: servers on loopback, a fault proxy,
// and ways to run a module or a playbook. Each system's own servers are in a package below this one.
package lab

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"testing"

	"settle/pkg/ansible"
)

// T is the part of *testing.T that the lab needs. Outside a test, Run supplies one.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// session is a T that lasts for a program or a whole test package. Fatalf and Skipf unwind to attempt.
type session struct {
	mu       sync.Mutex
	cleanups []func()
}

type halt struct {
	message string
	skipped bool
}

func (*session) Helper() {}

func (*session) Fatalf(format string, args ...any) { panic(halt{fmt.Sprintf(format, args...), false}) }

func (*session) Skipf(format string, args ...any) { panic(halt{fmt.Sprintf(format, args...), true}) }

func (s *session) Cleanup(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// TempDir has a short path, since sockets live in it.
func (s *session) TempDir() string {
	dir, err := os.MkdirTemp("", "settle")
	Must(s, err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := len(s.cleanups) - 1; i >= 0; i-- {
		attempt(s.cleanups[i])
	}
	s.cleanups = nil
}

func attempt(work func()) (stopped *halt) {
	defer func() {
		value := recover()
		if h, ok := value.(halt); ok {
			stopped = &h
		} else if value != nil {
			panic(value)
		}
	}()
	work()
	return nil
}

var process session

// Run is the main function of a demo or a benchmark. It stops what work started, on Ctrl-C too, and exits.
func Run(work func(T)) {
	exitAfter(func() int {
		stopped := attempt(func() { work(&process) })
		if stopped == nil {
			return 0
		}
		fmt.Fprintln(os.Stderr, stopped.message)
		if stopped.skipped {
			return 0
		}
		return 1
	})
}

// Part runs one part of a demo or a benchmark, and stops what it started. A part that is skipped says so and no more.
func Part(t T, work func(T)) {
	part := new(session)
	t.Cleanup(part.close)
	defer part.close()
	if stopped := attempt(func() { work(part) }); stopped != nil && stopped.skipped {
		fmt.Fprintln(os.Stderr, stopped.message)
	} else if stopped != nil {
		t.Fatalf("%s", stopped.message)
	}
}

// Main is the TestMain of a package that uses Shared, Bundle or a playbook.
// The causes in the results of the given modules are checked, also when they run as processes.
func Main(m *testing.M, checked ...ansible.Module) {
	for _, module := range checked {
		modules[module.Name] = module
	}
	// The simulator and the modules run in this process, and make much garbage.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(2 << 30)
	exitAfter(m.Run)
}

// Thrifty reports whether the lab may make its servers cheaper. A benchmark's servers keep their default settings.
func Thrifty() bool { return testing.Testing() }

func exitAfter(work func() int) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		process.close()
		os.Exit(130)
	}()
	os.Exit(func() int {
		defer process.close()
		return work()
	}())
}

// Shared makes something once, when it is first asked for, and keeps it until Main or Run ends.
func Shared[V any](start func(T) V) func(T) V {
	var value V
	once := sync.OnceValue(func() *halt { return attempt(func() { value = start(&process) }) })
	return func(t T) V {
		t.Helper()
		if stopped := once(); stopped != nil && stopped.skipped {
			t.Skipf("%s", stopped.message)
		} else if stopped != nil {
			t.Fatalf("%s", stopped.message)
		}
		return value
	}
}

// StartEarly begins to make a Shared value in the background, unless -run may leave out the tests that need it.
// TestMain calls it. A failure is reported by the first test that asks for the value.
func StartEarly[V any](shared func(T) V) {
	flag.Parse()
	if flag.Lookup("test.run").Value.String()+flag.Lookup("test.list").Value.String() == "" {
		go attempt(func() { shared(&process) })
	}
}

// Must stops on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
