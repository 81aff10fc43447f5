package openstack_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"settle/tests/lab"
)

// readResult uses the role once for each case, and reads the result on both hosts. The last use fails with no rescue.
const readResult = `
- hosts: api
  gather_facts: false
  tasks:
    - ansible.builtin.include_tasks: "{{ one_case }}"
      loop: "{{ cases }}"
    - ansible.builtin.import_role: {name: settle.infra.service_register}
      vars: {service_register_roles: [""]}
    - ansible.builtin.debug: {msg: the play went on}
- hosts: localhost
  gather_facts: false
  tasks:
    - ansible.builtin.debug: {msg: the play went on}
`

const oneCase = `
- block:
    - ansible.builtin.include_role: {name: settle.infra.service_register}
      vars:
        service_register_cloud: "{{ item.cloud }}"
        service_register_roles: "{{ item.roles | default(['new']) }}"
        service_register_retries: "{{ item.retries | default(2) }}"
        service_register_delay: "{{ item.delay | default(0) }}"
  rescue:
    - ansible.builtin.debug: {msg: rescued}
- ansible.builtin.debug:
    msg: >-
      {{ item.name }} on {{ inventory_hostname }}: attempts {{ service_register_result.attempts + 0 }},
      failed {{ service_register_result is failed }}, changed {{ service_register_result is changed }},
      lacks {{ ['change_applied', 'op', 'ops', 'services', 'users', 'failures'] | reject('in', service_register_result) | list }}
`

func TestServiceRegisterRolesResult(t *testing.T) {
	t.Parallel()
	for name, ansible := range map[string]func(lab.T) lab.Ansible{"current": lab.CurrentAnsible, "oldest": lab.OldestAnsible} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A Retry-After of an hour ends a try at once.
			failing := func(times int32) lab.Args {
				var requests atomic.Int32
				connection := flakyKeystoneWith(t, http.Header{"Retry-After": {"3600"}}, func(*http.Request) bool { return requests.Add(1) <= times })
				return lab.Args{"auth": connection["auth"]}
			}
			noAuthority := lab.Args{"auth": failing(0)["auth"].(lab.Args).With(lab.Args{"auth_url": "https://127.0.0.1:1"}), "cacert": filepath.Join(t.TempDir(), "none")}
			cases := []lab.Args{
				{"name": "at once", "cloud": failing(0), "retries": -1, "delay": -1, "want": "attempts 1, failed False, changed True"},
				{"name": "after an outage", "cloud": failing(1), "want": "attempts 2, failed False, changed True"},
				{"name": "in an outage", "cloud": failing(100), "want": "attempts 3, failed True, changed False"},
				{"name": "nothing to do", "cloud": failing(0), "roles": []string{}, "want": "attempts 1, failed False, changed False"},
				{"name": "no authority", "cloud": noAuthority, "want": "attempts 1, failed True, changed False"},
			}
			output, err := ansible(t).Try(t, lab.Playbook{
				Text: readResult, Inventory: localHosts + "\n    api:\n      hosts: {api1: , api2: }\n",
				Vars: lab.Args{"cases": cases, "one_case": lab.WriteFile(t, filepath.Join(t.TempDir(), "case.yml"), oneCase)},
			})
			for _, test := range cases {
				for _, host := range []string{"api1", "api2"} {
					contains(t, output, test["name"].(string)+" on "+host+": "+test["want"].(string)+", lacks []")
				}
			}
			contains(t, output, "roles[0] is empty")
			if err == nil || strings.Contains(output, "the play went on") {
				t.Fatalf("a failed registration did not end the playbook (%v):\n%s", err, output)
			}
		})
	}
}
