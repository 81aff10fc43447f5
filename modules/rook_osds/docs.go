package rookosds

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

var docs = ansible.Docs{
	Name: "rook_osds", Group: "k8s",
	Summary: "Grow the storage of a Rook Ceph cluster, and wait for the operator's true outcome",
	Description: []string{
		"Merges device sets, nodes and device filters into `spec.storage` of a CephCluster by name, checks the result, and writes it with at most one patch. " +
			"The operator does the rest. With no storage option it only waits, as after a Helm upgrade.",
		"The wait ends well when the operator has finished the spec's generation, every index of every device set has an OSD, the OSD Deployments have rolled out, and no migration is pending. " +
			"When a node or an OSD fails, it lets the pass finish and reports each one.",
		"A failure that was there before the run does not end the wait: the operator gets its next retry, and the failure is shown at the time-out.",
	},
	Privileges: ansible.Rights{
		"In the cluster's namespace: `list` and `watch` on cephclusters, deployments, configmaps and persistentvolumeclaims, and `list` on pods. " +
			"To change the spec, `get` and `patch` on cephclusters.",
		"Optional: `list` on events, to follow the operator's passes and to say why a claim is Pending. Without it, the module takes the first failure after a change of spec for the cancelled pass's, and waits for the operator's retry. A lost status write then ends in `operator_busy`, and a pass that fails before its first in `not_observed`.",
		"Optional: `list` on nodes, in the whole cluster, to check nodes and placements before the write. Without it, an unusable new node, or one whose label conflicts with its class, ends in `node_skipped` after the write. The module then knows a node's two names only from its OSD and prepare pods, warns of an older node that has no OSD, and waits for the OSDs of a drained node. It refuses to change the placement of a set that has OSDs, unless the task has `allow_unchecked_nodes`.",
		"Optional: `get` on pods/log, to quote why a disk gave no OSD. Without it, the message names the prepare pod whose log says so.",
		rook.ExecPrivileges + " Without them `health` is the operator's last sight, and a time-out cannot name an ok-to-stop refusal.",
	},
	Notes: slices.Concat([]string{
		"# The patch\n`changed` is about this task's own patch. A task that only waits is never changed, whatever is under `created`. `created`, `updated` and `provisioning` cover this run only, so a rerun lists under `unchanged` what an interrupted run made.",
		"The module compares values by meaning, so `1024Gi` equals `1Ti`, and guards its patch by the resourceVersion. A node that it finds under its other name keeps the name that it has. It never removes an OSD. It refuses a smaller volume, a change after which OSDs would not start, and dropping a set or a node that has OSDs, also by turning `use_all_nodes` off.",
		"# What it refuses\nIt refuses a set with no template, or with several and none named `data`. It refuses a template with a duplicate or unknown name, or with no size or `accessModes`. It refuses a duplicate or invalid name of a set or a node, a node under both of its names, and a set whose claims would get invalid names. It refuses a filter that is no regular expression, and `nodes` under `useAllNodes`. In `resources` it refuses a value that is no quantity, and a limit below its request, even if the node inherits one of the two from `spec.resources.osd`. If the spec already has one of those faults, or a faulty selection of disks, the module refuses to write. With nothing to write it only warns, and the operator's own error ends the wait.",
		"The operator skips an unusable node without an error. So the module refuses a new node that does not exist, is cordoned or not ready, or has a taint or labels that `spec.placement` does not allow. Such a node that is already in the spec only gets a warning, since it may be under maintenance.",
		"From 1.19.7, Rook fails on a node that has the label `osd.rook.io/device-class` and also a `deviceClass` in its `config` or in `storage.config`. The module refuses to make such a pair, and warns of one that exists. In place of a set's `config`, use the annotations `crushDeviceClass`, `crushInitialWeight` and `crushPrimaryAffinity` of its templates.",
		"The module refuses to empty a selection of disks, or to add a node with an empty or null one, if `useAllDevices` would take over. To confirm that, give `useAllDevices` on that node as true or false, or `use_all_devices` if the empty filter is the cluster's. If another filter or list would take over, give that one too.",
		"It refuses a selection that an earlier one overrides, which for the cluster's means on every listed node. It also refuses one that turns a filter off. In both cases, give the other selection as `[]` or `\"\"`. If the spec has both already, the task only warns. A node may override the cluster's filter, and anything may narrow `useAllDevices`.",
		"A change of a set's `placement` is refused if it leaves an OSD no node. Rook joins it with `spec.placement.all` unless `onlyApplyOSDPlacement` is set, and keeps a portable OSD in the zone or rack where it was made. A request in `resources` that fits no node leaves the OSDs down.",
		"# Which changes restart OSDs\nBesides the options that say so, the annotation `crushInitialWeight` restarts existing OSDs. So do a node's `osdsPerDevice`, `databaseSizeMB`, `walSizeMB` and `initialWeight`, which do not lay the disks out anew. Under `allowDeviceClassUpdate` so does a new device class. A device's own class counts if the OSD's `ROOK_BLOCK_PATH` is that device, unless its `rook-version` label is before 1.19.6. On Rook 1.18.11, any pass also restarts the OSDs that the pass before it made.",
		"A larger volume grows the claims if their class allows it. `count`, the choice of devices, `preparePlacement` and `storageClassName` do not affect existing OSDs, and the task warns of a lower count and of another class. The module cannot tell which setting a disk was made with. So edit the CephCluster yourself to undo a refused kind of change that another tool made, or to use Rook's migration, which destroys and remakes each OSD.",
		"# Fields that another tool owns\nWithout `allow_owned_fields`, the module refuses to write a field that belongs to a tool that deploys the CephCluster. It knows the tool by its labels and annotations, which are its marks, or by its field managers. Flux's marks are `kustomize.toolkit.fluxcd.io/name` and `helm.toolkit.fluxcd.io/name`, and its managers `kustomize-controller` and `helm-controller`. Argo CD's are `argocd.argoproj.io/tracking-id` and `argocd.argoproj.io/instance`, and `argocd*`. Helm's are `meta.helm.sh/release-name` and `app.kubernetes.io/managed-by: Helm`, and `helm*`. Another operator's mark is an owner reference with `controller: true`.",
		"Such a tool owns `useAllNodes` and every other field of `spec.storage` that is set, whatever `managedFields` says, since whoever changes a field becomes its only manager. A list is one field, so the owner of one device set owns them all. Any other manager, except `kubectl`, owns the fields that it applies server-side. A task may add a field that is not set. It lists that field in the annotation `settle.infra/storage-fields`, with commas, and later tasks may change it until the tool sets it too. You may list a field there that you added in another way.",
		"# The wait\nA pass is one run of the operator over the CephCluster. The operator has finished when `status.observedGeneration` has reached the generation and there is no `Progressing` condition. The module ignores `Ready`, which stays true through later failures, and `phase`, which Rook resets every minute up to 1.18.4. Each pass of a migration remakes one OSD and then writes Ready, so the wait goes on. A task that does not wait warns of a pending migration.",
		"The wait passes over an OSD that is fenced or scaled down, or whose node is outside the spec or passed over by the operator, also under `useAllNodes`. A claim that Rook detached when it removed an OSD does not count as an index. For `expect_osds`, an OSD in maintenance counts once, and one that awaits a disk does not count. Each node that the task added must get an OSD. The task warns of an older node that has none, and of any node with fewer OSDs than `devices`.",
		"A change of spec cancels the running pass, which goes on beside the next one for a while. The module waits past its failure, which the event `ReconcileSucceeded` follows where `ReconcileFailed` follows a true one. From Rook 1.19.2 a failure of over 1,024 characters has no event, and then the operator's retry decides. The module believes Ready only once the new pass has been at the OSDs. If it did not see that whole pass, it waits until the cluster has been Ready for 30 seconds. A task that starts during a false Ready cannot tell it from a true one.",
		"After it rotates cephx keys, the operator ends a pass with a failure that `requires the current cluster reconcile to restart`, or is `triggering a new reconcile to restart` the monitors. The module waits past those. If a pass fails before its first status write, the task fails with the text of the `ReconcileFailed` event.",
		"The operator drops a status write that meets a conflict, so `Progressing` can stay for good. The task then succeeds with a warning if `ReconcileSucceeded` followed that status at least 5 seconds ago, no status ConfigMap is left, and every OSD has rolled out and is counted in `status.storage`. Kubernetes keeps events for an hour by default, and after that the cause is `operator_busy`.",
		"From 1.18.5, Rook aborts a pass that stalls for 20 minutes. The operator only logs Ceph's refusals to stop an OSD, so after a stall or at the time-out the module asks Ceph the same question, for up to six OSDs.",
		"# Check mode\nIn check mode, an earlier task may make the CephCluster or a new node. If one is missing, the module predicts its change, and warns that it could not validate it.",
		rook.CephNote,
	}, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: "field_owned", Meaning: "Helm, Argo CD, Flux or another manager owns a field that the task would write, so nothing was written. `diagnosis.owners` names the owner of each. Make the change in that tool, or give `allow_owned_fields: true`."},
		{Name: "spec_overwritten", Meaning: "Someone undid this task's change during the wait, as a GitOps tool does. Make the change in that tool."},
		{Name: "not_observed", Meaning: "The operator had not taken up the spec by the time-out. Check that it runs. For a fenced CephCluster this comes within seconds: Rook ignores `ceph.rook.io/do-not-reconcile` there before 1.18.9, so the operator gets 5 seconds to begin."},
		{Name: "reconcile_failed", Meaning: "The operator's pass ended with the errors in `failures`. It retries by itself, so mend them and run the task again."},
		{Name: "node_skipped", Meaning: "The pass ended, and the operator passed over a node that the task added. Check that the node exists, is ready and fits `spec.placement`."},
		{Name: "node_without_osd", Meaning: "The pass ended, and the prepare job of a node that the task added made no OSD. `msg` has the job's reasons."},
		{Name: "no_osds", Meaning: "The pass ended with no OSDs at all. `msg` names the nodes where no device matched. If you want none, give `expect_osds: 0`."},
		{Name: "too_few_osds", Meaning: "The pass ended with fewer OSDs than `expect_osds`. `msg` names the nodes where no device matched."},
		{Name: "index_without_osd", Meaning: "At the end of the pass or the time-out, a claim of a device set has given no OSD, or is missing. Read the log of its prepare job."},
		{Name: "osd_not_ready", Meaning: "At the time-out or after a stall, an OSD's Deployment has not rolled out. `msg` has its pod's reason. This is also the cause if Ceph refuses updates because of that OSD."},
		{Name: "claim_pending", Meaning: "At the time-out or after a stall, a claim of a device set is still Pending. `msg` has its last event."},
		{Name: "pod_pending", Meaning: "At the time-out or after a stall, the pod of an OSD or a prepare job is still Pending. `msg` has the scheduler's reason."},
		{Name: "prepare_not_reported", Meaning: "At the time-out or after a stall, a prepare job has reported no outcome. Read the log of its pod."},
		{Name: "migration_pending", Meaning: "At the time-out, OSDs are left to migrate, and the operator's next pass has not begun. Run the task again to go on waiting."},
	}, rook.RefusalCauses, rook.WriteCauses, kube.WatchCauses),
	Examples: `
- name: Add a device set, and leave the others as they are
  settle.infra.rook_osds:
    device_sets:
      - name: fast
        count: 3
        portable: true
        volumeClaimTemplates:
          - metadata: {name: data}
            spec:
              storageClassName: gp3
              accessModes: [ReadWriteOnce]
              volumeMode: Block
              resources: {requests: {storage: 500Gi}}

- name: Grow that set
  settle.infra.rook_osds:
    device_sets: [{name: fast, count: 6}]

- name: Wait for what Helm has just changed
  settle.infra.rook_osds:
    expect_osds: 12
`,
}
