package ansible

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"settle/pkg/ansible/mask"
)

// Run is a job's handle on the runtime. It is safe for concurrent use.
type Run struct {
	// CheckMode says that Apply records writes without making them.
	CheckMode bool
	// DiffMode says that the task runs under --diff, for a result with diffs of its own. SetDiff needs no such test.
	DiffMode bool

	files   []File
	ledger  ledger
	secrets mask.Secrets
	cancel  context.CancelCauseFunc

	mu       sync.Mutex
	step     string
	warnings []string
	diff     *difference
}

type difference struct {
	Before any `json:"before"`
	After  any `json:"after"`
}

// Step names what the job does from now on. It is the op of an error that names none, of a panic and of a signal.
func (r *Run) Step(op string) {
	r.swapStep(op)
}

func (r *Run) swapStep(op string) (previous string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	previous, r.step = r.step, op
	return previous
}

// Warn adds a warning to the result, once.
func (r *Run) Warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// SetDiff records what the plan changes. It is returned under --diff.
func (r *Run) SetDiff(before, after any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.diff = &difference{before, after}
}

// AddSecret masks a secret that did not come from an option, such as a token from a file or a login.
func (r *Run) AddSecret(secret string) {
	r.secrets.Add(secret)
}

// AddUnlessNamed masks texts that may be common words, except those that are part of one of the task's names.
// The names count for later calls too.
func (r *Run) AddUnlessNamed(secrets, names []string) {
	r.secrets.AddUnlessNamed(secrets, names)
}

// AddURL masks the login and the whole query of a download's URL in all output, and its password and signature also
// where they stand alone.
func (r *Run) AddURL(address string) {
	r.secrets.AddDownload(address)
}

// Shown gives a text as a diff or a masked key of the result would show it.
func (r *Run) Shown(text string) string {
	return r.secrets.Data(text)
}

// Go starts a goroutine whose panic cancels the run, instead of ending the process with no result.
func (r *Run) Go(work func()) {
	go func() {
		if err := guard(func() error { work(); return nil }); err != nil {
			r.cancel(cancellation{"internal_error", err.Error()})
		}
	}()
}

type panicError struct{ value any }

func (p panicError) Error() string {
	return fmt.Sprintf("internal error, which is a bug in this module: %v", p.value)
}

// guard turns a panic into an error. The stack goes to stderr; it holds no argument values.
func guard(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			_, _ = os.Stderr.Write(debug.Stack())
			err = panicError{value}
		}
	}()
	return work()
}
