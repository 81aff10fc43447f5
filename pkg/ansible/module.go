// Package ansible is the module protocol: arguments in, one JSON result out.
//
// A job declares its options and results as tagged structs and hands them to Define. The runtime validates the
// arguments, runs the job, and computes changed from the writes that went through Run.Apply.
// docs/contributing/adding-a-module.md lists the tags.
package ansible

import (
	"context"
	"reflect"
)

// Docs is what ansible-doc and the reference page say beside the options and results.
type Docs struct {
	// Name is the module's name within the collection.
	Name string
	// Group is its action group, besides "all".
	Group string
	// Summary is one line, with no full stop.
	Summary string
	// Description and Notes hold one paragraph each. Code goes in backquotes.
	// A note that opens with the line "# Title" starts a topic, which lasts until the next one. Shared notes need a title.
	Description, Notes []string
	// Privileges is Rights, or on vSphere a privileges.Table.
	Privileges interface{ Summary() []string }
	// Causes lists each diagnosis.cause that the module may give, besides CommonCauses.
	Causes []Cause
	// Examples is a YAML list of tasks.
	Examples string
	// ReadOnly says that the module never writes.
	ReadOnly bool
}

// Rights says in paragraphs what the user of a module must be allowed.
type Rights []string

// Summary gives the paragraphs.
func (r Rights) Summary() []string { return r }

// Cause is one value of diagnosis.cause.
type Cause struct{ Name, Meaning string }

// CommonCauses are those that any module may give.
var CommonCauses = []Cause{
	{"cancelled", "A signal stopped the run, or Ansible went away."},
	{"task_timeout", "The task's `timeout` or `async` limit was about to pass."},
	{"request_failed", "A request failed in a way that waiting cannot cure. `msg` has the server's answer."},
	{"internal_error", "The module has a bug."},
}

// Module is a job with its declarations.
type Module struct {
	Docs
	options reflect.Type
	result  reflect.Type
	job     func(ctx context.Context, run *Run, options, result any) error
}

// Define makes a module from a job. Whatever the job has put in result is returned, on failure too.
func Define[O, R any](docs Docs, job func(ctx context.Context, run *Run, options *O, result *R) error) Module {
	return Module{
		Docs:    docs,
		options: reflect.TypeFor[O](),
		result:  reflect.TypeFor[R](),
		job: func(ctx context.Context, run *Run, options, result any) error {
			return job(ctx, run, options.(*O), result.(*R))
		},
	}
}

// commonOptions are taken by every module.
type commonOptions struct {
	LogFile string `option:"log_file,path" doc:"A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too."`
}

// Options lists the module's options in the order of their declaration.
func (m Module) Options() []Option {
	return append(optionsOf(m.options), optionsOf(reflect.TypeFor[commonOptions]())...)
}

// Returns lists the keys of the module's result: its own, then the protocol's.
func (m Module) Returns() []Return {
	return append(returnsOf(m.result), returnsOf(reflect.TypeFor[report]())...)
}
