package ansible

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"settle/pkg/ansible/python"
	"settle/pkg/clock"
	"settle/pkg/runlog"
)

// gracePeriod is how long a cancelled job has to return: to verify a write, and then to clean up.
const gracePeriod = 3 * clock.CleanupTime

// execution is one run of a module, from its arguments to its report.
type execution struct {
	module     Module
	run        *Run
	control    control
	common     commonOptions
	options    any
	subject    string
	result     any
	invocation map[string]any
	host       Host
}

// Host is what a worker gives to the tasks that it runs.
type Host struct {
	// Secrets are those of the logins that it keeps.
	Secrets []string
	// Show takes a line of progress.
	Show func(line string)
	// Enter is called once the task's variables are set, with the name of its stretch of tasks.
	Enter func(stretch string)
	// Stopped is called when the task is cancelled or has panicked, and so may leave work running.
	Stopped func()
}

// Execute runs the module on Ansible's args JSON and returns its JSON result. It always returns one.
func (m Module) Execute(ctx context.Context, arguments io.Reader) (result []byte, failed bool) {
	output, failed := m.executeAlone(ctx, arguments)
	return slices.Concat(output...), failed
}

func (m Module) executeAlone(ctx context.Context, arguments io.Reader) (result Output, failed bool) {
	return m.ExecuteIn(ctx, Host{Enter: func(string) {}, Stopped: func() {}}, arguments)
}

// ExecuteIn is Execute in a worker.
func (m Module) ExecuteIn(ctx context.Context, host Host, arguments io.Reader) (result Output, failed bool) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	e := &execution{module: m, run: &Run{step: OpArgs, cancel: cancel}, host: host}
	for _, secret := range host.Secrets {
		e.run.AddSecret(secret)
	}
	forget := context.AfterFunc(ctx, host.Stopped)
	err := e.execute(ctx, arguments)
	stopped := !forget()
	if _, panicked := errors.AsType[panicError](err); panicked || stopped {
		host.Stopped()
	}
	return e.encode(err)
}

func (e *execution) execute(ctx context.Context, arguments io.Reader) error {
	return guard(func() error {
		if err := e.parse(ctx, arguments); err != nil {
			return err
		}
		return e.supervise(ctx)
	})
}

func (e *execution) parse(ctx context.Context, input io.Reader) error {
	var arguments python.Object
	var settings control
	// Reading happens aside, since a terminal or a pipe may never end and a signal must still get a result.
	read := make(chan error, 1)
	go func() {
		read <- guard(func() (err error) {
			settings, arguments, err = readPayload(input)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-read:
		if err != nil {
			return err
		}
	}
	e.control, e.run.CheckMode, e.run.files = settings, settings.CheckMode, settings.Files
	e.run.DiffMode = settings.Diff
	if err := setEnvironment(settings.Environment); err != nil {
		return err
	}
	e.host.Enter(settings.Stretch)
	return e.bind(arguments)
}

// setEnvironment sets only what differs, which in a worker is nothing after its first task.
func setEnvironment(variables map[string]string) error {
	for name, value := range variables {
		if current, set := os.LookupEnv(name); set && current == value {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("cannot set the environment variable %q: %w", name, err)
		}
	}
	return nil
}

func (e *execution) bind(arguments python.Object) error {
	e.run.secrets.AddURLsWithin(python.Plain(arguments))
	reader := binder{run: e.run, secrets: &e.run.secrets}
	options, common := reflect.New(e.module.options), reflect.ValueOf(&e.common).Elem()
	own, shared := sharedOptionsOf(e.module.options), sharedOptionsOf(common.Type())
	e.invocation = reader.bindStruct("", own, arguments, options.Elem())
	maps.Copy(e.invocation, reader.bindStruct("", shared, arguments, common))
	reader.refuseUnknown("", append(own, shared...), arguments, false)
	e.options, e.run.warnings = options.Interface(), reader.warnings
	if named, ok := e.options.(Subject); ok {
		e.subject = named.Subject()
	}
	if screener, ok := e.options.(Screener); ok && reader.err() == nil {
		screener.Screen(e.run, e.invocation)
	}
	return reader.err()
}

func (e *execution) supervise(ctx context.Context) error {
	if e.common.LogFile != "" {
		file, err := os.OpenFile(e.common.LogFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("cannot use log_file: %w", err)
		}
		defer func() { _ = file.Close() }()
		var stop func()
		ctx, stop = runlog.Start(ctx, file, e.module.Name, e.control.Verbosity >= 3, e.run.secrets.Text)
		defer stop()
		runlog.About(ctx, e.subject)
	}
	if e.control.Progress && e.host.Show != nil {
		var stop func()
		ctx, stop = runlog.StartConsole(ctx, cmp.Or(e.subject, e.module.Name), e.run.secrets.Text, e.host.Show)
		defer stop()
	}
	if e.control.Timeout > 0 {
		// Stop a little early, so that the result reaches Ansible before it gives up on the task.
		limit := clock.Seconds(e.control.Timeout)
		timer := time.AfterFunc(limit-min(limit/4, 2*time.Second), func() {
			e.run.cancel(cancellation{"task_timeout", "the task's time limit was reached"})
		})
		defer timer.Stop()
	}
	runlog.From(ctx).Info("started", "check_mode", e.run.CheckMode)
	err := e.runJob(ctx)
	if stopped, ok := errors.AsType[cancellation](context.Cause(ctx)); ok && (err != nil || stopped.cause == "internal_error") {
		err = stopped.explain(err)
	}
	runlog.From(ctx).Info("finished", "error", err)
	return err
}

// runJob gives a cancelled job time to clean up. If it still does not return, the ledger alone is reported.
func (e *execution) runJob(ctx context.Context) error {
	result := reflect.New(e.module.result).Interface()
	e.run.Step(OpConnect)
	done := make(chan error, 1)
	go func() { done <- guard(func() error { return e.module.job(ctx, e.run, e.options, result) }) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(gracePeriod):
			return errors.New("clean-up did not finish in time")
		}
	}
	e.result = result
	return err
}
