package rookosdrestart

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

// takeUpTime is ample for an operator that is going to begin a pass for a new generation.
const takeUpTime = 5 * time.Second

// operatorBlocker is nil if the operator will not touch an OSD.
func (j *job) operatorBlocker(ctx context.Context) (*rook.Blocker, error) {
	reconcile, err := pass.Reconcile(ctx, j.client, j.cluster)
	if err != nil || reconcile.State == rook.Ready {
		return nil, err
	}
	busy := &rook.Blocker{Cause: "operator_busy", Message: "the operator " + reconcile.String() + pass.LostStatusHint(j.cluster)}
	if reconcile.PausedBy == "" || reconcile.State == rook.Progressing && j.cluster.Condition().Exists() {
		return busy, nil
	}
	paused, err := j.certainlyPaused(ctx)
	if paused || err != nil {
		return nil, err
	}
	if reconcile.State == rook.Failed {
		busy.Message += ". Only Rook 1.18.9 and later hold back a retry, for the label " + rook.FenceLabel
		return busy, nil
	}
	if j.notTakenUp.generation != reconcile.Generation {
		j.notTakenUp.generation, j.notTakenUp.since = reconcile.Generation, time.Now()
	}
	if time.Since(j.notTakenUp.since) < takeUpTime {
		return busy, nil
	}
	return nil, nil
}

// certainlyPaused wants proof that the operator knows the fence label on a CephCluster, which older ones ignore.
// The label do_not_reconcile only hides changes of the spec from it.
func (j *job) certainlyPaused(ctx context.Context) (bool, error) {
	if j.cluster.Text("spec.cleanupPolicy.confirmation") != "" {
		return true, nil
	}
	if !j.cluster.Label(rook.FenceLabel).Exists() {
		return false, nil
	}
	if slices.ContainsFunc(j.queue, func(osd rook.OSD) bool { return knowsFence(osd.RookVersion) }) {
		return true, nil
	}
	events, err := pass.Events(ctx, j.client)
	return slices.ContainsFunc(events, func(event kube.Event) bool { return event.Reason == "ReconcileSkipped" }), err
}

func knowsFence(rookVersion string) bool {
	parsed, err := version.ParseGeneric(rookVersion)
	return err == nil && parsed.AtLeast(version.MajorMinor(1, 18).WithPatch(9))
}
