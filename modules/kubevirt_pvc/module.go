// Package kubevirtpvc is kubevirt_pvc: it manages one PersistentVolumeClaim, and waits until it is usable or gone.
package kubevirtpvc

import (
	"context"
	"errors"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/plan"
)

// result has community.kubevirt's keys, and outcome.
type result struct {
	Outcome  string          `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: bound, awaiting_consumer, populated, upload_ready, resized, awaiting_pod_restart, deleted or not_waited."`
	Method   string          `json:"method,omitempty" returned:"once the claim has been read" doc:"The write that the task makes when one is needed: create, patch, replace or delete."`
	Result   map[string]any  `json:"result" masked:"true" doc:"The claim as last seen, or in check mode as it would be, with secrets masked. Empty if there was none."`
	Diff     jsontree.Change `json:"diff" masked:"true" doc:"What was changed or would be, under before and after. Empty when nothing differs."`
	Duration int             `json:"duration" doc:"Whole seconds spent waiting."`
}

// Module is kubevirt_pvc.
var Module = ansible.Define(docs, manage)

type job struct {
	diskjob.Job
	options *options
	result  *result
	ref     kube.Ref
	// claim is the latest version that was seen; it does not exist before its creation.
	claim pvc.Claim
	// planned is the latest plan's update.
	planned update
}

func manage(ctx context.Context, run *ansible.Run, options *options, result *result) (err error) {
	j := &job{options: options, result: result, ref: kube.Claims.In(options.Namespace).Named(options.Name)}
	j.Job = diskjob.Job{
		Run: run, Waits: options.Wait, Timeout: options.WaitTimeout, MaxRestarts: options.MaxImportRestarts,
		Subject: "claim " + j.ref.String(), Noun: "the claim", ForceOption: "delete_in_use",
	}
	defer func() { result.Result, result.Duration = j.claim.JSON.Tree(), int(j.Spent.Seconds()) }()
	// Validate has refused a bad definition.
	wanted, _ := options.wanted()
	cdi.MaskSecrets(run, claimFrom(wanted))
	if j.Client, err = kube.Open(ctx, options.Connection, run); err != nil {
		return err
	}
	if options.State == "absent" {
		result.Outcome, err = j.EnsureAbsent(ctx, j.findUnused, func() bool { return j.claim.Exists() }, j.awaitGone)
	} else {
		result.Outcome, err = j.ensurePresent(ctx, wanted)
	}
	return err
}

func (j *job) ensurePresent(ctx context.Context, wanted tree) (outcome string, err error) {
	err = plan.Converge(ctx, j.Run, func(ctx context.Context) (situation, error) { return j.read(ctx, wanted) }, j.plan)
	if err != nil {
		return "", err
	}
	if j.Run.CheckMode && !j.planned.Change.Empty() {
		j.claim = claimFrom(j.planned.Target)
	}
	if !j.WillWait() {
		return diskjob.NotWaited, nil
	}
	outcome, err = j.awaitReady(ctx, j.planned)
	if outcome != claimstate.AwaitingConsumer || !cdi.AwaitsFilling(j.claim) {
		return outcome, err
	}
	if j.planned.Op != diskjob.OpCreate && j.claim.Has(cdi.CloneRequest) {
		if err := j.checkSourceRemains(ctx); err != nil {
			return "", err
		}
	}
	j.warnOfEmptyDisk()
	return outcome, nil
}

func (j *job) warnOfEmptyDisk() {
	risk := ""
	if cdi.DataVolumeOf(j.claim) == "" {
		risk = " KubeVirt holds a VM back only for a claim that a DataVolume owns, so a VM could start on the empty disk."
	}
	j.Run.Warn("The disk is empty: CDI's %s waits until a pod uses the claim.%s To fill it now, give immediate_binding: true.", cdi.WorkOf(j.claim), risk)
}

// situation is what a plan is made from. A claim that is being deleted counts as none.
type situation struct {
	wanted   tree
	observed pvc.Claim
}

func (j *job) read(ctx context.Context, wanted tree) (seen situation, err error) {
	if j.claim, err = j.ReadClaim(ctx, j.ref); err != nil {
		return seen, err
	}
	if !j.claim.Terminating() {
		seen.observed = j.claim
	}
	seen.wanted = wanted
	if j.mustAskToBind(ctx, wanted, seen.observed) {
		seen.wanted = overlay(wanted, tree{"metadata": tree{"annotations": tree{cdi.ImmediateBinding: cdi.ImmediateBindingValue(true)}}})
	}
	return seen, nil
}

func (j *job) plan(seen situation) (plan.Plan, error) {
	p, err := planPresent(seen.wanted, seen.observed, j.options.updateRules())
	j.planned, j.result.Method = update{}, p.Op
	switch {
	case j.claim.Terminating() && (err != nil || !j.Waits):
		return plan.Plan{}, fmt.Errorf("claim %s is being deleted. To make it again once it is gone, give wait: true and all that a new claim needs", j.ref)
	case errors.Is(err, errNoClaim) && cdi.WorkOf(claimFrom(seen.wanted)) == cdi.NoWork:
		// Such a task is meant for a claim that exists.
		return plan.Plan{Missing: err, Writes: []plan.Write{{Op: diskjob.OpPatch, Target: j.ref.String()}}}, nil
	case err != nil:
		return plan.Plan{}, err
	case p.Change.Empty():
		j.result.Diff = p.Change
		return plan.Plan{}, nil
	}
	j.planned = p
	prepare := plan.Write{Procedure: func(ctx context.Context) error { return j.prepare(ctx, p, seen.observed) }}
	return plan.Plan{Writes: []plan.Write{prepare, j.write(p, seen)}, Warnings: p.warnings}, nil
}

// prepare makes the checks and the waits that only some writes need.
func (j *job) prepare(ctx context.Context, p update, observed pvc.Claim) error {
	if p.grows {
		if err := pvc.CheckExpansion(ctx, j.Client, observed.Class()); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
	}
	if target := claimFrom(p.Target); cdi.StartsClone(observed, target) {
		if err := j.checkSource(ctx, target); err != nil {
			return err
		}
	}
	if j.Run.CheckMode && p.Op == diskjob.OpCreate {
		if err := j.dryRun(ctx, p.Target); err != nil {
			return err
		}
	}
	if j.claim.Terminating() && !j.Run.CheckMode {
		if err := j.awaitGone(ctx); err != nil {
			return err
		}
		j.claim = pvc.Claim{}
	}
	j.result.Diff = p.Change
	return nil
}

// mustAskToBind reports whether a task that gives a source, and waits, could otherwise end with an empty disk.
// KubeVirt would start a VM on that, since no DataVolume owns the claim.
func (j *job) mustAskToBind(ctx context.Context, wanted tree, observed pvc.Claim) bool {
	_, chosen := jsontree.Branch(wanted, "metadata", "annotations")[cdi.ImmediateBinding]
	switch {
	case chosen || !j.Waits || cdi.WorkOf(claimFrom(jsontree.WithoutNulls(wanted))) == cdi.NoWork:
		return false
	case !observed.Exists():
		return true
	case !observed.Pending() || !cdi.AwaitsFilling(observed) || claimstate.AboutToBind(observed):
		return false
	}
	// An existing claim is spared the write if its class is known to bind at once.
	class, _ := pvc.ReadClass(ctx, j.Client, observed.Class())
	return !class.Found() || class.WaitsForConsumer()
}
