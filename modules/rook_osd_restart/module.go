// Package rookosdrestart is the rook_osd_restart module.
package rookosdrestart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
)

type result struct {
	Restarted []int          `json:"restarted" doc:"Ids of the OSDs that were restarted and came back, in order. In check mode, those that would be."`
	Skipped   []rook.Skip    `json:"skipped_osds" doc:"Selected OSDs that were left alone. The reason is fenced, scaled_down, awaiting_disk (Rook has destroyed it for a replacement), started_since (its pod is not older than started_before), or removed (Ceph or Kubernetes no longer has it)."`
	Remaining []int          `json:"remaining" doc:"Ids of the selected OSDs that were not restarted, or did not come back."`
	BlockedBy []rook.Blocker `json:"blocked_by" doc:"What the run was waiting for when it failed."`
}

// Module is rook_osd_restart.
var Module = ansible.Define(docs, manage)

type job struct {
	run        *ansible.Run
	options    *options
	result     *result
	client     *rook.Client
	cephClient *rook.Ceph
	lease      *lease.Lease
	outages    rook.Outages

	// cluster and osdMap are as they were last read.
	cluster rook.Cluster
	osdMap  ceph.OSDMap
	// queue holds the OSDs that are still to restart, or to return.
	queue []rook.OSD
	// flagged lists the OSDs whose noout is ours to clear. mayStillSet says that the command that sets it may yet land.
	flagged     []int
	mayStillSet bool
	// notTakenUp is a generation that a paused operator has not taken up, and when that was first seen.
	notTakenUp struct {
		generation int64
		since      time.Time
	}
	// unreachable says that a wait has ended with no answer.
	unreachable bool
}

func manage(ctx context.Context, run *ansible.Run, options *options, result *result) (err error) {
	j := &job{run: run, options: options, result: result}
	defer func() { result.Remaining = rook.IDs(j.queue) }()
	if err := j.observe(ctx); ansible.IsMissing(err) {
		return run.Predict(opDeletePod, options.Subject(), err)
	} else if err != nil {
		return err
	}
	j.lease = lease.New(run, j.client, options.LeaseDuration)
	defer func() { err = errors.Join(err, j.cleanUp(ctx)) }()
	if run.CheckMode {
		return j.planWrites(ctx)
	}
	run.Step(ansible.OpWait)
	// An earlier run may have left flags, even if it left no OSD to restart.
	if stored, _ := lease.RecordOf(j.cluster); stored.Exists() {
		if err := j.awaitLease(ctx); err != nil {
			return err
		}
	}
	for {
		if err := j.awaitEarlier(ctx); err != nil || len(j.queue) == 0 {
			return err
		}
		batch, err := j.awaitTurn(ctx)
		switch {
		case errors.Is(err, errLeaseTaken):
			err = j.awaitLease(ctx)
		case err == nil && len(batch) > 0:
			err = j.restart(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
}

// observe fills the queue, and does all the refusing that can be done before a write.
func (j *job) observe(ctx context.Context) (err error) {
	if j.client, j.cluster, _, err = rook.Open(ctx, j.run, j.options.Target); err != nil {
		return err
	}
	osds, err := j.client.OSDsWithPods(ctx)
	if err != nil {
		return err
	}
	if _, err := lease.RecordOf(j.cluster); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	if j.queue, err = j.choose(ctx, osds); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	if j.cephClient, j.osdMap, err = j.client.ReachMap(ctx, j.cluster); err != nil {
		return ansible.Failf(ansible.OpConnect, "no OSD is restarted without asking Ceph, which was not reached: %w", err)
	}
	if before := j.options.StartedBefore; before != nil && time.Until(before.time) > time.Minute {
		j.run.Warn("started_before (%s) is in the future, so a rerun restarts the same OSDs again. A time with no zone is UTC.", before.time.UTC().Format(time.RFC3339))
	}
	j.dropSkipped()
	if err := j.refuseUncheckedNodes(ctx); err != nil {
		return err
	}
	return j.refuseFragilePools(ctx)
}

// choose applies the selection, and orders it by node. A name that matches nothing is an error.
func (j *job) choose(ctx context.Context, osds []rook.OSD) ([]rook.OSD, error) {
	var onNodes []int
	for _, node := range j.options.Nodes {
		names, err := j.client.NodeNames(ctx, osds, strings.TrimSpace(node))
		if err != nil {
			return nil, err
		}
		onNodes = append(onNodes, rook.IDsOn(osds, names)...)
	}
	return j.options.narrow(osds, onNodes)
}

// dropSkipped moves what is not to be restarted out of the queue.
func (j *job) dropSkipped() {
	j.queue = slices.DeleteFunc(j.queue, func(osd rook.OSD) bool {
		reason := j.options.skipReason(osd, j.osdMap)
		if reason != "" {
			j.result.Skipped = append(j.result.Skipped, rook.Skip{ID: osd.ID, Reason: reason})
		}
		return reason != ""
	})
}

// refuseFragilePools asks about the whole queue at once: a pool with no copy to spare is in that answer if any one
// of them holds a part of it. If the manager does not answer, the first batch's gate finds out.
func (j *job) refuseFragilePools(ctx context.Context) error {
	if len(j.queue) == 0 || !j.osdMap.HasPool(ceph.Pool.Fragile) {
		return nil
	}
	if blocker, _ := j.cephClient.StopBlocker(ctx, j.osdMap, rook.IDs(j.queue)); blocker != nil && blocker.Cause == rook.CauseFragilePool {
		return ansible.Fail(ansible.OpValidate, j.refuseForGood(blocker))
	}
	return nil
}

func (j *job) refuseForGood(blocker *rook.Blocker) error {
	return j.blocked(blocker, fmt.Errorf("%s. Waiting cannot help: give the pool a size above its min_size, or leave out its OSDs", blocker.Message))
}

func (j *job) blocked(blocker *rook.Blocker, err error) error {
	j.result.BlockedBy = []rook.Blocker{*blocker}
	return ansible.Diagnose(err, blocker.Cause, blocker)
}

// awaitEarlier halts this run, too, at an OSD that an earlier run restarted and that has not returned.
func (j *job) awaitEarlier(ctx context.Context) error {
	var absent []rook.OSD
	for _, skip := range j.result.Skipped {
		if skip.Reason == skipStartedSince && !j.osdMap.OSDs[skip.ID].Up {
			absent = append(absent, rook.OSD{ID: skip.ID})
		}
	}
	if len(absent) == 0 {
		return nil
	}
	return j.awaitReturn(ctx, absent, ceph.OSDMap{}, func(int) {})
}

// planWrites plans the writes of a run in which Ceph allows every batch of one node.
func (j *job) planWrites(ctx context.Context) error {
	stored, _ := lease.RecordOf(j.cluster)
	if stored.Exists() && (stored.Holder == "" || time.Now().After(stored.Expiry())) {
		if err := j.takeOver(ctx, stored); err != nil {
			return err
		}
	} else if stored.Exists() {
		j.run.Warn("A real run would first wait for the restart by %s.", stored.Holder)
	}
	if j.cluster.PendingMigrations() > 0 && len(j.queue) > 0 {
		j.run.Warn("A real run would wait, and might time out: %s.", j.cluster.DescribeMigration())
	}
	_, unavailable, err := j.nodeBlocker(ctx, j.queue)
	if err != nil {
		return err
	}
	if unavailable != nil {
		j.run.Warn("A real run would wait, and might time out: %s.", unavailable.Message)
	}
	for len(j.queue) > 0 {
		choices := batches(j.head(), gate.Stretched(j.cluster, j.osdMap))
		batch := choices[slices.IndexFunc(choices, func(batch []rook.OSD) bool { return batch[len(batch)-1].Node() == batch[0].Node() })]
		err := j.claim(ctx, batch)
		if err == nil {
			err = j.restart(ctx, slices.Clone(batch))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) readMap(ctx context.Context) error {
	osdMap, err := j.cephClient.ReadMap(ctx)
	if err == nil {
		j.osdMap = osdMap
	}
	return err
}

func (j *job) head() []rook.OSD { return j.queue[:min(len(j.queue), j.options.MaxParallel)] }
