package kubevirtpvc

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/diskjob"
)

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
	Notes: slices.Concat([]string{
		"# Outcomes and the wait\n`outcome` is `bound` when the claim has its volume, `populated` when CDI has filled it, and `upload_ready` when CDI is ready for an upload. A warm import that is paused at a checkpoint is not filled. It is `resized` when the claim has grown during this task, and `awaiting_pod_restart` when the volume has grown and its file system has not. It is `deleted` when the claim is gone, and `not_waited` with `wait: false` or in check mode.",
		"`outcome` is `awaiting_consumer` when the class is WaitForFirstConsumer, and the claim has no `volume_name`, selected node, reserved volume or `immediate_binding`. A task that gives a source and waits binds the claim at once, even one that an earlier task left empty. `immediate_binding: true` does so without `wait` too. With `immediate_binding: false`, or if the task gives no source, a claim that CDI has yet to fill stays empty, and the task warns. If CDI's feature gate `HonorWaitForFirstConsumer` is off, CDI fills such a claim after the task has ended.",
		"A missing class is reported only at the deadline, since it may be made during the wait. So is most trouble with CDI, which retries almost everything.",
		"# Deleting\nWith `state: absent`, the task waits for the pods that mount the claim, and deletes it only then. That includes a pod that has ended or is being deleted, since Kubernetes keeps the claim for it. Check mode warns of them. With `wait: false`, a live pod makes the task fail, and one that has ended or is being deleted does not. CDI's worker for this claim never counts, and neither does a pod with no node while the claim is Pending. `state: absent` refuses a claim that a DataVolume or a VirtualMachine controls, unless that owner is being deleted, since the claim would return without its data. Unless the claim is Pending, it also refuses if the user may not list pods, or the VMs of a cluster that has KubeVirt.",
		"# Clones\nCDI would copy a source that is not filled yet, and report success. So the module reads the source before it makes a clone, or binds one that has not started. The wait for the source counts towards `wait_timeout`, and if it fails, `diagnosis` describes the source. With `wait: false` the module accepts an unfilled source only if a DataVolume fills it, since CDI waits for those. It always refuses one whose DataVolume awaits a consumer.",
		"A clone is refused if its source is larger or has another content type. A Filesystem clone of a Block source needs room for the overhead of its class, 6% by default, and the refusal gives the size to ask for. If the user may not read the source, the task warns, and CDI's event `ErrIncompatiblePVC` ends the wait. A clone that awaits its consumer fails if its source has gone.",
		"# Storage profiles\nWith the label `cdi.kubevirt.io/applyStorageProfile: \"true\"`, CDI gives a new claim its access modes, and adds room for a file system. The label `app` is refused on an import, since CDI resets it.",
		"# Check mode\nCheck mode sends a new claim as a dry run, so the server refuses what it would refuse in a real run. It predicts a change, and warns that it could not validate it, where an earlier task may make what is missing: the namespace or room in its quota, CDI or the class for a claim that asks for its StorageProfile, or a clone's filled source. It does the same for a missing claim if the task has no source and too little to make one, as when it only grows the claim.",
	}, diskjob.Notes, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: "claim_deleted", Meaning: "Someone deleted the claim during the wait, which ends it at once. Run the task again to make a new one."},
		{Name: "claim_replaced", Meaning: "Someone deleted the claim during the wait, and made another of that name. Find out what else manages it."},
	}, diskjob.Causes, kube.WatchCauses),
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
