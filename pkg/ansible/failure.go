package ansible

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Steps that most modules share. A write's name is a step too.
const (
	OpArgs     = "args"
	OpConnect  = "connect"
	OpLookup   = "lookup"
	OpValidate = "validate"
	OpWait     = "wait"
)

type failure struct {
	op  string
	err error
}

func (f failure) Error() string { return f.err.Error() }
func (f failure) Unwrap() error { return f.err }

// Fail names the step that err belongs to, unless it has one already. A nil err stays nil.
// An error with no step is reported under the latest Run.Step.
func Fail(op string, err error) error {
	if _, named := errors.AsType[failure](err); named || err == nil {
		return err
	}
	return failure{op, err}
}

// Failf is Fail with a new error.
func Failf(op, format string, args ...any) error {
	return Fail(op, fmt.Errorf(format, args...))
}

type diagnosed struct {
	cause    string
	evidence any
	err      error
}

func (d diagnosed) Error() string { return d.err.Error() }
func (d diagnosed) Unwrap() error { return d.err }

// Diagnose gives err the result's diagnosis: a stable snake_case cause, and evidence that encodes as a JSON object.
func Diagnose(err error, cause string, evidence any) error {
	return diagnosed{cause, evidence, err}
}

// cancellation is why a run was stopped from outside.
type cancellation struct {
	cause  string
	reason string
}

// Cancelled is the cause with which to end the context of a run. why completes "the run was stopped ...".
func Cancelled(why string) error { return cancellation{"cancelled", "the run was stopped " + why} }

func (c cancellation) Error() string { return c.reason }

// Is makes a request that this cancellation ended look like any other cancelled request.
func (cancellation) Is(target error) bool { return target == context.Canceled }

// explain puts the reason for stopping before what the job made of it.
func (c cancellation) explain(err error) error {
	switch {
	case err == nil:
		err = c
	case !strings.Contains(err.Error(), c.reason):
		err = fmt.Errorf("%s: %w", c.reason, err)
	}
	// The job's evidence is kept, but the wait did not end for the job's reason.
	found, _ := errors.AsType[diagnosed](err)
	return Diagnose(err, c.cause, found.evidence)
}
