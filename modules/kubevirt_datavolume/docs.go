package kubevirtdatavolume

import "settle/pkg/ansible"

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
