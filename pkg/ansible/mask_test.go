package ansible_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

func TestSecretsAreMaskedInTextButNotInNames(t *testing.T) {
	type item struct {
		Host    string `json:"host"`
		Message string `json:"message" masked:"true"`
	}
	type result struct {
		Hosts []string `json:"hosts"`
		Items []item   `json:"items"`
		Spec  any      `json:"spec" masked:"true"`
		Empty []string `json:"empty" doc:"Nothing."`
	}
	module := ansible.Define(ansible.Docs{}, func(_ context.Context, run *ansible.Run, _ *secretOptions, out *result) error {
		run.AddSecret("a b/c")
		run.AddSecret("1234")
		*out = result{Hosts: []string{"compute1"}, Items: []item{{"compute1", "bad password compute"}}, Spec: lab.Args{"compute": "compute", "pin": 1234}}
		return errors.New("GET https://me:hidden@db/x?key=a+b%2Fc as compute")
	})
	lab.Execute(t, module, lab.Args{"password": "compute"}).Expect(t, lab.Args{
		"hosts": []string{"compute1"}, "items": []item{{"compute1", "bad password ********"}}, "empty": []string{},
		"spec": lab.Args{"compute": "********", "pin": "********"}, "msg": "GET https://me:********@db/x?key=******** as ********.",
	})
}

func TestNoLogHidesWarnings(t *testing.T) {
	module := job(func(_ context.Context, run *ansible.Run) error {
		run.Warn("about %s", "an argument")
		run.Warn("about %s", "an argument")
		return nil
	})
	lab.Execute(t, module, lab.Args{}).Expect(t, lab.Args{"warnings": []string{"about an argument"}})
	lab.Execute(t, module, lab.Args{"_ansible_no_log": true}).
		Expect(t, lab.Args{"warnings": []string{"The module's warnings are hidden because the task has no_log."}})
}

func TestAResultIsOneLineToPython(t *testing.T) {
	const breaks = "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029"
	type result struct {
		Notes map[string]string `json:"notes"`
	}
	module := ansible.Define(ansible.Docs{}, func(_ context.Context, run *ansible.Run, _ *secretOptions, out *result) error {
		out.Notes = map[string]string{breaks: `\` + breaks}
		run.Warn("a%sb", breaks)
		return nil
	})
	got := lab.Execute(t, module, lab.Args{})
	got.Expect(t, lab.Args{"notes": lab.Args{breaks: `\` + breaks}, "warnings": []string{"a" + breaks + "b"}})
	if strings.ContainsAny(got.Raw, breaks) {
		t.Errorf("splitlines() would cut %q", got.Raw)
	}
}

func TestMaskingTakesLinearTime(t *testing.T) {
	const count = 40_000
	for name, work := range map[string]func(run *ansible.Run){
		"secrets": func(run *ansible.Run) {
			for i := range 4 * count {
				run.AddSecret(fmt.Sprintf("secret-%06d", i))
			}
			run.Warn("done")
		},
		"URLs": func(run *ansible.Run) {
			for _, address := range []string{"http://h/,", "http://u:p@h/?a=1&token=2,", "http://h:x,", "http://h/?token="} {
				run.Warn("%s", strings.Repeat(address, count))
				run.SetDiff(nil, strings.Repeat(address, count))
			}
		},
	} {
		began := processorTime(t)
		lab.Execute(t, job(func(_ context.Context, run *ansible.Run) error { work(run); return nil }), lab.DiffMode).Unchanged(t)
		if took := processorTime(t) - began; took > 15*time.Second {
			t.Errorf("%s took %s", name, took)
		}
	}
}

func processorTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	lab.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano())
}
