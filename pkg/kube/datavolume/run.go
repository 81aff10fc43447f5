package datavolume

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/internal/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/readiness"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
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
	if kube.Code(err) == http.StatusNotFound {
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
	j.claim = storage.ClaimOf(object)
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
	j.result.Outcome, err = j.awaitReady(ctx, done)
	if j.result.Outcome == readiness.AwaitingPodRestart {
		j.result.Outcome = readiness.Resized
		j.run.Warn("The volume has grown. Its file system grows when a node next mounts it.")
	}
	return err
}

// prepare reads the disk and plans its writes.
func (j *job) prepare(ctx context.Context, wanted cdi.DataVolume) (plan, error) {
	if err := j.observe(ctx); err != nil {
		return plan{}, err
	}
	if j.isLeaving() {
		if err := j.waitOut(ctx, wanted); err != nil {
			return plan{}, err
		}
	}
	p, err := planPresent(wanted, j.disk)
	kind, _ := sourceOf(wanted)
	switch {
	case err != nil && kind == "" && !j.volume.Exists() && !j.claim.Exists():
		// A task with no source is meant for a disk that exists.
		return plan{}, j.run.Predict(opPatch, j.volumeRef.String(), err)
	case err != nil:
	case p.volume.op == opCreate:
		if j.run.CheckMode {
			storage.WarnOfMissingNamespace(ctx, j.run, j.client, j.volumeRef.Namespace)
		}
		err = j.guardSource(ctx, wanted)
	case p.claim.op == opResize:
		err = storage.Refuse("resize_impossible", storage.CheckExpansion(ctx, j.client, j.claim.Class()))
	}
	if err != nil {
		return p, err
	}
	for _, warning := range p.warnings {
		j.run.Warn("%s", warning)
	}
	return p, nil
}

// waitOut returns once a disk that is being deleted has made room for a new one. Check mode assumes that it will.
func (j *job) waitOut(ctx context.Context, wanted cdi.DataVolume) error {
	// A DataVolume that CDI is collecting leaves its claim behind.
	staysBehind := disk{claim: j.claim}.isCollected()
	if !staysBehind && (checkComplete(wanted) != nil || !j.options.Wait) {
		return storage.Refuse("datavolume_deleted", fmt.Errorf("the disk %s is being deleted. To make it again once it is gone, give wait: true and all that a new disk needs", j.volumeRef))
	}
	if !staysBehind && !j.run.CheckMode {
		return j.awaitGone(ctx)
	}
	j.volume = cdi.DataVolume{}
	if j.isLeaving() {
		j.claim = storage.Claim{}
	}
	return nil
}

func (j *job) ensureAbsent(ctx context.Context) error {
	err := retryConflicts(ctx, func() error {
		if err := j.observe(ctx); err != nil {
			return err
		}
		j.result.Diff = jsontree.Change{}
		switch {
		case j.isLeaving():
		case j.volume.Exists():
			return j.delete(ctx, j.volumeRef, j.volume.Object, j.keepVolume)
		case j.isCollected():
			return j.delete(ctx, j.claimRef, j.claim.JSON, j.keepClaim)
		case j.claim.Exists():
			j.run.Warn("The claim of that name was left alone, since no DataVolume of that name manages it.")
		}
		return nil
	})
	isThere := j.volume.Exists() || j.isLeaving() || j.isCollected()
	switch {
	case err != nil:
		return err
	case isThere && (j.run.CheckMode || !j.options.Wait):
		j.result.Outcome = notWaited
		return nil
	case isThere:
		if err := j.awaitGone(ctx); err != nil {
			return err
		}
	}
	j.result.Outcome = deleted
	return nil
}

// delete removes the DataVolume, whose claim follows it, or a claim that has outlived its DataVolume.
func (j *job) delete(ctx context.Context, ref kube.Ref, object kube.Object, keep func(kube.Object)) error {
	virtualMachine := virtualMachineOf(object)
	if !j.options.Force {
		pods, err := j.podsThatUseIt(ctx)
		if err != nil {
			return err
		}
		if err := checkUnused(virtualMachine, pods); err != nil {
			return err
		}
	}
	if virtualMachine != "" {
		j.run.Warn("The VirtualMachine %s controls this disk, so KubeVirt may make it again from its template.", virtualMachine)
	}
	before := object.Tree()
	delete(jsontree.Branch(before, "metadata"), "managedFields")
	j.result.Diff = jsontree.Change{Before: before, After: tree{}}
	return j.explain(opDelete, j.run.Apply(ctx, storage.Deletion(j.client, opDelete, ref, object.UID(), keep)))
}

func (j *job) podsThatUseIt(ctx context.Context) (names []string, err error) {
	if j.isBlocked() {
		// The claim is someone else's, and stays.
		return nil, nil
	}
	_, err = j.client.Each(ctx, kube.Query{Ref: kube.Pods.In(j.claimRef.Namespace)}, func(object kube.Object) {
		if pod := kube.Decode[corev1.Pod](object); usesDisk(pod, j.claimRef.Name, j.claim) {
			names = append(names, pod.Name)
		}
	})
	if kube.IsForbidden(err) {
		return nil, storage.Refuse("permission_missing", errors.New("the disk was not deleted, because this user may not list pods to see whether one uses it. "+
			"Grant that, or give force: true"))
	}
	return names, requestFailed(err)
}
