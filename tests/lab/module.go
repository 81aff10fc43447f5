package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
)

// Args are a module's arguments.
type Args map[string]any

// With returns a copy with more arguments. A nil value unsets one.
func (a Args) With(more ...Args) Args {
	all := Args{}
	maps.Copy(all, a)
	for _, extra := range more {
		maps.Copy(all, extra)
	}
	return all
}

// Control keys, to add with Args.With.
var (
	CheckMode = Args{"_ansible_check_mode": true}
	DiffMode  = Args{"_ansible_diff": true}
)

// JSON encodes a value.
func JSON(t T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	Must(t, err)
	return string(encoded)
}

// Result is a module's output. Get takes a gjson path.
type Result struct{ gjson.Result }

// Expect stops t unless each gjson path has that value, compared as JSON. A nil value means absent or null.
func (r Result) Expect(t T, want Args) Result {
	t.Helper()
	for path, value := range want {
		if got, wanted := JSON(t, r.Get(path).Value()), JSON(t, gjson.Parse(JSON(t, value)).Value()); got != wanted {
			t.Fatalf("%s is %s, want %s\nmsg: %s\nresult: %s", path, got, wanted, r.Get("msg"), r.Raw)
		}
	}
	return r
}

// Changed expects a success that wrote, or in check mode would write.
func (r Result) Changed(t T) Result {
	t.Helper()
	return r.Expect(t, Args{"failed": false, "changed": true})
}

// Unchanged expects a success with no write.
func (r Result) Unchanged(t T) Result {
	t.Helper()
	return r.Expect(t, Args{"failed": false, "changed": false, "op": "none"})
}

// Failed expects a failure at op, with each of the phrases in msg.
func (r Result) Failed(t T, op string, phrases ...string) Result {
	t.Helper()
	r.Expect(t, Args{"failed": true, "op": op})
	for _, phrase := range phrases {
		if message := r.Get("msg").String(); !strings.Contains(message, phrase) {
			t.Fatalf("msg lacks %q: %s", phrase, message)
		}
	}
	return r
}

// Execute runs a module in this process.
func Execute(t T, module ansible.Module, args Args) Result {
	t.Helper()
	output, _ := module.Execute(context.Background(), strings.NewReader(JSON(t, args)))
	return resultOf(t, module, string(output))
}

// Background starts Execute, and returns a function that waits for its result.
func Background(t T, module ansible.Module, args Args) func() Result {
	done := make(chan Result, 1)
	go func() { done <- Execute(t, module, args) }()
	return func() Result { return <-done }
}

// Bundle is the path of the executable that holds every module. scripts/test.sh builds it once for all packages.
var Bundle = Shared(func(t T) string {
	if built := os.Getenv("SETTLE_TEST_BUNDLE"); built != "" {
		return built
	}
	path := filepath.Join(t.TempDir(), "bundle")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./cmd/bundle")
	build.Dir = Root(t)
	Output(t, build)
	return path
})

// Binary is a module running as a process of its own.
type Binary struct {
	*exec.Cmd
	module         string
	stdout, stderr bytes.Buffer
}

// Spawn starts a module's executable in a clean environment, to which env is added.
func Spawn(t T, module string, args Args, env ...string) *Binary {
	t.Helper()
	return spawn(t, exec.Command(Bundle(t), module), module, args, env)
}

func spawn(t T, command *exec.Cmd, module string, args Args, env []string) *Binary {
	t.Helper()
	binary := &Binary{Cmd: command, module: module}
	binary.Stdin, binary.Stdout, binary.Stderr = strings.NewReader(JSON(t, args)), &binary.stdout, &binary.stderr
	binary.Env = append(Environment(t), env...)
	tieToParent(command)
	Must(t, binary.Start())
	t.Cleanup(func() { _ = binary.Process.Signal(os.Kill) })
	return binary
}

// Result waits for the process, and checks that it printed one JSON object and that its exit code agrees.
func (b *Binary) Result(t T) Result {
	t.Helper()
	_ = b.Wait()
	result := resultOf(t, modules[b.module], b.stdout.String())
	if !json.Valid(b.stdout.Bytes()) || !result.IsObject() {
		t.Fatalf("stdout is not one JSON object (%s): %q\nstderr: %s", b.ProcessState, &b.stdout, &b.stderr)
	}
	if code := int64(b.ProcessState.ExitCode()); code != result.Get("failed").Int() {
		t.Fatalf("exit code %d for %s", code, result.Raw)
	}
	return result
}

// Printed is all that a finished process wrote, on both streams.
func (b *Binary) Printed() string {
	return b.stdout.String() + b.stderr.String()
}

// PeakMemory runs a module and returns its result and its peak resident memory in bytes.
func PeakMemory(t T, module string, args Args) (Result, int64) {
	t.Helper()
	run := Measure(t, module, args)
	return run.Result, run.Peak
}

// Measured is one run of a module's process.
type Measured struct {
	Result Result
	// Took leaves out the checks of the result, which for a large one are slow. It is exact to 10 ms.
	Took time.Duration
	// Peak is the resident memory in bytes.
	Peak int64
}

// Measure runs a module under time(1).
func Measure(t T, module string, args Args) Measured {
	t.Helper()
	// The kernel starts a child's peak at its parent's size, so the parent must be a small program.
	report := filepath.Join(t.TempDir(), "peak")
	timer := SystemTool(t, "time", "/usr/bin/time")
	result := spawn(t, exec.Command(timer, "--quiet", "--format=[%e,%M]", "--output="+report, Bundle(t), module), module, args, nil).Result(t)
	figures := gjson.Parse(ReadFile(t, report))
	return Measured{result, time.Duration(figures.Get("0").Float() * float64(time.Second)), figures.Get("1").Int() * 1024}
}
