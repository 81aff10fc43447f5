// Package pvc is kubevirt_pvc: it manages one PersistentVolumeClaim, and waits until it is usable or gone.
package pvc

import (
	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// Options are community.kubevirt.kubevirt_pvc's, and three more.
type Options struct {
	Name               string         `option:"name,required" doc:"The claim's name."`
	Namespace          string         `option:"namespace,required" doc:"The claim's namespace."`
	State              string         `option:"state" default:"present" choices:"present,absent" doc:"Whether the claim should exist. A claim that is being deleted is not present: it is waited out and made again."`
	Size               Size           `option:"size" aliases:"storage" doc:"The storage to request, such as 10Gi. Needed for a new claim. A bound claim can grow if its class allows it."`
	SizeMatch          string         `option:"size_match" default:"exact" choices:"exact,at_least" doc:"With at_least, a claim that asks for or holds size or more is left as it is, so the task that made it can run again after it has grown."`
	AccessModes        []string       `option:"access_modes" choices:"ReadWriteOnce,ReadOnlyMany,ReadWriteMany,ReadWriteOncePod" doc:"How the volume may be mounted. Needed for a new claim."`
	StorageClassName   *string        `option:"storage_class_name" doc:"The StorageClass. Left out, it is the cluster's default. An empty string asks for a volume with no class."`
	VolumeMode         string         `option:"volume_mode" doc:"Filesystem or Block. Left out, a new claim gets Filesystem."`
	VolumeName         string         `option:"volume_name" doc:"The PersistentVolume to bind to."`
	Selector           map[string]any `option:"selector" doc:"Limits the volumes to bind to, by matchLabels and matchExpressions."`
	Labels             map[string]any `option:"labels" doc:"Labels to set. A null value removes one. Others are kept."`
	Annotations        map[string]any `option:"annotations" doc:"Annotations to set. A null value removes one. Others are kept."`
	ResourceDefinition map[string]any `option:"resource_definition" aliases:"definition,inline" doc:"Any other part of the claim, as in its YAML. The options win where both say something."`
	CDISource          *CDISource     `option:"cdi_source" doc:"What the Containerized Data Importer fills a new claim with. Give one source. It is never added to or changed on an existing claim, since that can overwrite its data."`
	ImmediateBinding   *bool          `option:"immediate_binding" doc:"Have CDI fill the claim now, even if its class waits for a first consumer."`
	MaxImportRestarts  int64          `option:"max_import_restarts" default:"3" min:"0" doc:"The wait fails when CDI's worker is down and has been restarted this many times, and at least once. The restarts of a pod that was deleted before the task do not count."`
	Force              bool           `option:"force" default:"false" doc:"Replace an existing claim instead of patching it, which removes the labels and annotations that are not given. Controllers' annotations, finalizers, owners and the bound volume are kept, and the claim is never deleted."`
	MergeType          []string       `option:"merge_type" default:"strategic-merge,merge" choices:"json,merge,strategic-merge" doc:"The patch formats to try, in order, until the server supports one. All give the same claim."`
	Wait               bool           `option:"wait" default:"true" doc:"Wait until the claim is usable, or with state absent gone, even if nothing was written."`
	WaitTimeout        int64          `option:"wait_timeout" default:"300" min:"0" doc:"How many seconds to wait."`
	kube.Connection
}

// Result has the peer's keys, and outcome.
type Result struct {
	Outcome  Outcome        `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: bound, awaiting_consumer, populated, upload_ready, resized, awaiting_pod_restart, deleted or not_waited."`
	Method   string         `json:"method,omitempty" returned:"once the claim has been read" doc:"The write that the task makes when one is needed: create, patch, replace or delete."`
	Result   map[string]any `json:"result" masked:"true" doc:"The claim as last seen, or in check mode as it would be, with secrets masked. Empty if there was none."`
	Diff     change         `json:"diff" masked:"true" doc:"What was changed or would be, under before and after. Empty when nothing differs."`
	Duration int            `json:"duration" doc:"Whole seconds spent waiting."`
}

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
		"For a fuller diagnosis, `get` on `storageclasses`, `list` on `events` and `pods`, and `get` and `list` on `persistentvolumes`.",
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
