// Package kubevirtdatavolume is kubevirt_datavolume: it manages one of CDI's DataVolumes, and waits until its disk is usable or gone.
package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// The outcomes that a plain claim does not have.
const (
	adopted = "adopted"
	paused  = "paused"
)

type result struct {
	Outcome  string          `json:"outcome,omitempty" returned:"on success" doc:"Why the wait ended: populated, adopted, awaiting_consumer, upload_ready, paused, resized, deleted or not_waited."`
	Result   map[string]any  `json:"result" masked:"true" doc:"The DataVolume as last seen, or in check mode as it would be, with secrets masked. Empty if there was none, as when CDI has collected it."`
	Claim    map[string]any  `json:"claim" masked:"true" doc:"Its PersistentVolumeClaim, in the same way."`
	Diff     jsontree.Change `json:"diff" masked:"true" doc:"What was changed or would be, under before and after, with the claim's part under claim. Empty when nothing differs."`
	Duration int             `json:"duration" doc:"Whole seconds spent waiting."`
}

// Module is kubevirt_datavolume.
var Module = ansible.Define(docs, manage)

type job struct {
	diskjob.Job
	options             *options
	result              *result
	volumeRef, claimRef kube.Ref
	// State holds the latest versions that were seen.
	disk.State
	done progress
}

func manage(ctx context.Context, run *ansible.Run, options *options, result *result) (err error) {
	j := &job{
		options: options, result: result,
		volumeRef: cdi.DataVolumes.In(options.Namespace).Named(options.Name), claimRef: kube.Claims.In(options.Namespace).Named(options.Name),
	}
	j.Job = diskjob.Job{
		Run: run, Waits: options.Wait, Timeout: options.WaitTimeout, MaxRestarts: options.MaxImportRestarts,
		Subject: "the disk " + j.volumeRef.String(), Noun: "the disk", ForceOption: "force",
	}
	defer func() {
		result.Result, result.Claim, result.Duration = j.Volume.Tree(), j.Claim.JSON.Tree(), int(j.Spent.Seconds())
	}()
	// Validate has refused a bad spec, unless the task only deletes.
	wanted, _ := options.wanted()
	wanted.MaskSecrets(run)
	if j.Client, err = kube.Open(ctx, options.Connection, run); err != nil {
		return err
	}
	op := diskjob.OpCreate
	if options.State == "absent" {
		op = diskjob.OpDelete
		result.Outcome, err = j.EnsureAbsent(ctx, j.findUnused, j.remains, j.awaitGone)
	} else {
		result.Outcome, err = j.ensurePresent(ctx, wanted)
	}
	if run.CheckMode && errors.Is(err, errNoCDI) {
		result.Outcome = diskjob.NotWaited
		return run.Predict(op, j.volumeRef.String(), err)
	}
	return err
}

// observe reads the claim first. A claim that has an owner then proves that a missing DataVolume was deleted, and is not yet to come.
func (j *job) observe(ctx context.Context) error {
	claim, err := j.ReadClaim(ctx, j.claimRef)
	if err != nil {
		return requestFailed(err)
	}
	j.Claim = claim
	volume, err := j.Client.Get(ctx, j.volumeRef)
	if web.Status(err) == http.StatusNotFound {
		return ansible.Diagnose(errNoCDI, "cdi_missing", nil)
	}
	j.keepVolume(volume)
	return requestFailed(err)
}

var errNoCDI = errors.New("CDI is not installed: the cluster has no DataVolumes of " + cdi.APIVersion)

func requestFailed(err error) error {
	if err == nil {
		return nil
	}
	return ansible.Diagnose(err, "request_failed", nil)
}

// keepVolume takes a newer version. It may hold secrets that this task was not given.
func (j *job) keepVolume(object kube.Object) {
	j.Volume = cdi.DataVolume{Object: object}
	j.Volume.MaskSecrets(j.Run)
}

func (j *job) keepClaim(object kube.Object) { j.Claim = j.ClaimOf(object) }

func (j *job) ensurePresent(ctx context.Context, wanted cdi.DataVolume) (outcome string, err error) {
	err = plan.Converge(ctx, j.Run,
		func(ctx context.Context) (situation, error) { return j.read(ctx, wanted) },
		func(seen situation) (plan.Plan, error) { return j.plan(wanted, seen) })
	if err != nil {
		return "", err
	}
	if !j.WillWait() {
		return diskjob.NotWaited, nil
	}
	switch outcome, err = j.awaitReady(ctx); {
	case outcome == claimstate.AwaitingPodRestart:
		j.Run.Warn("The volume has grown. Its file system grows when a node next mounts it.")
		return claimstate.Resized, nil
	case outcome == claimstate.AwaitingConsumer && j.Volume.Work() == cdi.Clone && !j.Volume.Succeeded():
		if err := j.checkSourceRemains(ctx); err != nil {
			return "", err
		}
	}
	return outcome, err
}

// situation is what a plan is made from, besides the job's State.
type situation struct {
	overheads overhead.Table
	// awaited says that a real run would wait until someone else has made the disk.
	awaited bool
}

func (j *job) read(ctx context.Context, wanted cdi.DataVolume) (seen situation, err error) {
	if err := j.observe(ctx); err != nil {
		return seen, err
	}
	switch seen.awaited, err = j.comesFromElsewhere(ctx, wanted); {
	case err != nil, seen.awaited && j.Run.CheckMode:
		return seen, requestFailed(err)
	case seen.awaited:
		seen.awaited, err = false, j.awaitCreation(ctx)
	case j.IsLeaving():
		err = j.waitOut(ctx, wanted)
	}
	if err != nil {
		return seen, err
	}
	seen.overheads, err = j.OverheadsIf(ctx, j.NeedsOverheads(wanted))
	return seen, requestFailed(err)
}

func (j *job) plan(wanted cdi.DataVolume, seen situation) (plan.Plan, error) {
	missing := func(err error) (plan.Plan, error) {
		return plan.Plan{Missing: err, Writes: []plan.Write{{Op: diskjob.OpPatch, Target: j.volumeRef.String()}}}, nil
	}
	if seen.awaited {
		return missing(errors.New("the disk does not exist"))
	}
	p, err := disk.Plan(wanted, j.State, seen.overheads)
	if err != nil && !j.Volume.Exists() && !j.Claim.Exists() && disk.IsExpected(wanted) {
		return missing(fmt.Errorf("%w. If someone else makes it, give wait_for_creation: true", err))
	}
	if err != nil {
		return plan.Plan{}, err
	}
	prepare := plan.Write{Procedure: func(ctx context.Context) error { return j.prepare(ctx, wanted, p) }}
	return plan.Of(append([]plan.Write{prepare}, j.writes(p)...)...), nil
}

// prepare makes the checks and the waits that only some edits need, and then shows the edits in the result.
func (j *job) prepare(ctx context.Context, wanted cdi.DataVolume, p disk.Edits) (err error) {
	switch {
	case p.Claim.Op == disk.OpResize:
		err = pvc.Refuse("resize_impossible", pvc.CheckExpansion(ctx, j.Client, j.Claim.Class()))
	case p.Volume.Op == diskjob.OpCreate:
		// An adopted claim is not filled from the source.
		if !j.Claim.Exists() {
			err = j.guardSource(ctx, wanted)
		}
		if err == nil && j.Run.CheckMode {
			err = j.dryRun(ctx, p.Volume)
		}
	}
	if err == nil {
		j.show(p)
	}
	return err
}

// comesFromElsewhere reports a missing disk that the task is to wait for: it says so, or it could not make the disk and a VM will.
func (j *job) comesFromElsewhere(ctx context.Context, wanted cdi.DataVolume) (bool, error) {
	switch {
	case j.IsPresent():
		return false, nil
	case j.options.WaitForCreation:
		return true, nil
	case !j.Waits || !disk.IsExpected(wanted):
		return false, nil
	}
	return dependents.HasTemplate(ctx, j.Client, j.volumeRef)
}

// waitOut returns once a disk that is being deleted has made room for a new one. Check mode assumes that it will.
func (j *job) waitOut(ctx context.Context, wanted cdi.DataVolume) error {
	// A DataVolume that CDI is collecting leaves its claim behind.
	staysBehind := disk.State{Claim: j.Claim}.IsCollected()
	if !staysBehind && (disk.CheckComplete(wanted) != nil || !j.Waits) {
		return pvc.Refuse("datavolume_deleted", fmt.Errorf("the disk %s is being deleted. To make it again once it is gone, give wait: true and all that a new disk needs", j.volumeRef))
	}
	if !staysBehind && !j.Run.CheckMode {
		return j.awaitGone(ctx)
	}
	j.Volume = cdi.DataVolume{}
	if j.IsLeaving() {
		j.Claim = pvc.Claim{}
	}
	return nil
}
