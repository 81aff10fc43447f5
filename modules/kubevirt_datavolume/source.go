package kubevirtdatavolume

import (
	"context"
	"fmt"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/ansible"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// guardSource comes before a clone is made. CDI waits for a source that a DataVolume fills, but copies one that
// annotations fill, as kubevirt_pvc's, while it is still empty. A source that cannot be read is left to CDI.
func (j *job) guardSource(ctx context.Context, clone cdi.DataVolume) error {
	found := j.findOrigin(ctx, clone, &pvc.Evidence{})
	source := found.claim
	isAtRisk := func() bool { return cdi.AwaitsFilling(source) && cdi.DataVolumeOf(source) == "" }
	if missing := found.missing(); missing != nil && j.Run.CheckMode {
		j.Run.WarnUnvalidated(missing)
	}
	misfit, err := j.findMisfit(ctx, clone, disk.ClaimOf(clone), found)
	switch {
	case err != nil:
		return err
	case misfit != nil:
		return pvc.Refuse("clone_impossible", misfit)
	case !isAtRisk(), found.bindsLate:
		return pvc.Refuse("clone_source_unfilled", found.awaitsConsumer())
	}
	if !j.WillWait() {
		return cdi.RefuseEmptySource(j.Run, found.ref, source)
	}
	return j.AwaitSource(ctx, found.ref, &source, func() bool { return source.Exists() && !isAtRisk() })
}

// findMisfit is checkFits, with CDI's configuration if the answer depends on it.
func (j *job) findMisfit(ctx context.Context, clone cdi.DataVolume, target pvc.Claim, source origin) (misfit, err error) {
	overheads, err := j.OverheadsIf(ctx, source.mayBeTooLarge(clone))
	if err != nil {
		return nil, requestFailed(err)
	}
	return source.checkFits(clone, target, overheads), nil
}

// checkSourceRemains comes after a clone has been found to await its consumer. CDI looks at the source only when that
// comes, so the clone shows nothing of a source that is gone, stays empty or is too large.
func (j *job) checkSourceRemains(ctx context.Context) error {
	found := j.findOrigin(ctx, j.Volume, &pvc.Evidence{})
	w := j.newWaiter(notReady, "")
	// The source is polled, since the right to get it is all that this asks of its namespace.
	w.EverySecond = func(ctx context.Context) {
		if again := j.findOrigin(ctx, j.Volume, &pvc.Evidence{}); ctx.Err() == nil {
			found = again
		}
	}
	explain := w.Explain
	w.Explain = func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
		_, facts := explain(ctx, last)
		return found.judge(), facts
	}
	if _, err := w.Until(ctx, func(context.Context) wait.Verdict { return found.judge() }); err != nil {
		return err
	}
	misfit, err := j.findMisfit(ctx, j.Volume, j.Claim, found)
	if misfit != nil {
		return ansible.Diagnose(fmt.Errorf("the disk %s can never be filled: %w", j.volumeRef, misfit), "clone_impossible", nil)
	}
	return err
}
