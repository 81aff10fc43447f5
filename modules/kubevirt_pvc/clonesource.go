package kubevirtpvc

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/readiness"
	"settle/pkg/wait"
)

// checkSource comes before a write that starts a clone, since CDI would copy an empty disk and call it done.
// If the task waits, it returns once the source holds its data.
func (j *job) checkSource(ctx context.Context, clone pvc.Claim) error {
	source := &job{run: j.run, options: j.options, client: j.client, ref: cdi.SourceOf(clone), budget: j.budget}
	err := source.observe(ctx)
	if kube.IsForbidden(err) {
		j.run.Warn("Its source %s may not be read, so nothing checks that it is filled and fits. That needs the permission to get it.", source.ref)
		return nil
	}
	if err != nil {
		return err
	}
	if cdi.DataVolumeOf(source.claim) != "" && readiness.BindsLate(ctx, j.client, source.claim) {
		return pvc.Refuse("clone_source_unfilled", readiness.SourceAwaitsConsumer(source.ref))
	}
	overheads, err := j.overheadsFor(ctx, clone, source.claim)
	if err == nil && j.options.Wait && !j.run.CheckMode {
		err = source.awaitData(ctx, clone, overheads)
	}
	if err != nil {
		return err
	}
	if err := cdi.CheckCloneFits(clone, source.claim, overheads); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	// CDI itself waits for a source that a DataVolume fills.
	if cdi.HoldsData(source.claim) || cdi.DataVolumeOf(source.claim) != "" && !source.claim.Terminating() {
		return nil
	}
	return cdi.RefuseEmptySource(j.run, source.ref, source.claim)
}

// overheadsFor reads CDI's configuration only if the fit of a clone depends on it.
func (j *job) overheadsFor(ctx context.Context, clone, source pvc.Claim) (overhead.Table, error) {
	if !cdi.FitDependsOnOverhead(clone, source) {
		return overhead.Table{}, nil
	}
	return overhead.Read(ctx, j.run, j.client)
}

// checkSourceRemains fails for a clone that awaits a consumer, and that has nothing left to copy then.
func (j *job) checkSourceRemains(ctx context.Context) error {
	ref := cdi.SourceOf(j.claim)
	source, err := j.client.Get(ctx, ref)
	state := "does not exist"
	switch {
	case kube.IsForbidden(err):
		return nil
	case err != nil:
		return err
	case source.Terminating():
		state = "is being deleted"
	case source.Exists():
		return nil
	}
	return ansible.Diagnose(fmt.Errorf("claim %s can never be filled: its source %s %s", j.ref, ref, state), "clone_source_missing", nil)
}

// awaitData waits until this claim holds its data, or turns out not to fit the clone.
func (j *job) awaitData(ctx context.Context, clone pvc.Claim, overheads overhead.Table) error {
	w := j.newWaiter(fmt.Sprintf("claim %s was not cloned, because its source %s was not filled", j.options.Subject(), j.ref), "", readiness.WhySourceIsEmpty)
	w.followsName = true
	_, err := w.Until(ctx, func(ctx context.Context) wait.Verdict {
		if cdi.HoldsData(w.claim) || cdi.CheckCloneFits(clone, w.claim, overheads) != nil {
			return wait.Done
		}
		return w.JudgeSource(ctx, w.claim, &w.seen, j.options.MaxImportRestarts)
	})
	return err
}
