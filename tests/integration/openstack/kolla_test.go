package openstack_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"settle/tests/lab"
)

// The roles here are called as kolla's are, with its defaults, and hold the files that the documentation gives.
func TestTheDocumentedChangeToAKollaCheckout(t *testing.T) {
	t.Parallel()
	checkout := t.TempDir()
	files := map[string]string{
		"ansible/roles/service-ks-register/defaults/main.yml": `{service_ks_register_auth: {}, service_ks_register_users: [], service_ks_register_domain: default}`,
		"ansible/roles/nova-cell/defaults/main.yml":           `{nova_cell_name: steady, nova_cell_compute_group: compute, nova_compute_registration_fatal: true}`,
		"ansible/roles/nova-cell/tasks/main.yml": `
- import_role: {name: service-ks-register}
  vars: {service_ks_register_roles: [from-a-checkout]}
- import_tasks: wait_discover_computes.yml
  when: groups[nova_cell_compute_group] | length > 0`,
	}
	page := lab.ReadFile(t, filepath.Join(lab.Root(t), "docs", "migrating", "kolla-ansible.md"))
	for _, match := range regexp.MustCompile("(?s)`(ansible/roles/\\S+)`:\n\n```yaml\n(.*?)```").FindAllStringSubmatch(page, -1) {
		files[match[1]] = match[2]
	}
	for path, text := range files {
		lab.WriteFile(t, filepath.Join(checkout, path), text)
	}
	nova(t)
	output, _ := lab.CurrentAnsible(t).Try(t, lab.Playbook{
		Text: "- {hosts: all, gather_facts: false, roles: [nova-cell]}", Inventory: steadyCell,
		Env:  []string{"ANSIBLE_ROLES_PATH=" + filepath.Join(checkout, "ansible", "roles")},
		Vars: kollaVars(t).With(lab.Args{"nova_compute_registration_host": "{{ inventory_hostname }}", "nova_compute_registration_timeout": 0}),
	})
	equal(t, "roles", len(keystone(t).List(t, "roles?name=from-a-checkout")), 1)
	expectRecap(t, output, "failed", "absent", "control1", "quiet")
	contains(t, output, "No compute service was found for absent")
	_, validation, _ := strings.Cut(output, "TASK [settle.infra.service_register : Validating arguments")
	validation, _, _ = strings.Cut(validation, "TASK")
	equal(t, "hosts that validate the registration's arguments", strings.Count(validation, "ok: ["), 1)
}
