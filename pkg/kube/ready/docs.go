package ready

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
	"settle/pkg/lists"
)

// Notes go on the page of each module that embeds Options.
var Notes = []string{
	"# When an object is ready\nA Deployment, StatefulSet, DaemonSet or ReplicaSet is ready when its controller has seen the latest spec, and the wanted number of pods are up to date and ready. A StatefulSet with a `partition` needs only its share updated. A Pod is ready when its containers are and its readiness gates are open, or when it has succeeded. A Job is ready when it is complete, and a CustomResourceDefinition when it is established.",
	"A claim or a DataVolume is judged as by `kubevirt_pvc` and `kubevirt_datavolume`, so one that waits for a consumer is done. A CephCluster is ready when Rook's operator has finished with its spec, and a ClusterOperator when it is Available and neither Progressing nor Degraded. A Service is ready at once; to wait for a load balancer's address, give `wait_for` the path `status.loadBalancer.ingress`.",
	"Any other object is ready when its `status.observedGeneration` is current, its condition `Ready` is true and `Reconciling` is not, as far as it has them. A custom object that has none of them passes with a warning, as a new one does before its controller has seen it. To wait for that controller, give `wait_condition` or `wait_for`.",
	"Some objects are held back on purpose, and pass with a warning: a paused Deployment whose pods are available, a suspended Job, a DaemonSet with `OnDelete` whose pods are available, a StatefulSet with `OnDelete` whose pods exist, and any other object with `spec.suspend` or `spec.paused`. A KubeVirt VirtualMachine is waited for only with `running: true` or the `runStrategy` Always.",
	"# Waiting for a condition or a field\n`wait_condition` and `wait_for` replace the kind's own test. A status or a condition does not count while its `observedGeneration` is less than the object's generation. In `wait_for`, 3 equals \"3\" and true equals \"True\". A field that its parent leaves out equals 0, false and the empty text, since the server leaves those out. If a JSONPath finds several values, all must match. A Secret's value may be given in base64 or in clear, and is never shown. So `invocation` shows a `value` only for a path under `spec` or `status`.",
	"# How a wait ends\nA wait follows a watch, and goes on through an outage of the API server. If the user may not list and watch the object, it reads it each `wait_sleep` seconds. It ends at once when the object is deleted or replaced, a Job or a Pod has failed, an image's name is invalid, a Deployment passes its progress deadline, or the condition `Stalled` is true. A progress deadline from before the task's own change of spec does not count. One that had passed before the wait began ends it within a second if the pods crash, cannot pull their image or do not exist. Otherwise it gets up to 20 seconds, since an earlier task may have made what they lacked. Whatever may mend, such as a crash loop, is the cause at the deadline.",
	"After a failed wait, `diagnosis` has `cause`, the object's `kind`, `namespace` and `name`, its `conditions` and its last 10 `events`. Where they apply, it also has `finalizers`, `replica_sets`, and up to 5 `pods` that are not well, with each container's state and `last_words`. `missing_permissions` names the reads that were refused.",
}

// Privileges goes with the rights of each module that waits.
const Privileges = "A wait needs `get` on the object, and returns sooner with `list` and `watch`. To say why an object is not ready, it also lists and watches pods and replicasets, lists events, and gets `pods/log`, as far as the user may."

// WorkloadCauses are those of a wait for a kind that has replicas.
var WorkloadCauses = slices.Concat([]ansible.Cause{
	{Name: "not_ready", Meaning: "The object is not ready at the deadline, and nothing shows a fault. `msg` says how far it has come. Raise `wait_timeout`, or check its controller."},
	{Name: "stale_status", Meaning: "At the deadline, the status or the condition is still that of an earlier spec. Check that the object's controller runs."},
	{Name: causeDeleted, Meaning: "The object is being deleted, or was deleted during the wait."},
	{Name: causeReplaced, Meaning: "Someone deleted the object during the wait, and made another of its name."},
	{Name: "progress_deadline", Meaning: "The Deployment has passed its `progressDeadlineSeconds`, which ends the wait. `msg` has its pods' reason."},
	{Name: "paused", Meaning: "The Deployment is paused, and has no pods."},
	{Name: "stalled", Meaning: "The object's controller has given up, or the names of a CustomResourceDefinition are refused. This ends the wait at once."},
	{Name: "invalid_image", Meaning: "An image's name is not valid, which ends the wait at once."},
	{Name: "image_pull_failed", Meaning: "A pod cannot pull an image. Check its name, the pull secret, and that the node can reach the registry."},
	{Name: "crash_loop", Meaning: "A container keeps ending. `msg` has its exit code or OOMKilled, and its termination message or the end of its log."},
	{Name: "pod_failed", Meaning: "A pod has failed or was evicted. In a wait for that pod, this ends the wait at once."},
	{Name: "probe_failed", Meaning: "A container's readiness, liveness or startup probe fails. `msg` quotes it."},
	{Name: "readiness_gate", Meaning: "A pod's containers are ready, and one of its readiness gates is not open. Check the controller that sets that condition."},
	{Name: "config_missing", Meaning: "A pod needs a ConfigMap, a Secret or one of their keys, which does not exist."},
	{Name: "mount_failed", Meaning: "A pod's volume cannot be attached or mounted."},
	{Name: "container_not_started", Meaning: "The kubelet cannot make or start a container for another reason, such as a missing program or a failing `postStart` hook, which `msg` quotes."},
	{Name: "pod_unschedulable", Meaning: "No node takes a pod. `msg` has the scheduler's reason."},
	{Name: "service_account_missing", Meaning: "The pods cannot be made, because their ServiceAccount does not exist."},
	{Name: "quota_exceeded", Meaning: "A ResourceQuota refuses the pods. Ask for less, or raise the quota."},
	{Name: "pods_refused", Meaning: "Admission refuses the pods, as Pod Security or a webhook does. `msg` quotes it."},
}, kube.WatchCauses)

// Causes are those of any wait in this package.
var Causes = lists.LastOfEach(slices.Concat(diskCauses, WorkloadCauses, []ansible.Cause{
	{Name: "job_failed", Meaning: "The Job has failed, which ends the wait at once. `msg` has its reason, and its last pod's."},
	{Name: "finished", Meaning: "The Job or Pod has succeeded without meeting `wait_condition` or `wait_for`, and will not change again."},
	{Name: "condition_unmet", Meaning: "The object does not have `wait_condition` at the deadline. `msg` says what it has."},
	{Name: "field_unmet", Meaning: "A field of `wait_for` does not have its value at the deadline. `msg` says what it has, unless the object is a Secret."},
	{Name: "not_found", Meaning: "Nothing matches at the deadline, apart from objects that are being deleted."},
	{Name: "kind_missing", Meaning: "The cluster still lacks the kind at the deadline. Install its CustomResourceDefinition, or correct its name."},
	{Name: "namespace_not_empty", Meaning: "The deleted Namespace still holds objects at the deadline. `msg` names their kinds and finalizers."},
	{Name: "terminating", Meaning: "The deleted object still exists at the deadline, and has no finalizer. A pod is in its grace period, or its node is down."},
}), func(cause ansible.Cause) string { return cause.Name })

// diskCauses leaves out those of writing, deleting and cloning, which only the modules for disks do.
var diskCauses = lists.Keep(slices.Concat(diskjob.Causes, datavolume.Causes, []ansible.Cause{
	{Name: "claim_deleted", Meaning: "Someone deleted the claim during the wait."},
	{Name: "claim_replaced", Meaning: "Someone deleted the claim during the wait, and made another of its name."},
}), func(cause ansible.Cause) bool {
	return cause.Name != "disk_in_use" && cause.Name != "clone_source_failed"
})
