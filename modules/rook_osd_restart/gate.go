package rookosdrestart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
	"settle/pkg/wait"
)

var (
	errLeaseTaken = errors.New("another restart has taken the lease")
	errPassBegun  = errors.New("the operator has begun a pass")
)

// awaitTurn returns the next batch once it may stop and the lease records it, or none if the queue has emptied.
// The lease is first taken here, so a run that never gets a turn writes nothing.
func (j *job) awaitTurn(ctx context.Context) ([]rook.OSD, error) {
	finder := &batchFinder{job: j, gate: gate.Gate{Ceph: j.cephClient, Settle: clock.Seconds(j.options.Settle)}}
	limit := clock.Seconds(float64(j.options.OSDTimeout) + float64(j.options.Settle))
	err := j.outlast(ctx, limit, "to restart "+ceph.Name(j.queue[0].ID), func(limited context.Context) (*rook.Blocker, error) {
		if blocker, err := finder.look(limited); blocker != nil || err != nil || len(finder.batch) == 0 {
			return blocker, err
		}
		switch err := j.claim(ctx, finder.batch); {
		case kube.IsConflict(err), errors.Is(err, errPassBegun):
			return &rook.Blocker{Cause: "cluster_changed", Message: "the CephCluster changed just as the lease was written"}, nil
		case err != nil:
			return nil, gate.Final(err)
		}
		return nil, nil
	})
	return finder.batch, err
}

// claim records in the lease which flags the batch is about to get. A flag that is already set is someone else's.
func (j *job) claim(ctx context.Context, batch []rook.OSD) (err error) {
	ours := slices.DeleteFunc(rook.IDs(batch), func(id int) bool { return j.osdMap.OSDs[id].Noout })
	if j.lease.Held() {
		err = j.lease.Amend(ctx, func(cluster rook.Cluster, stored *lease.Record) error {
			// The gate found the operator idle with the status as it was then.
			if !cluster.SameStatus(j.cluster) {
				return errPassBegun
			}
			stored.Noout, stored.Batch = ours, stored.Batch+1
			return nil
		})
	} else {
		// Guarded by the read that began the gate's last look, so no other restart can have come and gone since.
		err = j.lease.Take(ctx, j.cluster, ours)
	}
	if err == nil {
		j.flagged = ours
	}
	return err
}

// batchFinder finds the next batch that may stop.
type batchFinder struct {
	*job
	gate gate.Gate
	// batch is what the last look allowed.
	batch []rook.OSD
}

// look is nil when the batch may stop, or when the queue has emptied.
func (f *batchFinder) look(ctx context.Context) (*rook.Blocker, error) {
	asked, previous := time.Now(), f.batch
	f.batch = nil
	batch, blocker, err := f.ask(ctx)
	if blocker != nil || err != nil || len(batch) == 0 {
		return blocker, err
	}
	f.batch = slices.Clone(batch)
	if !slices.EqualFunc(batch, previous, func(a, b rook.OSD) bool { return a.Pod.UID == b.Pod.UID }) {
		f.gate.StartPeriod()
	}
	if !f.gate.Settled(asked) {
		return &rook.Blocker{Cause: "settling", OSDs: rook.IDs(batch), Message: fmt.Sprintf("Ceph says yes, which has yet to hold for %d s", f.options.Settle)}, nil
	}
	return nil, nil
}

func (f *batchFinder) ask(ctx context.Context) ([]rook.OSD, *rook.Blocker, error) {
	blocker, err := f.askKubernetes(ctx)
	if blocker != nil || err != nil || len(f.queue) == 0 {
		return nil, blocker, err
	}
	// If one OSD could not return to its node, those before it in the queue may still go.
	fitting, blocker, err := f.nodeBlocker(ctx, f.head())
	if fitting == 0 {
		return nil, blocker, err
	}
	return f.askCeph(ctx, f.head()[:fitting])
}

// askCeph returns the largest batch that is ok to stop, and leaves the OSD map fresh for the next look.
func (f *batchFinder) askCeph(ctx context.Context, candidates []rook.OSD) ([]rook.OSD, *rook.Blocker, error) {
	choices := batches(candidates, gate.Stretched(f.cluster, f.osdMap))
	answer, err := f.gate.Ask(ctx, gate.Question{Cluster: f.cluster, Map: f.osdMap, Choices: lists.Map(choices, rook.IDs)})
	switch {
	case err != nil:
		return nil, nil, err
	case answer.Map != nil:
		f.osdMap = *answer.Map
		return choices[answer.Choice], cmp.Or(answer.Unclean, answer.Refused), nil
	case answer.Refused.Cause == rook.CauseFragilePool && answer.Unclean == nil:
		return nil, nil, gate.Final(f.refuseForGood(answer.Refused))
	}
	return nil, answer.Refused, f.readMap(ctx)
}

func (f *batchFinder) askKubernetes(ctx context.Context) (*rook.Blocker, error) {
	cluster, err := f.client.Cluster(ctx)
	if err != nil {
		return nil, err
	}
	f.cluster = cluster
	if err := f.checkLease(); err != nil {
		return nil, gate.Final(err)
	}
	if blocker, err := f.operatorBlocker(ctx); blocker != nil || err != nil {
		return blocker, err
	}
	if err := f.refreshHead(ctx); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(f.head(), func(osd rook.OSD) bool { return !osd.Pod.Live }); at >= 0 {
		id := f.queue[at].ID
		return &rook.Blocker{Cause: "no_pod", Message: ceph.Name(id) + " has no pod; its Deployment's events say why", OSDs: []int{id}}, nil
	}
	return nil, nil
}

// checkLease wants the lease to be ours once we have taken it, and free until then.
func (f *batchFinder) checkLease() error {
	if f.lease.Held() {
		_, err := f.lease.Own(f.cluster)
		return err
	}
	if stored, err := lease.RecordOf(f.cluster); err != nil || stored.Exists() {
		return errLeaseTaken
	}
	return nil
}

// refreshHead reads the next OSDs again, since one may have been fenced or restarted by others in the meantime.
func (f *batchFinder) refreshHead(ctx context.Context) error {
	for len(f.queue) > 0 {
		length, head := len(f.queue), f.head()
		current, err := f.client.OSDsWithPods(ctx, rook.IDs(head)...)
		if err != nil {
			return err
		}
		for i, osd := range head {
			head[i] = rook.ByID(current, osd.ID)
		}
		// Each OSD that drops out brings another into the head, which has to be read too.
		f.dropSkipped()
		if len(f.queue) == length {
			break
		}
	}
	return nil
}

// outlast repeats look until nothing blocks, or fails with what does. goal completes "waiting ...".
func (j *job) outlast(ctx context.Context, limit time.Duration, goal string, look gate.Look) error {
	waiting := gate.Wait{Client: j.client, Outages: &j.outages, Goal: goal}
	blocker, err := waiting.Until(ctx, limit, look)
	switch {
	case blocker == nil:
		return ansible.Fail(ansible.OpWait, err)
	case err != nil:
		return j.blocked(blocker, ansible.Failf(ansible.OpWait, "it was waiting %s: %s", goal, blocker.Message))
	}
	return j.timedOut(limit, goal, blocker, waiting.Sighting)
}

func (j *job) timedOut(limit time.Duration, goal string, blocker *rook.Blocker, sighting wait.Sighting) error {
	err := ansible.Failf(ansible.OpWait, "timed out after %.0f s waiting %s: %s", limit.Seconds(), goal, blocker.Message)
	if blocker.Cause != rook.CauseUnreachable {
		return j.blocked(blocker, err)
	}
	j.unreachable, j.result.BlockedBy = true, []rook.Blocker{*blocker}
	return ansible.Diagnose(err, blocker.Cause, struct {
		*rook.Blocker
		wait.Sighting
	}{blocker, sighting})
}
