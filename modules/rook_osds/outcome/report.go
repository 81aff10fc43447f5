package outcome

import (
	"fmt"
	"slices"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/provision"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ceph"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

// Result is what rook_osds returns.
type Result struct {
	Created      []int               `json:"created" doc:"Ids of the OSDs whose Deployment appeared during this run."`
	Updated      []int               `json:"updated" doc:"Ids of those whose pod template changed during this run, which restarts them. In check mode, those under will_restart."`
	WillRestart  []int               `json:"will_restart" doc:"Ids of those that the operator has to restart for this task's change, as foreseen before the write. It may restart others for reasons of its own."`
	Unchanged    []int               `json:"unchanged" doc:"Ids of the others, unless they are under skipped_osds or failures."`
	Skipped      []rook.Skip         `json:"skipped_osds" doc:"OSDs that the operator leaves alone. The reason is fenced, scaled_down, awaiting_disk for one that Rook has destroyed for a replacement, node_not_in_spec, node_unavailable for one that is down on a node that the operator passes over, or not_updated for one that kept an older image, as on a cordoned node."`
	OSDCount     int                 `json:"osd_count" doc:"How many OSDs have a Deployment, without those that are destroyed and await a disk."`
	Provisioning []provision.Report  `json:"provisioning" doc:"The last report of each prepare job that was seen during this run."`
	Failures     []provision.Failure `json:"failures" doc:"What the operator or a prepare job could not do."`
	Pending      []awaited           `json:"pending" doc:"What was still awaited at the end."`
	StaleMaps    []string            `json:"stale_status_maps" doc:"Status ConfigMaps that an earlier pass left behind. They are never awaited or deleted; the operator sweeps them after a pass without errors."`
	Reconcile    rook.Reconcile      `json:"reconcile" doc:"How far the operator has come with the spec."`
	rook.HealthReport
}

// awaited is one thing that has not happened yet.
type awaited struct {
	Target  string `json:"target" doc:"A node, a claim, a device set, a pod, an OSD such as osd.3, or the CephCluster."`
	Cause   string `json:"cause" doc:"A stable snake_case word."`
	Message string `json:"message" masked:"true" doc:"The same for a reader."`
	// pools are those for whose sake Ceph refuses to stop an OSD.
	pools []string
}

// Report fills in what is known so far, on failure too.
func (f *Follower) Report(result *Result) {
	result.Reconcile, result.OSDCount, result.WillRestart = f.reconcile(), f.osdCount(), f.Restarts
	if result.CephVia == "" {
		result.HealthReport = rook.Recorded(f.Cluster)
	}
	result.Failures, result.Pending = f.failures(), f.stuck
	if f.stuck == nil && f.templates != nil {
		result.Pending = f.outstanding()
	}
	f.groupOSDs(result)
	result.Provisioning = lists.Map(f.maps.Current(), func(m provision.StatusMap) provision.Report { return m.Report })
	leftOver := f.maps.Where(func(m provision.StatusMap) bool { return m.Stale || !m.Gone && result.Reconcile.State == rook.Ready })
	result.StaleMaps = lists.Map(leftOver, func(m provision.StatusMap) string { return m.Name })
}

// awaitingDisk lists the OSDs that Rook has destroyed for a replacement.
func (f *Follower) awaitingDisk() []int {
	return rook.IDs(lists.Keep(f.Have.OSDs, func(osd rook.OSD) bool { return osd.AwaitsDisk }))
}

func (f *Follower) osdCount() int { return len(f.Have.OSDs) - len(f.awaitingDisk()) }

func (f *Follower) failures() []provision.Failure {
	var failures []provision.Failure
	switch reconcile := f.reconcile(); {
	case reconcile.State == rook.Ready:
		return nil
	case reconcile.State == rook.Failed:
		failures = provision.ParseFailures(f.Cluster.Name(), reconcile.Message)
	case f.failure != "":
		failures = provision.ParseFailures(f.Cluster.Name(), f.failure)
	}
	return provision.WithReports(failures, f.maps.Current())
}

// atOSDs reports whether the operator is at the OSDs, or gave up there.
func (f *Follower) atOSDs() bool {
	reconcile := f.reconcile()
	return reconcile.State == rook.Progressing && pass.AtOSDs(f.Cluster) || reconcile.State == rook.Failed && provision.Stalled(reconcile.Message)
}

func (f *Follower) outstanding() []awaited {
	pending := lacking(f.Have, storagespec.Of(f.Cluster))
	if f.reconcile().State != rook.Progressing && !f.atOSDs() {
		return pending
	}
	for _, m := range f.maps.Open() {
		if !m.Finished() {
			message := fmt.Sprintf("the prepare job for %s has not reported (it is %s)", m.Target, m.Status)
			pending = append(pending, awaited{Target: m.Target, Cause: causeNoReport, Message: message})
		}
	}
	return pending
}

// lacking lists what the spec asks for and is not there yet.
func lacking(have inventory.Inventory, spec storagespec.Spec) (pending []awaited) {
	sets := spec.Names(storagespec.SetsKey)
	for _, claim := range rook.ClaimsWithoutOSD(have.Claims, have.OSDs) {
		if !slices.Contains(sets, claim.Set) {
			continue
		}
		entry := awaited{Target: claim.Name, Cause: causeNoOSD, Message: fmt.Sprintf("claim %s of device set %s has no OSD", claim.Name, claim.Set)}
		if claim.Phase != "Bound" {
			entry.Cause, entry.Message = causeClaimPending, fmt.Sprintf("claim %s is %s", claim.Name, claim.Phase)
		}
		pending = append(pending, entry)
	}
	for _, set := range spec.Items(storagespec.SetsKey) {
		name, count := set.Text("name"), int(set.Get("count").Int())
		if slots := have.Slots(name); slots < count {
			pending = append(pending, awaited{Target: name, Cause: causeNoOSD, Message: fmt.Sprintf("device set %s has claims for %d of its %d OSDs", name, slots, count)})
		}
	}
	covered := have.Coverage(spec)
	for _, osd := range have.OSDs {
		if name := ceph.Name(osd.ID); !osd.RolledOut && osd.SetAside() == "" && covered(osd) && !have.DownWithItsNode(osd) {
			pending = append(pending, awaited{Target: name, Cause: causeNotReady, Message: name + " has not rolled out"})
		}
	}
	return pending
}

func (f *Follower) groupOSDs(result *Result) {
	covered, image := f.Have.Coverage(storagespec.Of(f.Cluster)), f.Cluster.Text("spec.cephVersion.image")
	var older []int
	for _, osd := range f.Have.OSDs {
		skip := func(reason string) { result.Skipped = append(result.Skipped, rook.Skip{ID: osd.ID, Reason: reason}) }
		switch template, old := f.templates[osd.UID]; {
		case slices.ContainsFunc(result.Failures, func(failure provision.Failure) bool { return failure.Target == ceph.Name(osd.ID) }):
		case !old:
			result.Created = append(result.Created, osd.ID)
		case template != osd.Template, f.run.CheckMode && slices.Contains(f.Restarts, osd.ID):
			result.Updated = append(result.Updated, osd.ID)
		case osd.SetAside() != "":
			skip(osd.SetAside())
		case !covered(osd):
			skip("node_not_in_spec")
		case f.Have.DownWithItsNode(osd):
			skip("node_unavailable")
		case image != "" && osd.Image != image && result.Reconcile.State == rook.Ready:
			skip("not_updated")
			older = append(older, osd.ID)
		default:
			result.Unchanged = append(result.Unchanged, osd.ID)
		}
	}
	if f.run.CheckMode && len(f.Restarts) > 0 {
		f.run.Warn("For this change the operator would restart %s.", ceph.Listed(f.Restarts))
	}
	if len(older) > 0 {
		f.run.Warn("The operator finished and left %s on another image than %s. It skips nodes that are cordoned or fail the placement.",
			ceph.Listed(older), image)
	}
}

// warnOfUncheckedNodes says what little is known of the spec's nodes when the user may not list nodes.
func (f *Follower) warnOfUncheckedNodes() {
	if f.Have.Nodes != nil {
		return
	}
	unchecked := slices.DeleteFunc(storagespec.Of(f.Cluster).ListedNodes(), func(name string) bool { return f.visited(name) || slices.Contains(f.AddedNodes, name) })
	if !f.waits() {
		unchecked = append(unchecked, f.AddedNodes...)
	}
	if len(unchecked) > 0 {
		f.run.Warn("No OSD is on node %s. Without the right to list nodes, it is not known whether the operator can use it.", phrase.List(unchecked))
	}
}
