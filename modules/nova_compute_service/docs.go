package novacomputeservice

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

var docs = ansible.Docs{
	Name: "nova_compute_service", Group: "openstack",
	Summary: "Enable, disable or remove a compute host",
	Description: []string{
		"Sets the state of a host's nova-compute service. A disable with another reason than `reason` is someone else's: without `force` the module " +
			"neither overwrites nor undoes it. `disabled` then warns, and `enabled` fails with `disabled_by_another` in `diagnosis.cause`. The default reason is that of `nova_compute_drain`.",
		"A reason that starts with `AUTO: ` is nova's own, and nobody's claim. `disabled` replaces it, so that nova does not enable the host by itself. " +
			"`enabled` undoes it with a warning, and also warns of a service that is down or forced down.",
		"`absent` deletes the service and the host's neutron agents, and then fails if placement still has the host's provider. " +
			"It is refused while the service is up, or the host has servers or open migrations.",
		"With the service, nova takes the host out of its aggregates and its availability zone. The result and the diff name them. If the host returns, you must add it to them again.",
		"An unknown host fails, and the message names near ones. Check mode takes it for one that an earlier task starts, and predicts the change with a warning.",
		"With `absent` an unknown host succeeds, and warns if a name differs only in letter case or domain. " +
			"It fails if that other service is down and its name is the given one in another letter case, or with or without a domain.",
	},
	Privileges: ansible.Rights{
		"The role `admin` on any project, with the default policies of nova, and for `absent` of placement and neutron.",
		"Without the policy `os_compute_api:os-aggregates:index`, `absent` warns that it cannot name the host's aggregates, and goes on.",
	},
	Notes: slices.Concat([]string{
		"It needs nova's microversion 2.84 (Ussuri).",
		"A disable with no reason is someone else's too. nova writes an `AUTO: ` reason when it loses libvirt, and enables the host again as soon as libvirt answers. A task's own `reason` may not start that way.",
		"Stop nova-compute for good before `absent`. A running one makes its provider again within a minute, even if its service is forced down. Without `force`, `absent` is also refused while a neutron agent of the host is alive. It leaves cinder's services as they are.",
		"A refusal gives each open migration's id, status and age, and says which are stale. nova keeps the service for a stale one too, and has no call that closes it. Set its `status` to `error` in the table `migrations` of the cell's database. To delete a service, nova searches the cells for it, the oldest first. So while an older cell is down, `absent` fails with `cell_down`.",
	}, openstack.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "disabled_by_another", Meaning: "The host is disabled with another reason than the task's, or with none, so it was not enabled. Give the `reason` that it was disabled with, or `force: true`."},
		{Name: "provider_left", Meaning: "The service is gone, but placement still has the host's provider, which would block a new host of that name. Make sure that nova-compute is stopped, and delete the provider's allocations and then the provider."},
		openstack.CellDown, openstack.Forbidden,
	},
	Examples: `
- name: Enable the host again, unless someone else has disabled it
  settle.infra.nova_compute_service:
    cloud: production
    host: compute7
    state: enabled
    reason: Kernel update

- name: Remove a host that is drained and switched off
  settle.infra.nova_compute_service:
    cloud: production
    host: compute7
    state: absent
`,
}
