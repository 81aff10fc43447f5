// Package outcome follows the operator from before the patch until its pass has ended, and reports what it has done.
package outcome

import (
	"context"
	"errors"
	"sync"
	"time"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/provision"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

// cephLimit bounds reaching Ceph, and then the questions to it. Both only add detail to the result.
const cephLimit = 20 * time.Second

// Options are those of rook_osds that shape the wait.
type Options struct {
	ExpectOSDs  int  `option:"expect_osds" default:"1" min:"0" doc:"The wait fails if the operator finishes with fewer OSDs than this in the whole cluster. Rook counts a filter that matches nothing as a success. With 0, a new node that gets no OSD is only a warning."`
	Wait        bool `option:"wait" default:"true" doc:"Wait for the operator's outcome, even when nothing was written."`
	WaitTimeout int  `option:"wait_timeout" default:"1800" min:"0" doc:"How many seconds to wait."`
}

// Task is what the task asks for, and what its plan foresees.
type Task struct {
	Options
	// MetBy reports whether a version of the CephCluster holds all that the task asks for.
	MetBy func(rook.Cluster) bool
	// Planned says that the plan has a patch.
	Planned bool
	// AddedNodes are those that the plan brings into use, and Restarts the OSDs whose pods it changes.
	AddedNodes []string
	Restarts   []int
}

// Follower follows the operator for one task.
type Follower struct {
	Task
	// Cluster is its latest version seen.
	Cluster rook.Cluster
	Have    inventory.Inventory

	run    *ansible.Run
	client *rook.Client
	// The two versions are where the watches start.
	clusterVersion, mapsVersion string
	maps                        provision.StatusMaps
	// templates holds each Deployment's pod template from before the patch, by UID.
	templates map[string]uint64
	// patched says that the planned patch was written.
	patched bool

	passes pass.Tracker
	// earlierEvents tell how passes ended before the patch, or before the wait.
	earlierEvents []kube.Event
	// failure is the operator's last message of a true failure, until a pass succeeds.
	failure string
	// unreachable says that the API server has stopped answering.
	unreachable bool
	// stuck is what a failed wait found out.
	stuck []awaited
	// reach tries Ceph once, when it is first needed.
	reach func() (*rook.Ceph, error)
}

// Follow starts from what rook.Open has found.
func Follow(run *ansible.Run, client *rook.Client, cluster rook.Cluster, version string, task Task) *Follower {
	f := &Follower{Task: task, run: run, client: client}
	f.startFrom(cluster, version)
	return f
}

// Read reads what there is before the patch. The watch of status maps starts from its first call, so it misses none.
func (f *Follower) Read(ctx context.Context) error {
	if f.templates != nil {
		return f.readAgain(ctx)
	}
	found, version, err := kube.List(ctx, f.client.Kube, f.client.StatusMapQuery(), provision.ParseStatusMap)
	if err != nil {
		return err
	}
	f.maps, f.mapsVersion = provision.NewStatusMaps(found, f.Cluster.Reconcile().State == rook.Progressing), version
	if err := f.Have.Read(ctx, f.client); err != nil {
		return err
	}
	f.templates = map[string]uint64{}
	for _, osd := range f.Have.OSDs {
		f.templates[osd.UID] = osd.Template
	}
	return nil
}

// readAgain follows a lost race. The other writer may be the operator, which has just made an OSD that the plan would harm.
func (f *Follower) readAgain(ctx context.Context) error {
	cluster, err := f.client.Cluster(ctx)
	if err != nil {
		return err
	}
	f.startFrom(cluster, cluster.ResourceVersion())
	return f.Have.Read(ctx, f.client)
}

// startFrom takes the CephCluster as it is before the patch.
func (f *Follower) startFrom(cluster rook.Cluster, version string) {
	f.Cluster, f.clusterVersion, f.passes, f.failure = cluster, version, pass.NewTracker(cluster, time.Now()), ""
	if reconcile := cluster.Reconcile(); reconcile.State == rook.Failed {
		f.failure = reconcile.Message
	}
}

// see takes each later version, and reports whether that holds a new failure.
func (f *Follower) see(cluster kube.Object) pass.Source {
	f.Cluster = rook.Cluster{Object: cluster}
	if !f.Cluster.Condition().Exists() {
		f.failure = ""
	}
	return f.passes.See(f.Cluster, time.Now())
}

func (f *Follower) reconcile() rook.Reconcile { return f.passes.Reconcile(time.Now()) }

// Patched takes the reply to the patch.
func (f *Follower) Patched(reply kube.Object) {
	f.see(reply)
	f.clusterVersion, f.patched = reply.ResourceVersion(), true
}

// PatchedBefore takes a later version in place of a reply that was lost. The operator may have acted already,
// so only its spec counts: the watch replays the rest from the version that was patched.
func (f *Follower) PatchedBefore(later rook.Cluster) {
	reply := later.Tree()
	reply["status"] = f.Cluster.Tree()["status"]
	f.see(kube.ObjectOf(reply))
	f.patched = true
}

func (f *Follower) waits() bool { return f.Wait && !f.run.CheckMode }

// Finish waits if the task says so, and adds the warnings and Ceph's health.
func (f *Follower) Finish(ctx context.Context, result *Result) (err error) {
	if !f.Planned {
		if err := f.ReadEarlierEvents(ctx); err != nil {
			return err
		}
	}
	f.reach = sync.OnceValues(func() (*rook.Ceph, error) {
		ctx, cancel := clock.WithDeadline(ctx, cephLimit)
		defer cancel()
		return f.client.Reach(ctx, f.Cluster)
	})
	if f.waits() {
		err = f.await(ctx)
	}
	f.warnOfUncheckedNodes()
	if err == nil && f.Cluster.PendingMigrations() > 0 {
		f.run.Warn("The operator has not finished: %s.", f.Cluster.DescribeMigration())
	}
	if err == nil && f.reconcile().State == rook.Ready && f.Planned == f.patched {
		f.warnOfUnusedDisks(ctx)
	}
	if ctx.Err() != nil || f.unreachable {
		return err
	}
	if cephClient, err := f.reach(); err == nil {
		result.HealthReport = cephClient.Report
	} else if !errors.Is(err, rook.ErrCephOff) {
		f.run.Warn("Ceph was not reached, so health is what the operator last saw: %v", err)
	}
	return err
}
