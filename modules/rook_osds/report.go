package rookosds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
	"settle/pkg/rook/provision"
)

func (j *job) report(result *result) {
	result.Reconcile, result.OSDCount, result.WillRestart = j.reconcile(), j.have.count(), j.restarts
	if result.CephVia == "" {
		result.HealthReport = rook.Recorded(j.cluster)
	}
	result.Failures, result.Pending = j.failures(), j.stuck
	if j.stuck == nil && j.templates != nil {
		result.Pending = j.outstanding()
	}
	j.groupOSDs(result)
	for _, m := range j.maps.Current() {
		result.Provisioning = append(result.Provisioning, m.Report)
	}
	for _, m := range j.maps.Where(func(m provision.StatusMap) bool { return m.Stale || !m.Gone && result.Reconcile.State == rook.Ready }) {
		result.StaleMaps = append(result.StaleMaps, m.Name)
	}
}

func (j *job) failures() []provision.Failure {
	var failures []provision.Failure
	switch reconcile := j.reconcile(); {
	case reconcile.State == rook.Ready:
		return nil
	case reconcile.State == rook.Failed:
		failures = provision.ParseFailures(j.cluster.Name(), reconcile.Message)
	case j.failure != "":
		failures = provision.ParseFailures(j.cluster.Name(), j.failure)
	}
	return provision.WithReports(failures, j.maps.Current())
}

// atOSDs reports whether the operator is at the OSDs, or gave up there.
func (j *job) atOSDs() bool {
	reconcile := j.reconcile()
	return reconcile.State == rook.Progressing && pass.AtOSDs(j.cluster) || reconcile.State == rook.Failed && provision.Stalled(reconcile.Message)
}

func (j *job) outstanding() []awaited {
	pending := j.have.outstanding(storage.Of(j.cluster))
	if j.reconcile().State != rook.Progressing && !j.atOSDs() {
		return pending
	}
	for _, m := range j.maps.Open() {
		if !m.Finished() {
			message := fmt.Sprintf("the prepare job for %s has not reported (it is %s)", m.Target, m.Status)
			pending = append(pending, awaited{Target: m.Target, Cause: causeNoReport, Message: message})
		}
	}
	return pending
}

func (j *job) groupOSDs(result *result) {
	covered, image := j.have.coverage(storage.Of(j.cluster)), j.cluster.Text("spec.cephVersion.image")
	var older []int
	for _, osd := range j.have.osds {
		skip := func(reason string) { result.Skipped = append(result.Skipped, rook.Skip{ID: osd.ID, Reason: reason}) }
		switch template, old := j.templates[osd.UID]; {
		case slices.ContainsFunc(result.Failures, func(f provision.Failure) bool { return f.Target == ceph.Name(osd.ID) }):
		case !old:
			result.Created = append(result.Created, osd.ID)
		case template != osd.Template, j.run.CheckMode && slices.Contains(j.restarts, osd.ID):
			result.Updated = append(result.Updated, osd.ID)
		case osd.SetAside() != "":
			skip(osd.SetAside())
		case !covered(osd):
			skip("node_not_in_spec")
		case j.have.downWithItsNode(osd):
			skip("node_unavailable")
		case image != "" && osd.Image != image && result.Reconcile.State == rook.Ready:
			skip("not_updated")
			older = append(older, osd.ID)
		default:
			result.Unchanged = append(result.Unchanged, osd.ID)
		}
	}
	if j.run.CheckMode && len(j.restarts) > 0 {
		j.run.Warn("For this change the operator would restart %s.", phrase.List(ceph.Names(j.restarts)))
	}
	if len(older) > 0 {
		j.run.Warn("The operator finished and left %s on another image than %s. It skips nodes that are cordoned or fail the placement.",
			phrase.List(ceph.Names(older)), image)
	}
}

// warnOfUncheckedNodes says what little is known of the spec's nodes when the user may not list nodes.
func (j *job) warnOfUncheckedNodes() {
	if j.have.nodes != nil {
		return
	}
	waited := j.options.Wait && !j.run.CheckMode
	unchecked := slices.DeleteFunc(storage.Of(j.cluster).ListedNodes(), func(name string) bool { return j.visited(name) || slices.Contains(j.addedNodes, name) })
	if !waited {
		unchecked = append(unchecked, j.addedNodes...)
	}
	if len(unchecked) > 0 {
		j.run.Warn("No OSD is on node %s. Without the right to list nodes, it is not known whether the operator can use it.", phrase.List(unchecked))
	}
}

func (j *job) reachOnce(ctx context.Context) func() (*rook.Ceph, error) {
	return sync.OnceValues(func() (*rook.Ceph, error) {
		ctx, cancel := clock.WithDeadline(ctx, cephLimit)
		defer cancel()
		return j.client.Reach(ctx, j.cluster)
	})
}

func (j *job) reportHealth(result *result) {
	if cephClient, err := j.reach(); err == nil {
		result.HealthReport = cephClient.Report()
	} else if !errors.Is(err, rook.ErrCephOff) {
		j.run.Warn("Ceph was not reached, so health is what the operator last saw: %v", err)
	}
}
