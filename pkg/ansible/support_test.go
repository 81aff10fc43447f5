package ansible_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/ansible/worker"
	"settle/tests/lab"
)

// asModule makes the test binary run as the sleeper module or as a worker, for the tests of a real process.
const asModule = "SETTLE_TEST_AS_MODULE"

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(asModule) == "":
		lab.Main(m)
	case len(os.Args) > 1 && os.Args[1] == "--worker":
		if err := worker.Serve([]ansible.Module{sleeper, keeper}, os.Args[2:]); err != nil {
			panic(err)
		}
	default:
		ansible.Main(sleeper, os.Args[1:])
	}
}

type nothing struct{}

type echoed[O any] struct {
	Got *O `json:"got" doc:"The options as the job got them."`
}

// echo returns its options under got, by their Go names.
func echo[O any]() ansible.Module {
	return ansible.Define(ansible.Docs{Name: "echo"}, func(_ context.Context, _ *ansible.Run, options *O, result *echoed[O]) error {
		result.Got = options
		return nil
	})
}

type secretOptions struct {
	Password string `option:"password,secret"`
}

func job(work func(context.Context, *ansible.Run) error) ansible.Module {
	return ansible.Define(ansible.Docs{Name: "job"}, func(ctx context.Context, run *ansible.Run, _ *secretOptions, _ *nothing) error {
		return work(ctx, run)
	})
}

func executeText(module ansible.Module, text string) lab.Result {
	output, _ := module.Execute(context.Background(), strings.NewReader(text))
	return lab.Result{Result: gjson.ParseBytes(output)}
}

func succeeding(op string) ansible.Write {
	return ansible.Write{Op: op, Target: "it", Do: func(context.Context) error { return nil }}
}
