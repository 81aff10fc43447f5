package rookosds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
	"settle/pkg/rook/provision"
	"settle/pkg/wait"
)

const (
	opPatch = "patch"
	// conflictLimit is how long the patch is planned again while the operator keeps writing its status.
	conflictLimit = 30 * time.Second
	// cephLimit bounds reaching Ceph, and then the questions to it. Both only add detail to the result.
	cephLimit = 20 * time.Second
)

type job struct {
	run     *ansible.Run
	options *options
	client  *rook.Client

	// cluster is its latest version seen, and the two versions are where the watches start.
	cluster                     rook.Cluster
	clusterVersion, mapsVersion string
	have                        inventory
	maps                        provision.StatusMaps
	// templates holds each Deployment's pod template from before the patch, by UID.
	templates map[string]uint64
	// planned says that the plan has a patch, and patched that it was written.
	planned, patched bool
	// addedNodes are those that the plan brings into use, and restarts the OSDs whose pods it changes.
	addedNodes []string
	restarts   []int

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

func run(ctx context.Context, run *ansible.Run, options *options, result *result) (err error) {
	j := &job{run: run, options: options}
	j.client, j.cluster, j.clusterVersion, err = rook.Open(ctx, run, options.Target)
	switch {
	case ansible.IsMissing(err) && len(merge(options, storage.Spec{}).changes) > 0:
		return run.Predict(opPatch, options.Subject(), err)
	case ansible.IsMissing(err) && run.CheckMode:
		// A task that only waits is never changed.
		run.WarnUnvalidated(err)
		return nil
	case err != nil:
		return err
	}
	j.startFrom(j.cluster)
	defer j.report(result)
	if err := j.observe(ctx); err != nil {
		return err
	}
	if err := j.converge(ctx); err != nil {
		return err
	}
	j.reach = j.reachOnce(ctx)
	if options.Wait && !run.CheckMode {
		err = j.await(ctx)
	}
	j.warnOfUncheckedNodes()
	if err == nil && j.cluster.PendingMigrations() > 0 {
		run.Warn("The operator has not finished: %s.", j.cluster.DescribeMigration())
	}
	if err == nil && j.reconcile().State == rook.Ready && j.planned == j.patched {
		j.warnOfUnusedDisks(ctx)
	}
	if ctx.Err() == nil && !j.unreachable {
		j.reportHealth(result)
	}
	return err
}

// observe reads what there is before the patch. The watch of status maps starts from this moment, so it misses none.
func (j *job) observe(ctx context.Context) error {
	found, version, err := kube.List(ctx, j.client.Kube, j.client.StatusMapQuery(), provision.ParseStatusMap)
	if err != nil {
		return err
	}
	j.maps, j.mapsVersion = provision.NewStatusMaps(found, j.cluster.Reconcile().State == rook.Progressing), version
	if err := j.have.read(ctx, j.client); err != nil {
		return err
	}
	j.templates = map[string]uint64{}
	for _, osd := range j.have.osds {
		j.templates[osd.UID] = osd.Template
	}
	return nil
}

// startFrom takes the CephCluster as it is before the patch.
func (j *job) startFrom(cluster rook.Cluster) {
	j.cluster, j.passes, j.failure = cluster, pass.NewTracker(cluster, time.Now()), ""
	if reconcile := cluster.Reconcile(); reconcile.State == rook.Failed {
		j.failure = reconcile.Message
	}
}

// see takes each later version, and reports whether that holds a new failure.
func (j *job) see(cluster kube.Object) pass.Source {
	j.cluster = rook.Cluster{Object: cluster}
	if !j.cluster.Condition().Exists() {
		j.failure = ""
	}
	return j.passes.See(j.cluster, time.Now())
}

func (j *job) reconcile() rook.Reconcile { return j.passes.Reconcile(time.Now()) }

// converge plans and patches, from a fresh read whenever someone else has written first.
func (j *job) converge(ctx context.Context) error {
	attempted := false
	return wait.RetryConflicts(ctx, conflictLimit, kube.IsConflict, func() error {
		if attempted {
			if err := j.readAgain(ctx); err != nil {
				return err
			}
		}
		attempted = true
		return j.planAndPatch(ctx)
	})
}

func (j *job) readAgain(ctx context.Context) error {
	cluster, err := j.client.Cluster(ctx)
	if err != nil {
		return err
	}
	j.startFrom(cluster)
	j.clusterVersion = cluster.ResourceVersion()
	// The other writer may be the operator, which has just made an OSD that the plan would harm.
	return j.have.read(ctx, j.client)
}

// prepare reads what a plan needs to know of nodes, and calls the task's nodes as the spec does.
func (j *job) prepare(ctx context.Context) error {
	before := storage.Of(j.cluster)
	merged, otherNames := merge(j.options, before), j.options.mayUseOtherNames(before)
	if otherNames || merged.needsNodes(j.have) {
		if err := j.have.readNodes(ctx, j.client, j.cluster); err != nil {
			return err
		}
	}
	if otherNames && j.have.nodes == nil {
		if err := j.have.readNodeNames(ctx, j.client); err != nil {
			return err
		}
	}
	if err := j.have.learnNodeNames(ctx, j.client, before, merged.after); err != nil {
		return err
	}
	return ansible.Fail(ansible.OpValidate, j.options.adoptNodeNames(before, j.have))
}

func (j *job) planAndPatch(ctx context.Context) error {
	if err := j.prepare(ctx); err != nil {
		return err
	}
	p, err := makePlan(j.options, j.cluster, j.have, j.run.CheckMode)
	if err == nil && j.cluster.Terminating() {
		err = fmt.Errorf("the CephCluster %s is being deleted", j.client.Ref)
	}
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	for _, warning := range p.warnings {
		j.run.Warn("%s", warning)
	}
	for _, name := range p.missingNodes {
		j.run.WarnUnvalidated(fmt.Errorf("node %q does not exist", name))
	}
	j.addedNodes, j.restarts = p.addedNodes(j.have), p.restarts(j.cluster, j.have)
	j.planned = len(p.changes) > 0
	if err := j.readEarlierEvents(ctx); err != nil || !j.planned {
		return err
	}
	j.run.SetDiff(tree{"storage": p.before.Tree()}, tree{"storage": p.after.Tree()})
	return j.patch(ctx, p)
}

func (j *job) patch(ctx context.Context, p plan) error {
	written := func(cluster kube.Object) {
		j.see(cluster)
		j.clusterVersion, j.patched = cluster.ResourceVersion(), true
	}
	return j.run.Apply(ctx, ansible.Write{
		Op: opPatch, Target: j.client.Ref.String(),
		Do: func(ctx context.Context) error {
			cluster, err := j.client.Kube.Patch(ctx, j.client.Ref, kube.MergePatch, p.body())
			if err != nil {
				return fmt.Errorf("cannot patch the CephCluster %s: %w", j.client.Ref, err)
			}
			written(cluster)
			return nil
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := j.client.Cluster(ctx)
			switch {
			case err != nil || now.Reconcile().Generation == j.cluster.Reconcile().Generation:
				return ansible.NoEffect, err
			case len(merge(j.options, storage.Of(now)).changes) > 0:
				return ansible.NoEffect, errors.New("someone else has changed the spec")
			}
			// The operator may have acted already. The watch replays that from the version that was patched.
			j.patched = true
			j.see(withSpecOf(j.cluster, now))
			return ansible.FullEffect, nil
		},
	})
}

// withSpecOf is the CephCluster as the patch's lost reply would have shown it.
func withSpecOf(before, now rook.Cluster) kube.Object {
	reply := now.Tree()
	reply["status"] = before.Tree()["status"]
	return kube.ObjectOf(reply)
}
