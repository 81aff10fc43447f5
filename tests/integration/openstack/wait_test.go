package openstack_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/modules/nova_service_wait"
	"settle/tests/lab"
)

func waitFor(t *testing.T, args ...lab.Args) lab.Result {
	t.Helper()
	return lab.Execute(t, novaservicewait.Module, nova(t).Connection().With(args...))
}

func TestDisabledAndSilentServicesAreRegisteredButNotUp(t *testing.T) {
	t.Parallel()
	nova(t).Disable(t, "retired")
	proxy := lab.NewProxy(t)
	waitFor(t, nova(t).Through(t, proxy), lab.CheckMode, lab.Args{"hosts": []string{"retired", "quiet", "b1"}}).Unchanged(t).Expect(t, lab.Args{
		"registered": []string{"retired", "quiet", "b1"}, "missing": []string{}, "near_misses": lab.Args{},
		"services.#.status": []string{"disabled", "enabled", "enabled"},
	})
	equal(t, "requests", len(proxy.Requests()), 2)

	waitFor(t, lab.Args{"hosts": "quiet", "require": "up", "wait_timeout": 0}).
		Failed(t, "wait", "has sent no heartbeat, on quiet").Expect(t, lab.Args{"diagnosis.cause": "services_down", "services.0.updated_at": ""})
}

func TestMissingHostsAndTheirNearMisses(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	args := nova(t).Through(t, proxy).With(lab.Args{
		"hosts": []string{"mixed", "quiet", "a2.example.org", "nobody"}, "wait_timeout": 0,
	})
	lists := lab.Args{
		"registered": []string{"quiet"}, "missing": []string{"mixed", "a2.example.org", "nobody"}, "services.#.host": []string{"quiet"},
		"near_misses": lab.Args{"mixed": []string{"Mixed.example.org"}, "a2.example.org": []string{"a2"}},
	}
	waitFor(t, args).Failed(t, "wait", "mixed (nova has Mixed.example.org", "nobody").
		Expect(t, lists).Expect(t, lab.Args{"changed": false, "diagnosis.cause": "hosts_missing"})
	equal(t, "list requests", count(proxy, isList), 1)

	tolerant := waitFor(t, args, lab.Args{"fail_on_missing": false}).Unchanged(t).Expect(t, lists)
	contains(t, tolerant.Get("warnings.0").String(), "nobody")
	waitFor(t, args, lab.Args{"binary": "nova-scheduler&binary=nova-compute"}).Failed(t, "wait").Expect(t, lab.Args{"registered": []string{}})

	proxy.Reset(nil)
	waitFor(t, args, lab.Args{"hosts": []string{}}).Unchanged(t).Expect(t, lab.Args{"registered": []string{}, "missing": []string{}})
	equal(t, "requests for no hosts", len(proxy.Requests()), 0)
}

func TestWaitRidesOutAnAPIThatIsComingUp(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	connection := nova(t).Through(t, proxy)
	faults := []lab.Fault{lab.Refuse, lab.HTMLPage, lab.Pass, lab.Status500, lab.Refuse, lab.Status429, lab.CutReply, lab.HTMLPage}
	proxy.Reset(func(r lab.Request) lab.Fault { return append(faults, lab.Pass)[min(r.Number, len(faults))] })
	waitFor(t, connection, lab.Args{"hosts": "quiet", "poll_interval": 0.01}).Unchanged(t)
	equal(t, "logins, of which one was let through", count(proxy, isLogin), 3)

	nova(t).AddRegion(t, "Unbuilt")
	waitFor(t, lab.Args{"hosts": "quiet", "region_name": "Unbuilt", "wait_timeout": 0, "fail_on_missing": false}).
		Failed(t, "wait", "refused the connection").Expect(t, lab.Args{"diagnosis.cause": "api_unavailable", "missing": []string{"quiet"}})
}

func TestWaitEndsAtOnceOnWhatWaitingCannotCure(t *testing.T) {
	t.Parallel()
	nova(t).AddUser(t, "onlooker", "reader")
	for name, test := range map[string]struct {
		args               lab.Args
		op, cause, message string
		requests           int
	}{
		"wrong password":    {lab.Args{"password": "wrong-one"}, "connect", "unauthorized", `the user "admin": the password`, 1},
		"missing role":      {lab.Args{"username": "onlooker"}, "wait", "forbidden", `needs the role admin on the project "admin", and has: reader`, 2},
		"system scope":      {lab.Args{"project_name": nil, "system_scope": "all"}, "wait", "forbidden", "nova wants project scope", 2},
		"no scope":          {lab.Args{"project_name": nil}, "connect", "request_failed", "give project_name or system_scope", 1},
		"an unknown token":  {lab.Args{"password": nil, "token": "no-such-token"}, "connect", "unauthorized", "expired or was revoked", 1},
		"a missing project": {lab.Args{"project_name": "nope"}, "connect", "unauthorized", `a project "nope"`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := lab.NewProxy(t)
			waitFor(t, nova(t).Through(t, proxy, test.args), lab.Args{"hosts": "quiet"}).
				Failed(t, test.op, test.message).Expect(t, lab.Args{"diagnosis.cause": test.cause, "missing": []string{"quiet"}})
			equal(t, "requests", len(proxy.Requests()), test.requests)
		})
	}
}

func TestTokenExpiresInTheMiddleOfAWait(t *testing.T) {
	t.Parallel()
	proxy := lab.NewProxy(t)
	connection := nova(t).Through(t, proxy)
	shortLived := proxy.Front(t, nova(t).Twin(t, "OS_TOKEN__EXPIRATION=8"), nil)
	outputFile := filepath.Join(t.TempDir(), "output")
	running := lab.Start(t, outputFile, lab.CurrentAnsible(t).PlaybookCommand(t, lab.Playbook{
		Flags: []string{"-vvv"}, Vars: connection.With(lab.Args{"auth": nova(t).Auth().With(lab.Args{"auth_url": shortLived})}),
		Text: `
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.openstack:
      auth: "{{ auth }}"
      region_name: "{{ region_name }}"
      ca_cert: "{{ ca_cert }}"
  tasks:
    - settle.infra.nova_service_wait:
        hosts: [patient]
      register: waited
    - ansible.builtin.assert:
        that: waited.registered == ['patient'] and waited is not changed
`}))
	running.Await(t, func() bool { return count(proxy, isLogin) > 1 })
	nova(t).AddRecords(t, "steady", "patient")
	lab.Eventually(t, "the playbook ends", func() bool { return !running.Running() })
	output := lab.ReadFile(t, outputFile)
	expectRecap(t, output, "failed")
	noSecrets(t, output)
	if logins, lists := count(proxy, isLogin), count(proxy, isList); logins >= lists || !strings.Contains(output, "ok=2") {
		t.Fatalf("%d logins for %d lists:\n%s", logins, lists, output)
	}
}
