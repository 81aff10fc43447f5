package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/readiness"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// conflictLimit is how long a write is planned again while others keep changing the disk.
const conflictLimit = 30 * time.Second

type job struct {
	run                 *ansible.Run
	options             *options
	result              *result
	client              *kube.Client
	volumeRef, claimRef kube.Ref
	// disk holds the latest versions that were seen.
	disk
	budget *readiness.Budget
}

func run(ctx context.Context, run *ansible.Run, options *options, result *result) error {
	j := &job{
		run: run, options: options, result: result, budget: &readiness.Budget{Seconds: options.WaitTimeout},
		volumeRef: cdi.DataVolumes.In(options.Namespace).Named(options.Name), claimRef: kube.Claims.In(options.Namespace).Named(options.Name),
	}
	defer j.report()
	// Validate has refused a bad spec, unless the task only deletes.
	wanted, _ := options.wanted()
	j.maskSecrets(wanted)
	var err error
	if j.client, err = kube.Open(ctx, options.Connection, run); err != nil {
		return err
	}
	op := opCreate
	if options.State == "absent" {
		op, err = opDelete, j.ensureAbsent(ctx)
	} else {
		err = j.ensurePresent(ctx, wanted)
	}
	if run.CheckMode && errors.Is(err, errNoCDI) {
		result.Outcome = notWaited
		return run.Predict(op, j.volumeRef.String(), err)
	}
	return err
}

func (j *job) report() {
	j.result.Result, j.result.Claim = j.volume.Tree(), j.claim.JSON.Tree()
	j.result.Duration = int(j.budget.Spent.Seconds())
}

// observe reads the claim first. A claim that has an owner then proves that a missing DataVolume was deleted, and is not yet to come.
func (j *job) observe(ctx context.Context) error {
	j.run.Step(ansible.OpLookup)
	claim, err := j.client.Get(ctx, j.claimRef)
	if err != nil {
		return requestFailed(kube.AtConnect(err))
	}
	j.keepClaim(claim)
	volume, err := j.client.Get(ctx, j.volumeRef)
	if web.Status(err) == http.StatusNotFound {
		return cdiMissing()
	}
	j.keepVolume(volume)
	return requestFailed(err)
}

var errNoCDI = errors.New("CDI is not installed: the cluster has no DataVolumes of " + cdi.APIVersion)

func cdiMissing() error { return ansible.Diagnose(errNoCDI, "cdi_missing", nil) }

func requestFailed(err error) error {
	if err == nil {
		return nil
	}
	return ansible.Diagnose(err, "request_failed", nil)
}

// keepVolume takes a newer version. It may hold secrets that this task was not given.
func (j *job) keepVolume(object kube.Object) {
	j.volume = cdi.DataVolume{Object: object}
	j.maskSecrets(j.volume)
}

func (j *job) maskSecrets(volume cdi.DataVolume) {
	_, source := sourceOf(volume)
	j.run.AddURL(source.Text("url"))
	for _, secret := range volume.Secrets() {
		j.run.AddSecret(secret)
	}
}

func (j *job) keepClaim(object kube.Object) {
	j.claim = pvc.ClaimOf(object)
	cdi.MaskSecrets(j.run, j.claim)
}

// retryConflicts repeats observe, plan and apply when a write finds that the disk has changed under it.
func retryConflicts(ctx context.Context, attempt func() error) error {
	return wait.RetryConflicts(ctx, conflictLimit, func(err error) bool { return errors.Is(err, errConflict) }, attempt)
}

func (j *job) ensurePresent(ctx context.Context, wanted cdi.DataVolume) error {
	var done progress
	err := retryConflicts(ctx, func() error {
		p, err := j.prepare(ctx, wanted)
		if err != nil {
			return err
		}
		return j.apply(ctx, p, &done)
	})
	if err != nil {
		return err
	}
	if j.run.CheckMode || !j.options.Wait {
		j.result.Outcome = notWaited
		return nil
	}
	outcome, err := j.awaitReady(ctx, done)
	switch {
	case outcome == readiness.AwaitingPodRestart:
		outcome = readiness.Resized
		j.run.Warn("The volume has grown. Its file system grows when a node next mounts it.")
	case outcome == readiness.AwaitingConsumer && j.volume.Work() == cdi.Clone && !j.volume.Succeeded():
		err = j.checkSourceRemains(ctx)
	}
	if err == nil {
		j.result.Outcome = outcome
	}
	return err
}

// prepare reads the disk and plans its writes.
func (j *job) prepare(ctx context.Context, wanted cdi.DataVolume) (plan, error) {
	if err := j.observe(ctx); err != nil {
		return plan{}, err
	}
	switch awaited, err := j.comesFromElsewhere(ctx, wanted); {
	case err != nil:
		return plan{}, requestFailed(err)
	case awaited && j.run.CheckMode:
		return plan{}, j.run.Predict(opPatch, j.volumeRef.String(), errors.New("the disk does not exist"))
	case awaited:
		if err := j.awaitCreation(ctx); err != nil {
			return plan{}, err
		}
	case j.isLeaving():
		if err := j.waitOut(ctx, wanted); err != nil {
			return plan{}, err
		}
	}
	p, err := j.makePlan(ctx, wanted)
	if err != nil && expectsDisk(wanted) && !j.volume.Exists() && !j.claim.Exists() {
		err = fmt.Errorf("%w. If someone else makes it, give wait_for_creation: true", err)
		return plan{}, j.run.Predict(opPatch, j.volumeRef.String(), err)
	}
	if err != nil {
		return p, err
	}
	for _, warning := range p.warnings {
		j.run.Warn("%s", warning)
	}
	return p, nil
}

// makePlan is planPresent, with the reads that only some plans need.
func (j *job) makePlan(ctx context.Context, wanted cdi.DataVolume) (p plan, err error) {
	var overheads overhead.Table
	if j.needsOverheads(wanted) {
		if overheads, err = overhead.Read(ctx, j.run, j.client); err != nil {
			return p, requestFailed(err)
		}
	}
	switch p, err = planPresent(wanted, j.disk, overheads); {
	case err != nil:
	case p.claim.op == opResize:
		err = pvc.Refuse("resize_impossible", pvc.CheckExpansion(ctx, j.client, j.claim.Class()))
	case p.volume.op == opCreate:
		// An adopted claim is not filled from the source.
		if !j.claim.Exists() {
			err = j.guardSource(ctx, wanted)
		}
		if err == nil && j.run.CheckMode {
			err = j.dryRun(ctx, p.volume.target)
		}
	}
	return p, err
}

// comesFromElsewhere reports a missing disk that the task is to wait for: it says so, or it could not make the disk and a VM will.
func (j *job) comesFromElsewhere(ctx context.Context, wanted cdi.DataVolume) (bool, error) {
	switch {
	case j.isPresent():
		return false, nil
	case j.options.WaitForCreation:
		return true, nil
	case !j.options.Wait || !expectsDisk(wanted):
		return false, nil
	}
	return dependents.HasTemplate(ctx, j.client, j.volumeRef)
}

// waitOut returns once a disk that is being deleted has made room for a new one. Check mode assumes that it will.
func (j *job) waitOut(ctx context.Context, wanted cdi.DataVolume) error {
	// A DataVolume that CDI is collecting leaves its claim behind.
	staysBehind := disk{claim: j.claim}.isCollected()
	if !staysBehind && (checkComplete(wanted) != nil || !j.options.Wait) {
		return pvc.Refuse("datavolume_deleted", fmt.Errorf("the disk %s is being deleted. To make it again once it is gone, give wait: true and all that a new disk needs", j.volumeRef))
	}
	if !staysBehind && !j.run.CheckMode {
		return j.awaitGone(ctx)
	}
	j.volume = cdi.DataVolume{}
	if j.isLeaving() {
		j.claim = pvc.Claim{}
	}
	return nil
}
