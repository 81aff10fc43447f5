package kubevirtpvc

import (
	"context"
	"errors"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/readiness"
	"settle/pkg/wait"
)

// conflictLimit is how long a write is planned again while others keep changing the claim.
const conflictLimit = 30 * time.Second

type job struct {
	run     *ansible.Run
	options *options
	result  *result
	client  *kube.Client
	ref     kube.Ref
	// claim is the latest version that was seen; it does not exist before its creation.
	claim  pvc.Claim
	budget *readiness.Budget
}

func run(ctx context.Context, run *ansible.Run, options *options, result *result) error {
	j := &job{run: run, options: options, result: result, ref: kube.Claims.In(options.Namespace).Named(options.Name)}
	j.budget = &readiness.Budget{Seconds: options.WaitTimeout}
	defer j.report()
	wanted, err := options.wanted()
	if err != nil {
		return ansible.Fail(ansible.OpArgs, err)
	}
	cdi.MaskSecrets(run, claimFrom(wanted))
	if j.client, err = kube.Open(ctx, options.Connection, run); err != nil {
		return err
	}
	if options.State == "absent" {
		return j.ensureAbsent(ctx)
	}
	return j.ensurePresent(ctx, wanted)
}

func (j *job) report() {
	j.result.Result = j.claim.JSON.Tree()
	j.result.Duration = int(j.budget.Spent.Seconds())
}

func (j *job) observe(ctx context.Context) error {
	j.run.Step(ansible.OpLookup)
	claim, err := j.client.Get(ctx, j.ref)
	j.keep(pvc.ClaimOf(claim))
	return kube.AtConnect(err)
}

// keep takes a newer version of the claim.
func (j *job) keep(claim pvc.Claim) {
	j.claim = claim
	cdi.MaskSecrets(j.run, claim)
}

// retryConflicts repeats observe, plan and apply when a write finds that the claim has changed under it.
func retryConflicts(ctx context.Context, attempt func() error) error {
	return wait.RetryConflicts(ctx, conflictLimit, func(err error) bool { return errors.Is(err, errConflict) }, attempt)
}

func (j *job) ensurePresent(ctx context.Context, wanted tree) error {
	var p plan
	err := retryConflicts(ctx, func() (err error) {
		p, err = j.prepare(ctx, wanted)
		if err != nil || p.change.Empty() {
			return err
		}
		return j.write(ctx, p)
	})
	if err != nil {
		return err
	}
	if j.run.CheckMode && !p.change.Empty() {
		j.claim = claimFrom(p.target)
	}
	if j.run.CheckMode || !j.options.Wait {
		j.result.Outcome = notWaited
		return nil
	}
	j.result.Outcome, err = j.awaitReady(ctx, p)
	if j.result.Outcome != readiness.AwaitingConsumer || !cdi.AwaitsFilling(j.claim) {
		return err
	}
	if p.op != opCreate && j.claim.Has(cdi.CloneRequest) {
		if err := j.checkSourceRemains(ctx); err != nil {
			j.result.Outcome = ""
			return err
		}
	}
	j.warnOfEmptyDisk()
	return nil
}

func (j *job) warnOfEmptyDisk() {
	risk := ""
	if cdi.DataVolumeOf(j.claim) == "" {
		risk = " KubeVirt holds a VM back only for a claim that a DataVolume owns, so a VM could start on the empty disk."
	}
	j.run.Warn("The disk is empty: CDI's %s waits until a pod uses the claim.%s To fill it now, give immediate_binding: true.", cdi.WorkOf(j.claim), risk)
}

// prepare reads the claim and plans its write.
func (j *job) prepare(ctx context.Context, wanted tree) (plan, error) {
	if err := j.observe(ctx); err != nil {
		return plan{}, err
	}
	observed := j.claim
	if observed.Terminating() {
		observed = pvc.Claim{}
	}
	if j.mustAskToBind(ctx, wanted, observed) {
		wanted = overlay(wanted, tree{"metadata": tree{"annotations": tree{cdi.ImmediateBinding: cdi.ImmediateBindingValue(true)}}})
	}
	p, err := planPresent(wanted, observed, j.options.updateRules())
	j.result.Method = p.op
	if j.claim.Terminating() && (err != nil || !j.options.Wait) {
		return p, ansible.Failf(ansible.OpValidate, "claim %s is being deleted. To make it again once it is gone, give wait: true and all that a new claim needs", j.ref)
	}
	if errors.Is(err, errNoClaim) && cdi.WorkOf(claimFrom(wanted)) == cdi.NoWork {
		// Such a task is meant for a claim that exists.
		return plan{}, j.run.Predict(opPatch, j.ref.String(), ansible.Fail(ansible.OpValidate, err))
	}
	if err == nil && p.grows {
		err = pvc.CheckExpansion(ctx, j.client, j.claim.Class())
	}
	if err != nil {
		return p, ansible.Fail(ansible.OpValidate, err)
	}
	for _, warning := range p.warnings {
		j.run.Warn("%s", warning)
	}
	if target := claimFrom(p.target); cdi.StartsClone(observed, target) {
		if err := j.checkSource(ctx, target); err != nil {
			return p, err
		}
	}
	if j.run.CheckMode && p.op == opCreate {
		if err := j.dryRun(ctx, p); err != nil {
			return p, err
		}
	}
	if j.claim.Terminating() && !j.run.CheckMode {
		if err := j.awaitGone(ctx); err != nil {
			return p, err
		}
		j.claim = pvc.Claim{}
	}
	j.result.Diff = p.change
	return p, nil
}
