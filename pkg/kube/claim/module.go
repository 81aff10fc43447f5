// Package claim is kubevirt_pvc: it manages one PersistentVolumeClaim, and waits until it is usable or gone.
package claim

import (
	"settle/pkg/ansible"
	"settle/pkg/internal/jsontree"
	"settle/pkg/kube/internal/readiness"
)

// Outcome is why a wait ended well.
type Outcome string

const (
	awaitingConsumer Outcome = readiness.AwaitingConsumer
	deleted          Outcome = "deleted"
	notWaited        Outcome = "not_waited"
)

// Result has community.kubevirt's keys, and outcome.
type Result struct {
	Outcome  Outcome        `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: bound, awaiting_consumer, populated, upload_ready, resized, awaiting_pod_restart, deleted or not_waited."`
	Method   string         `json:"method,omitempty" returned:"once the claim has been read" doc:"The write that the task makes when one is needed: create, patch, replace or delete."`
	Result   map[string]any `json:"result" masked:"true" doc:"The claim as last seen, or in check mode as it would be, with secrets masked. Empty if there was none."`
	Diff     Change         `json:"diff" masked:"true" doc:"What was changed or would be, under before and after. Empty when nothing differs."`
	Duration int            `json:"duration" doc:"Whole seconds spent waiting."`
}

// Change holds the parts of the claim that differ, under Before and After.
type Change jsontree.Change

// Module is kubevirt_pvc.
var Module = ansible.Define(ansible.Docs{
	Name:    "kubevirt_pvc",
	Group:   "k8s",
	Summary: "Manage a PersistentVolumeClaim, and wait until it is usable",
	Description: []string{
		"Creates, changes or deletes one claim, and can have KubeVirt's Containerized Data Importer (CDI) fill it. It is a drop-in for `community.kubevirt.kubevirt_pvc`.",
		"It compares by meaning, writes only on a difference, and keeps other people's fields. A change that Kubernetes cannot make is refused before any write.",
		"A claim whose class waits for a first consumer returns at once, unless something is about to bind it. A failed wait names its cause.",
	},
	Privileges: []string{
		"`get`, `list` and `watch` on `persistentvolumeclaims`, and `create`, `patch`, `update` (for `force`) or `delete` as the task needs.",
		"To recognise a class that waits for a consumer, `get` on `storageclasses`, or `list` and `watch` on `events`.",
		"For a clone, `get`, `list` and `watch` on its source, and `list` and `watch` on `events`. To see at once that a crash loop still goes on, `list` and `watch` on `pods`.",
		"For a fuller diagnosis, `get` on `storageclasses`, `list` on `events`, `pods` and `resourcequotas`, and `get` and `list` on `persistentvolumes`.",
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
    immediate_binding: true
    wait_timeout: 1800

- name: Grow a claim
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    size: 20Gi

- name: Delete a claim and wait until it is gone
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    state: absent`,
}, run)
