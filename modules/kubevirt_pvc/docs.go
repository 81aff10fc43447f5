package kubevirtpvc

import "settle/pkg/ansible"

var docs = ansible.Docs{
	Name:    "kubevirt_pvc",
	Group:   "k8s",
	Summary: "Manage a PersistentVolumeClaim, and wait until it is usable",
	Description: []string{
		"Creates, changes or deletes one claim, and can have KubeVirt's Containerized Data Importer (CDI) fill it. It is a drop-in for `community.kubevirt.kubevirt_pvc`.",
		"It compares by meaning, writes only on a difference, and keeps other people's fields. A change that Kubernetes cannot make is refused before any write.",
		"A claim with `cdi_source` is filled before the task ends. A plain claim whose class waits for a first consumer returns at once. A failed wait names its cause.",
		"`state: absent` first waits until no pod uses the claim, and refuses one that a VM or an unfinished clone needs, or that a DataVolume controls.",
	},
	Privileges: ansible.Rights{
		"`get`, `list` and `watch` on `persistentvolumeclaims`, and `create`, `patch`, `update` (for `force`) or `delete` as the task needs.",
		"For `state: absent` without `delete_in_use`, `list` on `pods`, and `watch` to wait for them. With `get` on `datavolumes`, the claim of one that is being deleted may go too.",
		"For that state also `list` on `virtualmachines`, if the cluster has KubeVirt. " +
			"To see every other user, `list` on `virtualmachineinstances`, `list` on `datavolumes` in all namespaces, and `get` on `datasources`.",
		"For a clone into another volume mode, `get` on `cdiconfigs`, which CDI grants to every user. Without it the task assumes an overhead of 6%, and warns.",
		"To recognise a class that waits for a consumer, `get` on `storageclasses`, or `list` and `watch` on `events`.",
		"For a clone, `get`, `list` and `watch` on its source, and `list` and `watch` on `events`. To see at once that a crash loop still goes on, `list` and `watch` on `pods`.",
		"In check mode, `create` for the dry run of a new claim. Without it the task warns, and with `get` on `namespaces` it also warns of a missing one.",
		"For a fuller diagnosis, `get` on `storageclasses` and `volumesnapshots`, `list` on `events`, `pods` and `resourcequotas`, and `get` and `list` on `persistentvolumes`.",
	},
	Examples: `
- name: Make a claim and wait until it is bound
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    size: 10Gi
    access_modes: [ReadWriteOnce]

- name: Import a disk image, whether or not the class waits for a consumer
  settle.infra.kubevirt_pvc:
    name: root-disk
    namespace: vms
    size: 20Gi
    access_modes: [ReadWriteOnce]
    cdi_source:
      http:
        url: https://images.example.com/disk.qcow2
    wait_timeout: 1800

- name: Grow a claim
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    size: 20Gi

- name: Delete a claim once no pod uses it, and wait until it is gone
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    state: absent`,
}
