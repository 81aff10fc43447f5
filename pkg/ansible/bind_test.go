package ansible_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

type disk struct {
	Size int    `option:"size,required" min:"1"`
	Key  string `option:"key,secret"`
}

func (d *disk) Validate() error {
	if d.Size == 13 {
		return errors.New("size must not be 13")
	}
	return nil
}

type machine struct {
	Name   string                  `option:"name" aliases:"guest" or:"uuid" excludes:"uuid"`
	UUID   string                  `option:"uuid"`
	Host   string                  `option:"hostname" env:"TEST_HOST,TEST_OLD_HOST"`
	Verify *bool                   `option:"verify,truthy_env" env:"TEST_VERIFY"`
	Port   ansible.Defaulted[int]  `option:"port" default:"443"`
	State  string                  `option:"state" default:"present" choices:"present,absent"`
	Linked bool                    `option:"linked" requires:"snapshot"`
	Source string                  `option:"snapshot"`
	CPUs   int32                   `option:"cpus"`
	Disks  []disk                  `option:"disks"`
	Loose  []disk                  `option:"loose,open"`
	Config any                     `option:"config" secret_keys:"token"`
	Blank  ansible.Defaulted[bool] `option:"blank,bare" default:"false"`
}

func TestAcceptedArguments(t *testing.T) {
	for name, c := range map[string]struct {
		args, want lab.Args
		env        map[string]string
	}{
		"defaults":           {want: lab.Args{"got.State": "present", "got.Port": lab.Args{"Value": 443, "Given": false}, "got.Verify": nil}},
		"the default, given": {args: lab.Args{"port": "443"}, want: lab.Args{"got.Port.Given": true}},
		"null is unset":      {args: lab.Args{"port": nil, "state": nil, "uuid": nil}, want: lab.Args{"got.State": "present", "got.Port.Given": false}},
		"a bare key":         {args: lab.Args{"blank": nil}, want: lab.Args{"got.Blank.Value": true}},
		"an alias":           {args: lab.Args{"name": nil, "guest": "web"}, want: lab.Args{"got.Name": "web", "warnings": nil}},
		"name and alias":     {args: lab.Args{"guest": "web"}, want: lab.Args{"got.Name": "web", "warnings.#": 1}},
		"a variable":         {env: map[string]string{"TEST_HOST": "", "TEST_OLD_HOST": "old"}, want: lab.Args{"got.Host": "old"}},
		"option over variable": {
			args: lab.Args{"hostname": "given"}, env: map[string]string{"TEST_HOST": "env"}, want: lab.Args{"got.Host": "given"},
		},
		"a truthy variable": {env: map[string]string{"TEST_VERIFY": "off"}, want: lab.Args{"got.Verify": true}},
		"a false variable":  {env: map[string]string{"TEST_VERIFY": "No"}, want: lab.Args{"got.Verify": false}},
		"the task's environment": {
			args: lab.Args{"_settle_environment": lab.Args{"TEST_HOST": "task"}}, env: map[string]string{"TEST_HOST": "shell"},
			want: lab.Args{"got.Host": "task"},
		},
		"Ansible's own keys": {args: lab.Args{"_ansible_selinux_special_fs": []string{"nfs"}, "_ansible_socket": nil}},
		"an unknown key in an open list": {
			args: lab.Args{"loose": []lab.Args{{"size": 1, "sise": 2}}},
			want: lab.Args{"warnings": []string{"loose[0].sise is not an option (the nearest is size), so it has no effect."}},
		},
		"invocation": {
			args: lab.Args{"disks": []string{"size=2 key=hunter2"}, "config": lab.Args{"user": lab.Args{"name": "me", "token": "t0ken"}}},
			want: lab.Args{
				"invocation.module_args.disks":  []lab.Args{{"size": 2, "key": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"}},
				"invocation.module_args.config": lab.Args{"user": lab.Args{"name": "me", "token": "********"}},
				"invocation.module_args.port":   443,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for variable, value := range c.env {
				t.Setenv(variable, value)
			}
			lab.Execute(t, echo[machine](), lab.Args{"name": "vm"}.With(c.args)).Unchanged(t).Expect(t, c.want)
		})
	}
}

type Server struct {
	ansible.Origins
	Host   string `option:"host" aliases:"server" env:"TEST_HOST"`
	Verify bool   `option:"verify" default:"true" env:"TEST_VERIFY"`
	Port   int    `option:"port" default:"443" env:"TEST_PORT"`
}

func TestOptionsKnowWhichValuesCameFromVariables(t *testing.T) {
	t.Setenv("TEST_HOST", "shell")
	t.Setenv("TEST_VERIFY", "false")
	type options struct{ Server }
	type result struct {
		Names []string `json:"names"`
	}
	module := ansible.Define(ansible.Docs{}, func(_ context.Context, _ *ansible.Run, got *options, out *result) error {
		out.Names = slices.DeleteFunc([]string{"host", "verify", "port", "ver"}, func(name string) bool { return !got.FromEnvironment(name) })
		return nil
	})
	lab.Execute(t, module, lab.Args{"verify": nil}).Expect(t, lab.Args{"names": []string{"host", "verify"}})
	lab.Execute(t, module, lab.Args{"server": "shell"}).Expect(t, lab.Args{"names": []string{"verify"}})
	lab.Execute(t, module, lab.Args{"verify": false}).Expect(t, lab.Args{"names": []string{"host"}})
}

func TestAllProblemsComeInOneMessage(t *testing.T) {
	lab.Execute(t, echo[machine](), lab.Args{
		"name": "vm", "uuid": "1", "hostnme": "x", "state": "gone", "linked": true, "cpus": 1 << 40, "port": "https",
		"disks": []any{lab.Args{}, lab.Args{"size": 0}, lab.Args{"size": 13}, lab.Args{"size": 1, "kee": 1}, nil},
	}).Failed(t, "args",
		"the name and uuid parameters are mutually exclusive", "hostnme is not an option (the nearest is hostname)",
		"state must be one of present, absent (got 'gone')", "linked needs snapshot too", "cpus is too large",
		"port must be a whole number (got 'https')", "disks[0].size is required", "disks[1].size must be at least 1",
		"disks[2]: size must not be 13", "disks[3].kee is not an option (the nearest is key)", "disks[4] must not be null",
	).Expect(t, lab.Args{"changed": false, "change_applied": false, "ops": []any{}, "got": nil})
	lab.Execute(t, echo[machine](), lab.Args{}).Failed(t, "args", "one of name, uuid is required")
}

func TestRiskyOptionsRefuseLooseValues(t *testing.T) {
	type risky struct {
		Destroy bool   `option:"destroy,not_null" default:"true"`
		Unit    int32  `option:"unit,exact"`
		Command string `option:"command,exact"`
	}
	lab.Execute(t, echo[risky](), lab.Args{"destroy": nil, "unit": false, "command": []string{"a"}}).
		Failed(t, "args", "destroy has no value", "unit must be a whole number", "command must be one text")
	lab.Execute(t, echo[risky](), lab.Args{"unit": "3", "command": 5}).Unchanged(t).Expect(t, lab.Args{"got": lab.Args{"Destroy": true, "Unit": 3, "Command": "5"}})
}

func TestRefusedArgumentsKeepTheirSecrets(t *testing.T) {
	for _, args := range []lab.Args{
		{"pasword": "hunter2"},
		{"disks": "hunter2"},
		{"name": "vm", "snapshot": "hunter2", "port": "x"},
		{"name": "vm", "snapshot": "hunter2", "log_file": "/"},
		{"disks": []lab.Args{{"key": "hunter2", "size": "hunter2"}}},
		{"disks": []lab.Args{{"kee": "hunter2"}}},
		{"config": "users:\n- token: hunter2\n", "port": "x"},
	} {
		if result := lab.Execute(t, echo[machine](), args).Failed(t, "args"); strings.Contains(result.Raw, "hunter2") {
			t.Errorf("%v gives %s", args, result.Raw)
		}
	}
}

func TestUnusableArguments(t *testing.T) {
	nested := func(depth int) string {
		return `{"name": "vm", "config": ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	for text, phrase := range map[string]string{
		"": "empty", " \n": "empty", `{"name": "v`: "cut short", `{"name": "vm"`: "cut short", `["name"]`: "must be a JSON object",
		`null`: "must be a JSON object", `name=vm`: "syntax error", `{} {}`: "more text follows", "{\"name\": \"\xff\"}": "not UTF-8",
		`{"_ansible_check_mode": "perhaps"}`:              "_ansible_check_mode must be a boolean",
		nested(101):                                       "nested over 100",
		`{"name": "` + strings.Repeat("x", 16<<20) + `"}`: "over 16 MiB",
	} {
		executeText(echo[machine](), text).Failed(t, "args", phrase).Expect(t, lab.Args{"changed": false})
	}
	executeText(echo[machine](), nested(100)).Unchanged(t)
	executeText(echo[machine](), `{"ANSIBLE_MODULE_ARGS": {"name": "vm"}}`).Expect(t, lab.Args{"got.Name": "vm"})
}
