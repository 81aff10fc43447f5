package ansible

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Main is a module binary's whole main function. args are the arguments after the program's name.
func Main(module Module, args []string) {
	asksForHelp := len(args) > 0 && (args[0] == "--help" || args[0] == "-h")
	if asksForHelp || len(args) == 0 && term.IsTerminal(syscall.Stdin) {
		fmt.Print(module.Usage())
		return
	}
	// Whatever a library prints must not mix with the result.
	stdout := os.Stdout
	os.Stdout = os.Stderr

	ctx, cancel := context.WithCancelCause(context.Background())
	CancelOnSignal(cancel)
	go cancelOnClosedStdout(cancel)
	result, failed := module.executeAlone(ctx, openArguments(args))
	if err := result.Print(stdout, ""); err != nil || failed {
		os.Exit(1)
	}
}

func openArguments(args []string) io.Reader {
	if len(args) == 0 {
		return os.Stdin
	}
	if len(args) > 1 {
		return failingReader{errors.New("give one args file, or none to read standard input")}
	}
	file, err := os.Open(args[0])
	if err != nil {
		return failingReader{err}
	}
	return file
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// CancelOnSignal ends a context at SIGTERM, SIGINT or SIGHUP.
func CancelOnSignal(cancel context.CancelCauseFunc) {
	// Catching SIGPIPE keeps a write to a closed stderr from ending the process before its clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		name := unix.SignalName((<-signals).(syscall.Signal))
		cancel(Cancelled("by " + name))
	}()
}

// cancelOnClosedStdout is how Ctrl-C arrives over SSH, which sends no signal.
func cancelOnClosedStdout(cancel context.CancelCauseFunc) {
	stdout := []unix.PollFd{{Fd: int32(syscall.Stdout), Events: unix.POLLHUP}}
	for {
		if _, err := unix.Poll(stdout, -1); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
		cancel(Cancelled("because its output was closed"))
	}
}
