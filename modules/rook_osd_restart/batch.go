package rookosdrestart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
	"settle/pkg/runlog"
)

const opDeletePod = "delete_pod"

var errAnswerOutdated = errors.New("an OSD or a node has changed since the gate was passed")

// restart takes a batch that the lease records through its restart. After an error the clean-up clears its flags.
func (j *job) restart(ctx context.Context, batch []rook.OSD) error {
	before := j.osdMap
	if err := j.writeNoout(ctx, opSetNoout); err != nil {
		return err
	}
	err := j.confirm(ctx, batch, before)
	if errors.Is(err, errAnswerOutdated) {
		// The batch stays in the queue, and goes through the gate again.
		return j.endBatch(ctx)
	}
	if err != nil {
		return err
	}
	for _, osd := range batch {
		if err := j.deletePod(ctx, osd.Pod); err != nil {
			return err
		}
	}
	returned := func(id int) {
		j.result.Restarted = append(j.result.Restarted, id)
		j.queue = slices.DeleteFunc(j.queue, func(osd rook.OSD) bool { return osd.ID == id })
		if !j.run.CheckMode {
			back := len(j.result.Restarted)
			runlog.Milestone(ctx, fmt.Sprintf("OSD %d is back (%d of %d)", id, back, back+len(j.queue)))
		}
	}
	if j.run.CheckMode {
		for _, osd := range batch {
			returned(osd.ID)
		}
	} else if err := j.awaitReturn(ctx, batch, before, returned); err != nil {
		return err
	}
	if len(j.queue) == 0 {
		// The release of the lease is next, and takes the record with it.
		return j.clearFlags(ctx)
	}
	return j.endBatch(ctx)
}

// confirm is the last check before the pods go, since recording and setting the flags can take a while.
func (j *job) confirm(ctx context.Context, batch []rook.OSD, before ceph.OSDMap) error {
	if j.run.CheckMode {
		return nil
	}
	if err := j.lease.Renew(ctx); err != nil {
		return err
	}
	_, unavailable, err := j.nodeBlocker(ctx, batch)
	if err == nil {
		err = j.readMap(ctx)
	}
	if err == nil && (unavailable != nil || !j.osdMap.SameOSDs(before)) {
		return errAnswerOutdated
	}
	return err
}

// endBatch clears our flags and takes them off the record, so that a later run never clears an admin's.
func (j *job) endBatch(ctx context.Context) error {
	if err := j.clearFlags(ctx); err != nil {
		return err
	}
	return j.lease.Amend(ctx, func(_ rook.Cluster, stored *lease.Record) error {
		stored.Noout = nil
		return nil
	})
}

func (j *job) deletePod(ctx context.Context, pod rook.Pod) error {
	ref := kube.Pods.In(j.client.Ref.Namespace).Named(pod.Name)
	writer := kube.Writer{
		Client: j.client.Kube, Ref: ref, Op: opDeletePod, Subject: "the pod " + ref.String(), Keep: func(kube.Object) {},
		Before: kube.ObjectOf(map[string]any{"metadata": map[string]string{"uid": pod.UID}}),
	}
	deletion := writer.Delete()
	send := func(ctx context.Context) error { return writer.Explain(deletion.Do(ctx)) }
	err := j.run.Apply(ctx, ansible.Write{Op: opDeletePod, Target: deletion.Target, Do: send, Verify: deletion.Verify})
	if kube.IsNotFound(err) || kube.IsConflict(err) {
		// Someone else has just deleted it, which restarts the OSD all the same.
		return nil
	}
	return err
}

// awaitReturn waits until each OSD has a new pod and has booted later than in the map before.
// A ready pod proves nothing by itself, and neither does "up", which may still be the old process.
func (j *job) awaitReturn(ctx context.Context, batch []rook.OSD, before ceph.OSDMap, returned func(id int)) error {
	away := slices.Clone(batch)
	goal := "for " + ceph.Listed(rook.IDs(batch)) + " to return"
	err := j.outlast(ctx, clock.Seconds(j.options.OSDTimeout), goal, func(ctx context.Context) (*rook.Blocker, error) {
		pods, err := j.client.Pods(ctx, rook.OSDLabels(rook.IDs(away)...))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(away, func(osd rook.OSD) bool { return podTrouble(osd, pods) == "" }) {
			if err := j.readMap(ctx); err != nil {
				return nil, err
			}
		}
		var troubles []string
		away = slices.DeleteFunc(away, func(osd rook.OSD) bool {
			trouble, now := podTrouble(osd, pods), j.osdMap.OSDs[osd.ID]
			if trouble == "" && now.Up && now.UpFrom > before.OSDs[osd.ID].UpFrom {
				returned(osd.ID)
				return true
			}
			troubles = append(troubles, ceph.Name(osd.ID)+" "+cmp.Or(trouble, "has a ready pod, but Ceph has not seen it boot"))
			return false
		})
		if len(away) == 0 {
			return nil, nil
		}
		return &rook.Blocker{Cause: "osd_not_back", Message: strings.Join(troubles, "; "), OSDs: rook.IDs(away)}, nil
	})
	if err != nil {
		return j.explainAbsence(ctx, err, rook.IDs(away))
	}
	return nil
}

// podTrouble is "" once the OSD's old pod is gone and a new one is ready.
func podTrouble(osd rook.OSD, pods []rook.Pod) string {
	if slices.ContainsFunc(pods, func(pod rook.Pod) bool { return pod.UID == osd.Pod.UID }) {
		return "still has its old pod " + osd.Pod.Name
	}
	switch pod := lists.First(pods, func(pod rook.Pod) bool { return pod.OSD == osd.ID && pod.Live }); {
	case !pod.Live:
		return "has no new pod"
	case !pod.Ready:
		return "has the new pod " + pod.Name + ", which " + pod.Trouble
	}
	return ""
}
