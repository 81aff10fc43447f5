package rookosdrestart

import (
	"context"
	"errors"
	"slices"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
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
