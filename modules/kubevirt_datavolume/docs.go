package kubevirtdatavolume

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
)

var docs = ansible.Docs{
	Name:    "kubevirt_datavolume",
	Group:   "k8s",
	Summary: "Manage a DataVolume, and wait until its disk is usable",
	Description: []string{
		"Has KubeVirt's Containerized Data Importer (CDI) make and fill one disk: by an import, a clone, an upload, or a warm migration from VMware or oVirt.",
		"It compares by meaning. On an existing disk it patches labels and annotations, grows the claim, and appends checkpoints. " +
			"Any other change is refused before any write, and a disk is never deleted to change it.",
		"A finished claim whose DataVolume was collected counts as present. Any other claim of that name is refused, unless the task adopts it.",
		"`state: absent` refuses a disk that a VM, a pod or an unfinished clone needs. In check mode CDI judges a new disk by a dry run.",
		"It waits by watch, and a failure names its cause in `diagnosis.cause`.",
		"The writes are `create`, `patch`, `patch_claim`, `resize` and `delete`.",
	},
	Privileges: ansible.Rights{
		"`get`, `list` and `watch` on `datavolumes` and `persistentvolumeclaims`, and `create`, `patch` or `delete` on `datavolumes` as the task needs.",
		"`patch` on `persistentvolumeclaims`, to grow a disk or to add `immediate_binding` later. For a disk whose DataVolume was collected, `patch` and `delete` on them.",
		"For `state: absent` without `force`, `list` on `pods`, and on `virtualmachines` if the cluster has KubeVirt. " +
			"To see every other user, `list` on `virtualmachineinstances`, `list` on `datavolumes` in all namespaces, and `get` on `datasources`.",
		"To grow a disk or to check the size of a clone, `get` on `cdiconfigs`, which CDI grants to every user. Without it the task assumes an overhead of 6%, and warns.",
		"To check a clone's source, `get` on it, on its DataVolume and on `datasources`. Without these the source is left to CDI.",
		"For a clone from another namespace, CDI asks for `create` on `datavolumes/source` there.",
		"To see at once that a crash loop still goes on, `list` and `watch` on `pods`; and that CDI refuses a clone, on `events`.",
		"In check mode, `create` on `datavolumes` for the dry run. Without it the task warns, and with `get` on `namespaces` it also warns of a missing one.",
		"For a fuller diagnosis, `list` on `events`, `pods` and `resourcequotas`, and `get` on `storageclasses` and `volumesnapshots`.",
	},
	Notes: slices.Concat([]string{
		"# Outcomes\n`outcome` is `populated` when the disk is filled and its claim is Bound, and `adopted` when CDI took a bound claim as it was. It is `awaiting_consumer` when the disk stays empty until a VM or a pod uses it, `upload_ready` when CDI is ready for an upload, and `paused` when the disk holds every checkpoint so far. It is `resized` when the disk has grown during this task, with a warning if its file system grows only at the next mount. It is `deleted` when the disk and its claim are gone, and `not_waited` with `wait: false` or in check mode.",
		"# A disk that exists\nThe module compares only what the task gives. `1024Mi` equals `1Gi`, `spec.pvc` equals `spec.storage`, and a class or an access mode that CDI chose counts as given. A new `immediate_binding` is patched into the DataVolume, and into a claim that is still Pending.",
		"A larger `size` grows the claim, if it is bound and its class allows it. The DataVolume keeps its first size, and a `size` below that is refused. The module adds the overhead that the CDIConfig `config` gives for the class: with 0.2, a `size` of 20Gi takes a claim of 24Gi. It adds none to a Block claim, or under `spec.pvc`. It records the size in the claim's annotation `settle.infra/grown-for`, so that the next run need not read the overhead.",
		"A collected DataVolume leaves a claim that is marked `cdi.kubevirt.io/storage.populatedFor`. That claim is not filled again. Labels, annotations and size go to it, and the source is compared only if the claim still shows it. `state: absent` leaves any other claim of that name alone, and warns.",
		"With the annotation `cdi.kubevirt.io/allowClaimAdoption: \"true\"`, CDI takes an existing claim as it is, and ignores the source. CDI reads it only on the DataVolume, so the module copies it there if only the claim has it. A Pending claim whose class waits for a consumer ends as `awaiting_consumer`. Deleting the DataVolume deletes the claim that it adopted.",
		"A pod that has ended still needs the disk if it had a node, since Kubernetes keeps the claim until that pod is deleted. Examples are the launcher of a VM that has powered off, and CDI's `size-detection-*` pod. The pod that fills the disk does not count. A VirtualMachine that controls the disk does. After `force`, the claim stays until its pods are gone.",
		"# Clones\nOn a class that waits for a consumer, CDI looks at a clone's source only when a VM starts. So the module reads the source before it makes a clone, and again before it reports `awaiting_consumer`. It follows a DataSource to its claim or snapshot, and compares the sizes with each class's overhead. It fails at once if the source of a clone that awaits its consumer is gone or being deleted.",
		"If a DataVolume is filling the source, or the source is a snapshot that is not ready, the module makes the clone and waits until the deadline. If `kubevirt_pvc` is filling the source, CDI would copy it empty, so the module writes nothing until it is filled, and without `wait` it refuses. For a clone that is stuck in the phase `Snapshot`, `msg` and `diagnosis.snapshot_error` quote the error of CDI's temporary VolumeSnapshot.",
		"# The wait\nA missing class, access mode, DataSource or source, and a snapshot that has an error or does not fit, end the wait after 10 seconds. That leaves time for another task to make them. So does one lasting error from CDI's clone populator. CDI's webhook refuses a clone whose DataSource or source namespace is missing, so a task that waits sends it again for those 10 seconds, and then fails with nothing written. With a shorter `wait_timeout`, the same causes come at the deadline.",
		"A checkpoint cannot be changed or removed. CDI reads `final_checkpoint` only as it starts a checkpoint, so without a new one the option is written with a warning before CDI has started the last, and refused afterwards.",
		"A task with no source waits by itself for a disk in a VM's `dataVolumeTemplates` only if the user may list VMs. Once a disk that someone else makes exists, the module treats it as any other.",
		"# Check mode\nIn check mode, the dry run lets CDI's webhook refuse such things as a bad checksum, or a clone from a namespace in which the user has no right. Check mode predicts a change, and warns that it could not validate it, where an earlier task may make what is missing: CDI, the namespace, a clone's source, or the source's namespace or DataSource. It does the same for an empty DataSource, for a source that `kubevirt_pvc` has yet to fill, and for a missing disk if the task has `wait_for_creation` or no source.",
		"# The diagnosis\nIn `diagnosis`, `phase`, `conditions`, `progress` and `restarts` are the DataVolume's, `claim_phase` is the claim's, and `events` are those of both.",
	}, diskjob.Notes, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: "cdi_missing", Meaning: "The cluster has no DataVolumes. Install CDI, or make a plain claim with `kubevirt_pvc`."},
		{Name: "namespace_missing", Meaning: "The namespace does not exist. Make it first."},
		{Name: "quota_exceeded", Meaning: "The write would exceed a quota of the namespace. Ask for less, or raise the quota."},
		{Name: "spec_incomplete", Meaning: "The disk does not exist, and the task does not say enough to make it. Add what `msg` names, such as a source or a size."},
		{Name: "spec_immutable", Meaning: "The task differs from the disk in something that cannot change, so nothing was written. Correct the task, or delete the disk first."},
		{Name: "spec_refused", Meaning: "The API server or CDI's webhook refused the DataVolume. `msg` quotes its reason."},
		{Name: "resize_impossible", Meaning: "The disk cannot take this size: it would shrink, its claim is not bound, or its class does not let volumes grow. `msg` says which."},
		{Name: "claim_mismatch", Meaning: "The claim to adopt is smaller than `size`, or has another class, volume mode or access modes than the task gives. For a larger disk, adopt it at its own size and grow it in the next task."},
		{Name: "datavolume_missing", Meaning: "The task waited for someone else to make the disk, and nobody had by the deadline. Check its name, and whatever should make it."},
	}, datavolume.Causes, diskjob.Causes, kube.WatchCauses),
	Examples: `
- name: Import a golden image, whether or not the class waits for a consumer
  settle.infra.kubevirt_datavolume:
    name: golden
    namespace: images
    size: 20Gi
    source:
      http:
        url: https://images.example.com/disk.qcow2
    immediate_binding: true
    wait_timeout: 1800

- name: Clone it into another namespace, at the size of the source
  settle.infra.kubevirt_datavolume:
    name: web-root
    namespace: vms
    source:
      pvc: {namespace: images, name: golden}

- name: Make a disk from a DataSource
  settle.infra.kubevirt_datavolume:
    name: db-root
    namespace: vms
    size: 40Gi
    source_ref: {namespace: images, name: fedora}

- name: Begin a warm migration from VMware
  settle.infra.kubevirt_datavolume:
    name: legacy-root
    namespace: vms
    size: 60Gi
    source:
      vddk:
        url: https://vcenter.example.com
        uuid: "{{ vm_uuid }}"
        backingFile: "[datastore1] legacy/legacy.vmdk"
        thumbprint: "{{ vcenter_thumbprint }}"
        secretRef: vcenter-login
    checkpoints:
      - current: snapshot-1
    wait_timeout: 7200

- name: Copy the last changes, once the VM is off
  settle.infra.kubevirt_datavolume:
    name: legacy-root
    namespace: vms
    checkpoints:
      - {previous: snapshot-1, current: snapshot-2}
    final_checkpoint: true

- name: Wait for a disk that someone else makes
  settle.infra.kubevirt_datavolume:
    name: app-root
    namespace: vms
    wait_for_creation: true

- name: Grow a disk
  settle.infra.kubevirt_datavolume:
    name: web-root
    namespace: vms
    size: 50Gi

- name: Delete a disk that nothing uses
  settle.infra.kubevirt_datavolume:
    name: web-root
    namespace: vms
    state: absent`,
}
