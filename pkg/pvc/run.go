package pvc

import (
	"context"
	"errors"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/wait"
)

// contestLimit is how long a write is planned again while others keep changing the claim.
const contestLimit = 30 * time.Second

type job struct {
	run     *ansible.Run
	options *Options
	result  *Result
	client  *kube.Client
	ref     kube.Ref
	// claim is the latest sight of it; it does not exist before its creation.
	claim kube.Object
	// waited is the time that has been spent of wait_timeout.
	waited time.Duration
}

func run(ctx context.Context, run *ansible.Run, options *Options, result *Result) error {
	j := &job{run: run, options: options, result: result, ref: kube.Claims.In(options.Namespace).Named(options.Name)}
	defer j.report()
	var err error
	if j.client, err = kube.Connect(options.Connection, run); err != nil {
		return err
	}
	if options.State == "absent" {
		return j.ensureAbsent(ctx)
	}
	return j.ensurePresent(ctx)
}

func (j *job) report() {
	j.result.Result = j.claim.Tree()
	j.result.Duration = int(j.waited.Seconds())
}

func (j *job) observe(ctx context.Context) error {
	j.run.Step(ansible.OpLookup)
	claim, err := j.client.Get(ctx, j.ref)
	j.keep(claim)
	return kube.AtConnect(err)
}

// keep takes a sight of the claim. CDI's messages may quote parts of its URL, which this task need not have been given.
func (j *job) keep(claim kube.Object) {
	j.claim = claim
	j.run.AddURL(claim.Annotation(importEndpoint).String())
}

// untilUncontested repeats observe, plan and apply when a write finds that the claim has changed under it.
func untilUncontested(ctx context.Context, attempt func() error) error {
	var first time.Time
	return wait.Retry(ctx, func(err error) bool {
		if first.IsZero() {
			first = time.Now()
		}
		return errors.Is(err, errContested) && time.Since(first) < contestLimit
	}, attempt)
}

func (j *job) ensurePresent(ctx context.Context) error {
	wanted, err := j.options.wanted()
	if err != nil {
		return ansible.Fail(ansible.OpArgs, err)
	}
	var p plan
	err = untilUncontested(ctx, func() (err error) {
		if p, err = j.prepare(ctx, wanted); err != nil || p.change.empty() {
			return err
		}
		return j.write(ctx, wanted, p)
	})
	if err != nil {
		return err
	}
	if j.run.CheckMode && !p.change.empty() {
		j.claim = kube.ObjectOf(p.target)
	}
	if j.run.CheckMode || !j.options.Wait {
		j.result.Outcome = notWaited
		return nil
	}
	j.result.Outcome, err = j.awaitReady(ctx, p)
	if j.result.Outcome == awaitingConsumer && awaitsFilling(j.claim) {
		j.warnOfEmptyDisk()
	}
	return err
}

func (j *job) warnOfEmptyDisk() {
	risk := ""
	if dataVolumeOf(j.claim) == "" {
		risk = " KubeVirt holds a VM back only for a claim that a DataVolume owns, so a VM could start on the empty disk."
	}
	j.run.Warn("The disk is empty: CDI's %s waits until a pod uses the claim.%s To fill it now, give immediate_binding: true.", workOf(j.claim), risk)
}

// prepare reads the claim and plans its write.
func (j *job) prepare(ctx context.Context, wanted tree) (plan, error) {
	if err := j.observe(ctx); err != nil {
		return plan{}, err
	}
	observed := j.claim
	if observed.Terminating() {
		observed = kube.Object{}
	}
	p, err := planPresent(wanted, observed, j.options.updateRules())
	j.result.Method = p.op
	if j.claim.Terminating() && (err != nil || !j.options.Wait) {
		return p, ansible.Failf(ansible.OpValidate, "claim %s is being deleted. To make it again once it is gone, give wait: true and all that a new claim needs", j.ref)
	}
	if err == nil && p.grows {
		err = j.checkClassExpands(ctx)
	}
	if err != nil {
		return p, ansible.Fail(ansible.OpValidate, err)
	}
	for _, warning := range p.warnings {
		j.run.Warn("%s", warning)
	}
	if target := kube.ObjectOf(p.target); startsClone(observed, target) {
		if err := j.checkSource(ctx, target); err != nil {
			return p, err
		}
	}
	if j.claim.Terminating() && !j.run.CheckMode {
		if err := j.awaitGone(ctx); err != nil {
			return p, err
		}
		j.claim = kube.Object{}
	}
	j.result.Diff = p.change
	return p, nil
}

func (j *job) checkClassExpands(ctx context.Context) error {
	class, err := j.readClass(ctx, classOf(j.claim))
	if kube.IsForbidden(err) {
		// The server will say.
		return nil
	}
	if err != nil {
		return ansible.Fail(ansible.OpLookup, err)
	}
	return checkExpansion(classOf(j.claim), class)
}

func (j *job) readClass(ctx context.Context, name string) (kube.Object, error) {
	if name == "" {
		return kube.Object{}, nil
	}
	return j.client.Get(ctx, kube.StorageClasses.In("").Named(name))
}

func (j *job) ensureAbsent(ctx context.Context) error {
	err := untilUncontested(ctx, func() error {
		if err := j.observe(ctx); err != nil {
			return err
		}
		j.result.Method, j.result.Diff = opDelete, change{}
		if !j.claim.Exists() || j.claim.Terminating() {
			return nil
		}
		before := j.claim.Tree()
		delete(branch(before, "metadata"), "managedFields")
		j.result.Diff = compare(before, tree{})
		if owner := dataVolumeOf(j.claim); owner != "" {
			j.run.Warn("The DataVolume %s controls this claim, so CDI will make it again and fill it anew. To remove the disk, delete the DataVolume.", owner)
		}
		return j.delete(ctx)
	})
	switch {
	case err != nil:
		return err
	case j.claim.Exists() && (j.run.CheckMode || !j.options.Wait):
		j.result.Outcome = notWaited
		return nil
	case j.claim.Exists():
		if err := j.awaitGone(ctx); err != nil {
			return err
		}
	}
	j.result.Outcome = deleted
	return nil
}
