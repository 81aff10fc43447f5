// Package kubevirtdatavolume is kubevirt_datavolume: it manages one of CDI's DataVolumes, and waits until its disk is usable or gone.
package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/plan"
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
	datavolume.Task
	options *options
	result  *result
	done    progress
}

func manage(ctx context.Context, run *ansible.Run, options *options, result *result) (err error) {
	j := &job{options: options, result: result, Task: datavolume.TaskFor(diskjob.Job{
		Run: run, Waits: options.Wait, Timeout: options.WaitTimeout, MaxRestarts: options.MaxImportRestarts,
		Subject: "the disk " + options.Subject(), Noun: "the disk", ForceOption: "force",
	}, options.Namespace, options.Name)}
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
		result.Outcome, err = j.EnsureAbsent(ctx, j.findUnused, j.remains, j.AwaitGone)
	} else {
		result.Outcome, err = j.ensurePresent(ctx, wanted)
	}
	if run.CheckMode && errors.Is(err, datavolume.ErrNoCDI) {
		result.Outcome = diskjob.NotWaited
		return run.Predict(op, j.VolumeRef.String(), err)
	}
	return err
}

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
	switch outcome, err = j.AwaitReady(ctx, j.done.Written); {
	case outcome == claimstate.AwaitingPodRestart:
		j.Run.Warn("The volume has grown. Its file system grows when a node next mounts it.")
		return claimstate.Resized, nil
	case outcome == claimstate.AwaitingConsumer && j.Volume.Work() == cdi.Clone && !j.Volume.Succeeded():
		if err := j.CheckSourceRemains(ctx); err != nil {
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
	if err := j.Observe(ctx); err != nil {
		return seen, err
	}
	switch seen.awaited, err = j.comesFromElsewhere(ctx, wanted); {
	case err != nil, seen.awaited && j.Run.CheckMode:
		return seen, datavolume.RequestFailed(err)
	case seen.awaited:
		seen.awaited, err = false, j.AwaitCreation(ctx)
	case j.IsLeaving():
		err = j.waitOut(ctx, wanted)
	}
	if err != nil {
		return seen, err
	}
	seen.overheads, err = j.OverheadsIf(ctx, disk.NeedsOverheads(j.State, wanted))
	return seen, datavolume.RequestFailed(err)
}

func (j *job) plan(wanted cdi.DataVolume, seen situation) (plan.Plan, error) {
	missing := func(err error) (plan.Plan, error) {
		return plan.Plan{Missing: err, Writes: []plan.Write{{Op: diskjob.OpPatch, Target: j.VolumeRef.String()}}}, nil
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
			err = j.GuardSource(ctx, wanted)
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
	return dependents.HasTemplate(ctx, j.Client, j.VolumeRef)
}

// waitOut returns once a disk that is being deleted has made room for a new one. Check mode assumes that it will.
func (j *job) waitOut(ctx context.Context, wanted cdi.DataVolume) error {
	// A DataVolume that CDI is collecting leaves its claim behind.
	staysBehind := datavolume.State{Claim: j.Claim}.IsCollected()
	if !staysBehind && (disk.CheckComplete(wanted) != nil || !j.Waits) {
		return pvc.Refuse("datavolume_deleted", fmt.Errorf("the disk %s is being deleted. To make it again once it is gone, give wait: true and all that a new disk needs", j.VolumeRef))
	}
	if !staysBehind && !j.Run.CheckMode {
		return j.AwaitGone(ctx)
	}
	j.Volume = cdi.DataVolume{}
	if j.IsLeaving() {
		j.Claim = pvc.Claim{}
	}
	return nil
}
