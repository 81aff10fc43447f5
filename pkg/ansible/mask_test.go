package ansible_test

import (
	"context"
	"errors"
	"testing"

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
