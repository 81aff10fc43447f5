package ansible_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

type sleeperOptions struct {
	Progress string `option:"progress" doc:"A file that says how far the module has come. With it, the module waits until it is stopped."`
}

var sleeper = ansible.Define(ansible.Docs{Name: "sleeper", Summary: "Write and wait"},
	func(ctx context.Context, run *ansible.Run, options *sleeperOptions, _ *nothing) error {
		fmt.Println("a library's noise")
		if err := run.Apply(ctx, succeeding("create")); err != nil || options.Progress == "" {
			return err
		}
		defer func() { _ = os.WriteFile(options.Progress, []byte("cleaned up"), 0o600) }()
		run.Step(ansible.OpWait)
		_ = os.WriteFile(options.Progress, []byte("waiting"), 0o600)
		<-ctx.Done()
		return context.Cause(ctx)
	})

func sleeperCommand(stdin string, args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env, command.Stdin = []string{asModule + "=1"}, strings.NewReader(stdin)
	return command
}

func resultOf(t *testing.T, command *exec.Cmd, stdout []byte) lab.Result {
	t.Helper()
	result := lab.Result{Result: gjson.ParseBytes(stdout)}
	if code := int64(command.ProcessState.ExitCode()); !gjson.ValidBytes(stdout) || code != result.Get("failed").Int() {
		t.Fatalf("exit code %d with %q", code, stdout)
	}
	return result
}

func TestArgsFileOrStandardInput(t *testing.T) {
	run := func(stdin string, args ...string) lab.Result {
		command := sleeperCommand(stdin, args...)
		stdout, _ := command.Output()
		return resultOf(t, command, stdout)
	}
	file := func(content string) string { return lab.WriteFile(t, filepath.Join(t.TempDir(), "args"), content) }
	run("{}").Changed(t)
	run("", file("{}")).Changed(t)
	run("", filepath.Join(t.TempDir(), "missing")).Failed(t, "args", "no such file")
	run("", t.TempDir()).Failed(t, "args", "is a directory")
	run("", file("")).Failed(t, "args", "empty")
	run("", file(`{"progr`)).Failed(t, "args", "cut short")
	run("", file(`[]`)).Failed(t, "args", "JSON object")
	run("", file("{}"), "more").Failed(t, "args", "one args file")
}

func TestUsage(t *testing.T) {
	// script gives the module a terminal.
	onTerminal := exec.Command("script", "--quiet", "--return", "--command", os.Args[0], os.DevNull)
	onTerminal.Env = []string{asModule + "=1"}
	for _, command := range []*exec.Cmd{sleeperCommand("", "--help"), onTerminal} {
		if usage := lab.Output(t, command); !strings.Contains(usage, "Write and wait") || !strings.Contains(usage, "progress") {
			t.Errorf("%s prints %q", command, usage)
		}
	}
}

func startSleeper(t *testing.T, prepare func(*exec.Cmd)) (command *exec.Cmd, progress string) {
	progress = lab.WriteFile(t, filepath.Join(t.TempDir(), "progress"), "")
	command = sleeperCommand(lab.JSON(t, lab.Args{"progress": progress}))
	prepare(command)
	lab.Must(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	lab.Eventually(t, "it waits", func() bool { return lab.ReadFile(t, progress) == "waiting" })
	return command, progress
}

func TestASignalGetsCleanUpAndAResult(t *testing.T) {
	for name, signal := range map[string]os.Signal{"SIGTERM": syscall.SIGTERM, "SIGINT": syscall.SIGINT, "SIGHUP": syscall.SIGHUP} {
		var stdout bytes.Buffer
		command, progress := startSleeper(t, func(command *exec.Cmd) { command.Stdout = &stdout })
		lab.Must(t, command.Process.Signal(signal))
		_ = command.Wait()
		resultOf(t, command, stdout.Bytes()).Failed(t, "wait", name).Expect(t, lab.Args{"change_applied": true, "diagnosis.cause": "cancelled"})
		if state := lab.ReadFile(t, progress); state != "cleaned up" {
			t.Errorf("after %s: %s", name, state)
		}
	}
}

func TestAClosedStdoutCancelsTheRun(t *testing.T) {
	reader, writer, err := os.Pipe()
	lab.Must(t, err)
	command, progress := startSleeper(t, func(command *exec.Cmd) { command.Stdout, command.Stderr = writer, writer })
	lab.Must(t, reader.Close())
	lab.Eventually(t, "it has cleaned up", func() bool { return lab.ReadFile(t, progress) == "cleaned up" })
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", err)
	}
}
