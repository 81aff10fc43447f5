// Package ansible is the module protocol: arguments in, one JSON result out.
//
// A job declares its options and results as tagged structs and hands them to Define. The runtime validates the
// arguments, runs the job, and computes changed from the writes that went through Run.Apply.
// docs/adding-a-module.md lists the tags.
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
	// Description, Privileges and Notes hold one paragraph each. Code goes in backquotes.
	Description []string
	Privileges  []string
	Notes       []string
	// Examples is a YAML list of tasks.
	Examples string
	// ReadOnly says that the module never writes.
	ReadOnly bool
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
