package diskjob

import "settle/pkg/ansible"

// Notes go on the pages of the modules for claims and DataVolumes.
var Notes = []string{
	"# Who needs a disk\nA VirtualMachine in the namespace needs a disk, even while it is stopped, if it names the disk as a `dataVolume`, `persistentVolumeClaim`, `ephemeral`, `memoryDump` or utility volume. It also needs a disk that is in its `dataVolumeTemplates`, in a pending hot plug or memory dump, or at either end of an unfinished volume migration. The same goes for the claim with its TPM and EFI state, and for the source of a template whose claim does not exist yet.",
	"A VirtualMachineInstance that has no VM needs its volumes until it has ended. A DataVolume needs its source until it has succeeded, also through a DataSource. A claim in the namespace needs the source of its clone until CDI or its CSI driver has filled it. Nothing that is being deleted needs a disk.",
	"To find clones, `state: absent` lists the DataVolumes of the whole cluster. If the user may not, it tries each namespace, or only the disk's own if the user may not list namespaces. It misses the clones and instances that the user may not list. It does not look at VM pools, at templates in other namespaces, or at a DataSource that no clone uses.",
	"# A disk's source URL\nAn `http` source takes a URL that starts with `http://` or `https://`. An `s3` source also takes `s3://`, and a `gcs` source `gs://`. A `registry` source takes `docker://` or `oci-archive://`. `content_type: archive` needs a Filesystem volume, does not go with `registry` or `blank`, and goes with a clone only if its source has it. The module refuses anything else before it writes.",
	"Once a disk is filled, a renewed signed URL is no change. The module ignores the signature parameters of S3, CloudFront, GCS and Azure, and compares the rest of the query, which can name the image. For a disk that is not filled it refuses the new URL, since CDI would keep using the old one.",
	"The password and the query's values of a source's URL, extra headers and CDI's clone tokens are masked in all output. Anyone who may read the claim or the DataVolume can still read them there, so keep credentials in a Secret.",
	"# When a disk is not filled\nCDI's worker is the pod that fills the disk. `max_import_restarts` counts the restarts of the worker that exists, and any that happen during the wait. If the user may not list and watch pods, only the latter count, so an old crash loop may be reported only at the deadline. While CDI's API server does not answer, the module sends a write again for 15 seconds. It then fails, and names that server.",
	"After a failed wait, `diagnosis` has `phase`, `conditions`, `storage_class` and the last 10 `events`. Where they apply, it also has `pods`, `helper_claims` (CDI's scratch and staging claims), `finalizers`, `quotas`, `worker_message`, `snapshot_error` and `missing_permissions`. A refusal before any write has only `cause`.",
}

// Causes are those that a claim and a DataVolume share.
var Causes = []ansible.Cause{
	{Name: "watch_refused", Meaning: "The API server refused the watch, which ends the wait at once. Check that the user may `list` and `watch` the object."},
	{Name: "permission_missing", Meaning: "The user may not list the pods or VMs that could need a disk, so it was not deleted. Or a claim is still Pending, and the user may read neither its class nor its events to learn why. Grant what `msg` names."},
	{Name: "disk_in_use", Meaning: "The disk was not deleted, because a pod, a VM or an unfinished clone needs it, or its owner would make it again. Delete what `msg` names first, or give `delete_in_use: true`."},
	{Name: "pods_block_delete", Meaning: "The claim is being deleted, and pods still hold it at the deadline. It goes when you delete them."},
	{Name: "finalizer_blocks_delete", Meaning: "A finalizer still holds the deleted object at the deadline. Check the controller that owns the finalizer."},
	{Name: "claim_lost", Meaning: "The claim is Lost, because its volume is gone or bound to another claim. This ends the wait at once. Restore the volume, or delete the disk and make it again."},
	{Name: "class_missing", Meaning: "The StorageClass does not exist, or a DataVolume names none and the cluster has no default. Correct `storage_class_name`, or make the class."},
	{Name: "provisioner_silent", Meaning: "The class's provisioner has made no volume by the deadline, and has reported nothing. Check that it is installed and running."},
	{Name: "provisioning_failed", Meaning: "The provisioner could not make a volume by the deadline. `msg` quotes its error."},
	{Name: "no_volume_fits", Meaning: "The claim has no class, or one that makes no volumes, and no free volume fits it. Make a volume, or give another `storage_class_name`."},
	{Name: "volume_missing", Meaning: "The volume that the claim names does not exist. Correct the name, or make the volume."},
	{Name: "volume_mismatch", Meaning: "The volume that the claim names does not fit it. `msg` says what differs."},
	{Name: "volume_taken", Meaning: "The volume that the claim names is bound to another claim. Name a free one."},
	{Name: "volume_unavailable", Meaning: "The claim is not bound to the volume that it names, and nothing says why. Check that the volume exists and is free."},
	{Name: "pod_unschedulable", Meaning: "No node takes CDI's worker, or the pod that the claim waits for. `msg` has the scheduler's reason, if it gave one."},
	{Name: "pending", Meaning: "The claim is still Pending at the deadline, and nothing says why. Check that kube-controller-manager runs."},
	{Name: "cdi_silent", Meaning: "CDI has not started on the disk by the deadline. Check that it is installed and running."},
	{Name: "cdi_blocked", Meaning: "Something still keeps CDI from starting at the deadline, and `msg` names it. A quota or a policy refuses the worker or a claim, a pod uses the claim or the clone's source, the scratch claim `NAME-scratch` cannot bind, or `certConfigMap` or `secretRef` names nothing. CDI goes on once you remove the obstacle."},
	{Name: "image_pull_failed", Meaning: "CDI's worker cannot pull an image, such as CDI's own. Check the image's name, and that the node can reach its registry."},
	{Name: "import_failed", Meaning: "The import failed for good, as on a checksum mismatch, or its worker is down after `max_import_restarts` restarts, as on a 404, a missing registry image or too little memory. This ends the wait at once, with the worker's own words. Repair the cause, delete the worker pod, and run the task again."},
	{Name: "upload_failed", Meaning: "The upload failed, or its worker is down after `max_import_restarts` restarts. Go on as for `import_failed`."},
	{Name: "clone_failed", Meaning: "The clone failed or keeps meeting one error, or its worker is down after `max_import_restarts` restarts. Go on as for `import_failed`."},
	{Name: "import_unfinished", Meaning: "The import is still running at the deadline, or is paused at a checkpoint. CDI goes on, so run the task again or raise `wait_timeout`."},
	{Name: "upload_unfinished", Meaning: "At the deadline CDI is not yet ready for the upload, or is still working on it. Run the task again."},
	{Name: "clone_unfinished", Meaning: "The clone is still running at the deadline, and `msg` says how far CDI has come. CDI goes on, so run the task again or raise `wait_timeout`."},
	{Name: "clone_impossible", Meaning: "CDI cannot clone this source into this disk, as when the source is larger or has another content type. `msg` says what to change."},
	{Name: "clone_source_missing", Meaning: "The clone's source does not exist, or is being deleted. Correct its name, or make it first."},
	{Name: "clone_source_unfilled", Meaning: "The clone's source has no data yet. If it awaits a consumer, give `immediate_binding: true` in the source's own task, since a clone is no consumer."},
	{Name: "clone_source_failed", Meaning: "The clone's source can no longer be filled, which ends the wait at once. Repair the source first."},
	{Name: "resizer_silent", Meaning: "Nothing has started to grow the volume by the deadline. Check that the CSI driver's resizer runs."},
	{Name: "resize_unfinished", Meaning: "The volume is still growing at the deadline. Run the task again."},
	{Name: "resize_failed", Meaning: "The driver could not grow the volume, and `msg` quotes it. This ends the wait at once if the driver has given up."},
}
