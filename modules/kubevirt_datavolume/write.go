package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/pattern"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// progress is what the task's writes have done. It outlasts a plan, since a conflict at the second write brings a new one.
type progress struct {
	datavolume.Written
	// volumeEdit is kept for the diff.
	volumeEdit diskjob.Edit
}

// show puts the edits' warnings and diff in the result, and in check mode the objects as they would be.
func (j *job) show(p disk.Edits) {
	for _, warning := range p.Warnings {
		j.Run.Warn("%s", warning)
	}
	if j.Run.CheckMode && !p.Volume.Change.Empty() {
		j.KeepVolume(kube.ObjectOf(p.Volume.Target))
	}
	if j.Run.CheckMode && !p.Claim.Change.Empty() {
		j.KeepClaim(kube.ObjectOf(p.Claim.Target))
	}
	if j.done.Version != "" && p.Volume.Change.Empty() {
		p.Volume = j.done.volumeEdit
	}
	j.done.volumeEdit, j.result.Diff = p.Volume, p.Diff()
}

func (j *job) writes(p disk.Edits) (writes []plan.Write) {
	if !p.Volume.Change.Empty() {
		writes = append(writes, j.write(p.Volume, j.VolumeRef, j.Volume.Object, func(written kube.Object) {
			j.KeepVolume(written)
			j.done.Version, j.done.Appended = written.ResourceVersion(), p.Appends
		}))
	}
	if !p.Claim.Change.Empty() {
		// The wait is for a resize even if someone else's overtakes this one.
		note := plan.Write{Procedure: func(context.Context) error { j.done.Resized = p.Claim.Op == disk.OpResize; return nil }}
		writes = append(writes, note, j.write(p.Claim, j.ClaimRef, j.Claim.JSON, j.KeepClaim))
	}
	return writes
}

func (j *job) write(edit diskjob.Edit, ref kube.Ref, before kube.Object, keep func(kube.Object)) plan.Write {
	writer := j.writer(edit, ref, before, keep)
	if edit.Op == diskjob.OpCreate {
		return j.withGrace(writer.Create(edit.Target), disk.VolumeFrom(edit.Target))
	}
	return writer.Patch(kube.Patch{Type: kube.MergePatch, Body: edit.Patch(before)})
}

func (j *job) writer(edit diskjob.Edit, ref kube.Ref, before kube.Object, keep func(kube.Object)) kube.Writer {
	writer := j.Writer(edit.Op, ref, before, j.Claim.Class(), keep)
	writer.Diagnosed, writer.Shows = true, func(now kube.Object) bool { return showsIn(edit, now) }
	reword := writer.Reword
	writer.Reword = func(err error) (string, error) {
		if cause, missing := missingSource(err, disk.VolumeFrom(edit.Target)); missing != nil {
			return cause, fmt.Errorf("CDI refuses to %s %s, because %w. Correct the name, or make that first", edit.Op, j.Subject, missing)
		}
		if edit.Op == diskjob.OpCreate && kube.IsUnserved(err) && !kube.LacksNamespace(err) {
			return "cdi_missing", datavolume.ErrNoCDI
		}
		return reword(err)
	}
	return writer
}

// showsIn reports whether an object is as the edit leaves it. The server may have respelled a size.
func showsIn(edit diskjob.Edit, object kube.Object) bool {
	patch := edit.Change.Patch()
	if edit.Op == disk.OpResize {
		delete(patch, "spec")
		if pvc.ClaimOf(object).Request().Bytes != pvc.ClaimOf(kube.ObjectOf(edit.Target)).Request().Bytes {
			return false
		}
	}
	return jsontree.Contains(object.Tree(), patch)
}

var webhookMisses = pattern.Lazy(`cdi\.kubevirt\.io" denied the request: *(datasources\.cdi\.kubevirt\.io|namespaces) "([^"]+)" not found`)

// missingSource rewords the refusal of CDI's webhook to admit a clone whose DataSource or source namespace
// does not exist. For any other error both results are zero.
func missingSource(err error, volume cdi.DataVolume) (cause string, missing error) {
	if err == nil {
		return "", nil
	}
	switch found := webhookMisses().FindStringSubmatch(err.Error()); {
	case found == nil:
		return "", nil
	case found[1] == "namespaces":
		return "clone_source_missing", fmt.Errorf("the source's namespace %s does not exist", found[2])
	default:
		_, settings := datavolume.SourceOf(volume)
		return "data_source_missing", fmt.Errorf("the DataSource %s does not exist", datavolume.ReferenceIn(settings, volume).Named(found[2]))
	}
}

// withGrace gives a source that the webhook misses the same grace as one that CDI's controller misses.
func (j *job) withGrace(write plan.Write, volume cdi.DataVolume) plan.Write {
	create := write.Do
	write.Do = func(ctx context.Context) error {
		started, grace := time.Now(), min(datavolume.StartGrace, j.TimeLeft())
		mayYetCome := func(err error) bool {
			_, missing := missingSource(err, volume)
			return missing != nil && j.Waits && time.Since(started) < grace
		}
		lastTry := started
		defer func() { j.Spent += lastTry.Sub(started) }()
		return web.ResendWrite(ctx, mayYetCome, func() error {
			lastTry = time.Now()
			return create(ctx)
		})
	}
	return write
}

// dryRun has CDI's webhook judge a new DataVolume in check mode.
func (j *job) dryRun(ctx context.Context, edit diskjob.Edit) error {
	err := j.DryRun(ctx, j.VolumeRef, edit.Target)
	switch _, missing := missingSource(err, disk.VolumeFrom(edit.Target)); {
	case err == nil:
	case missing != nil:
		j.Run.WarnUnvalidated(missing)
	case strings.Contains(err.Error(), "DataSource may not be ready yet"):
		j.Run.WarnUnvalidated(errors.New("its DataSource names no claim or snapshot yet"))
	case strings.Contains(err.Error(), "Destination PVC") && !j.Claim.Exists():
		// The webhook sees the claim that a real run would wait out.
	default:
		return j.writer(edit, j.VolumeRef, kube.Object{}, nil).Explain(err)
	}
	return nil
}
