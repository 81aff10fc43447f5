package kubevirtpvc

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
)

// checkSource comes before a write that starts a clone, since CDI would copy an empty disk and call it done.
// If the task waits, it returns once the source holds its data.
func (j *job) checkSource(ctx context.Context, clone pvc.Claim) error {
	ref := cdi.SourceOf(clone)
	source, err := j.ReadClaim(ctx, ref)
	if kube.IsForbidden(err) {
		j.Run.Warn("Its source %s may not be read, so nothing checks that it is filled and fits. That needs the permission to get it.", ref)
		return nil
	}
	if err != nil {
		return err
	}
	if cdi.DataVolumeOf(source) != "" && claimstate.BindsLate(ctx, j.Client, source) {
		return pvc.Refuse("clone_source_unfilled", claimstate.SourceAwaitsConsumer(ref))
	}
	overheads, err := j.OverheadsIf(ctx, cdi.FitDependsOnOverhead(clone, source))
	if err == nil && j.WillWait() {
		err = j.AwaitSource(ctx, ref, &source, func() bool {
			return cdi.HoldsData(source) || cdi.CheckCloneFits(clone, source, overheads) != nil
		})
	}
	if err != nil {
		return err
	}
	if err := cdi.CheckCloneFits(clone, source, overheads); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	// CDI itself waits for a source that a DataVolume fills.
	if cdi.HoldsData(source) || cdi.DataVolumeOf(source) != "" && !source.Terminating() {
		return nil
	}
	return cdi.RefuseEmptySource(j.Run, ref, source)
}

// checkSourceRemains fails for a clone that awaits a consumer, and that has nothing left to copy then.
func (j *job) checkSourceRemains(ctx context.Context) error {
	ref := cdi.SourceOf(j.claim)
	source, err := j.Client.Get(ctx, ref)
	switch {
	case kube.IsForbidden(err):
		return nil
	case err != nil || source.Absence() == "":
		return err
	}
	return ansible.Diagnose(fmt.Errorf("claim %s can never be filled: its source %s %s", j.ref, ref, source.Absence()), "clone_source_missing", nil)
}
