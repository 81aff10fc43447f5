package datavolume

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// origin is what could be learned of a clone's source.
type origin struct {
	// dataSource is the one that the DataVolume names, or the one that this leads to.
	dataSource        kube.Ref
	dataSourceMissing bool
	// dataSourceEmpty says that it names no claim or snapshot yet, as while its first import runs.
	dataSourceEmpty bool
	// ref is the claim or the snapshot to copy. If read is set, claim or snapshot holds it.
	ref      kube.Ref
	read     bool
	claim    pvc.Claim
	snapshot kube.Object
	// volume is the DataVolume of a claim that is not bound yet, and bindsLate what its class says where no DataVolume does.
	volume    cdi.DataVolume
	bindsLate bool
	// facts explains a claim that is not filled.
	facts pvc.Evidence
}

// findOrigin follows a clone to what it copies. It notes in facts what it may not read.
func (t *Task) findOrigin(ctx context.Context, volume cdi.DataVolume, facts *pvc.Evidence) (found origin) {
	source, reference := volume.Part("spec.source"), volume.Part("spec.sourceRef")
	// CDI lets one DataSource point at another, and no further.
	for hops := 0; reference.Exists() && hops < 2; hops++ {
		found.dataSource = ReferenceIn(reference, volume)
		found.dataSource.Resource = cdi.DataSources
		dataSource, read := facts.Get(ctx, t.Client, found.dataSource)
		if !read {
			return found
		}
		source, reference = dataSource.Part("spec.source"), dataSource.Part("spec.source.dataSource")
		found.dataSourceMissing, found.dataSourceEmpty = !dataSource.Exists(), len(source.Map()) == 0
	}
	switch {
	case source.Get("pvc").Exists():
		found.ref = ReferenceIn(source.Part("pvc"), volume)
		found.ref.Resource = kube.Claims
		t.readSourceClaim(ctx, &found, facts)
	case source.Get("snapshot").Exists():
		found.ref = ReferenceIn(source.Part("snapshot"), volume)
		found.ref.Resource = cdi.Snapshots
		found.snapshot, found.read = facts.Get(ctx, t.Client, found.ref)
	}
	return found
}

func (t *Task) readSourceClaim(ctx context.Context, found *origin, facts *pvc.Evidence) {
	claim, read := facts.Get(ctx, t.Client, found.ref)
	found.claim, found.read = t.ClaimOf(claim), read
	if read && found.claim.Pending() {
		found.volume.Object, _ = facts.Get(ctx, t.Client, cdi.DataVolumes.In(found.ref.Namespace).Named(found.ref.Name))
		found.bindsLate = !found.isBeingMade() && claimstate.BindsLate(ctx, t.Client, found.claim)
	}
}

func (o origin) exists() bool { return o.claim.Exists() || o.snapshot.Exists() }

func (o origin) isBeingMade() bool {
	return o.volume.Exists() && !o.volume.Terminating() && !o.volume.Succeeded()
}

// missing names the part of the source that is known not to exist.
func (o origin) missing() error {
	switch {
	case o.dataSourceMissing:
		return fmt.Errorf("the DataSource %s does not exist", o.dataSource)
	case o.read && !o.exists():
		return fmt.Errorf("the source %s does not exist", o.ref)
	}
	return nil
}

func (o origin) describe() string {
	if o.dataSource.Name != "" {
		return fmt.Sprintf("the source %s of its DataSource %s", o.ref, o.dataSource)
	}
	return "its source " + o.ref.String()
}

// awaitsConsumer finds a source that stays empty, since a clone is no consumer. Otherwise it returns nil.
func (o origin) awaitsConsumer() error {
	if !o.bindsLate && !awaitsConsumer(State{Volume: o.volume, Claim: o.claim}) {
		return nil
	}
	return claimstate.SourceAwaitsConsumer(o.ref)
}

// judge says whether a clone that awaits its consumer can be filled when that comes.
func (o origin) judge() wait.Verdict {
	absence := o.claim.JSON.Absence()
	if o.snapshot.Exists() {
		absence = o.snapshot.Absence()
	}
	undecided := o.isBeingMade() && (!o.claim.Exists() ||
		slices.Contains([]string{"", cdi.PhasePending}, o.volume.Phase()) && !claimstate.AboutToBind(o.claim))
	switch {
	case o.dataSourceMissing:
		return wait.Never("data_source_missing", "its DataSource %s does not exist", o.dataSource)
	case o.awaitsConsumer() != nil:
		return wait.Never("clone_source_unfilled", "%v", o.awaitsConsumer())
	case undecided:
		return wait.NotYet("clone_source_unfilled", "CDI has not begun to fill %s, whose DataVolume is %s", o.describe(), o.volume.State())
	case o.read && absence != "":
		return wait.Never("clone_source_missing", "%s %s, so it can never be filled", o.describe(), absence)
	}
	return wait.Done
}

// size is what the source's claim asks for, or what its snapshot restores to.
func (o origin) size() kube.Amount {
	if o.snapshot.Exists() {
		return kube.Decode[struct {
			Size kube.Amount `json:"restoreSize"`
		}](o.snapshot.Part("status")).Size
	}
	return o.claim.Request()
}

// mayBeTooLarge reports whether the source is larger than the clone, before any overhead.
func (o origin) mayBeTooLarge(clone cdi.DataVolume) bool {
	size := SizeOf(clone)
	return size.Given() && size.Bytes < o.size().Bytes && !clone.Annotation(cdi.PermissiveClone).Exists()
}

// checkFits refuses what CDI would refuse, on some classes only when a VM starts. target is the clone's claim,
// or as much of it as the DataVolume says.
func (o origin) checkFits(clone cdi.DataVolume, target pvc.Claim, overheads overhead.Table) error {
	if contentType := cdi.ContentTypeOf(o.claim); o.claim.Exists() && contentType != clone.ContentType() {
		return fmt.Errorf("the clone has the content type %s, and %s has %s. Give content_type: %[3]s",
			clone.ContentType(), o.describe(), contentType)
	}
	if !o.mayBeTooLarge(clone) || SizeOf(clone).Bytes >= o.leastSize(clone, target, overheads) {
		return nil
	}
	return fmt.Errorf("the clone's size %s is smaller than its source %s, which takes %s. Give a larger size, or leave size out to take the source's",
		SizeOf(clone), o.ref, o.size())
}

// leastSize gives the benefit of the doubt to a volume mode that the StorageProfile will choose.
func (o origin) leastSize(clone cdi.DataVolume, target pvc.Claim, overheads overhead.Table) int64 {
	size := o.size().Bytes
	if clone.Get("spec.pvc").Exists() || o.claim.VolumeMode() == corev1.PersistentVolumeBlock {
		return size
	}
	asFileSystem, asBlock := overheads.Of(target).LeastFor(size), size
	if o.claim.Exists() {
		asBlock = overheads.Of(o.claim).Remove(size)
	}
	switch target.Spec.VolumeMode {
	case corev1.PersistentVolumeFilesystem:
		return asFileSystem
	case corev1.PersistentVolumeBlock:
		return asBlock
	}
	return min(asFileSystem, asBlock)
}

// GuardSource comes before a clone is made. CDI waits for a source that a DataVolume fills, but copies one that
// annotations fill, as kubevirt_pvc's, while it is still empty. A source that cannot be read is left to CDI.
func (t *Task) GuardSource(ctx context.Context, clone cdi.DataVolume) error {
	found := t.findOrigin(ctx, clone, &pvc.Evidence{})
	source := found.claim
	isAtRisk := func() bool { return cdi.AwaitsFilling(source) && cdi.DataVolumeOf(source) == "" }
	if missing := found.missing(); missing != nil && t.Run.CheckMode {
		t.Run.WarnUnvalidated(missing)
	}
	misfit, err := t.findMisfit(ctx, clone, ClaimOf(clone), found)
	switch {
	case err != nil:
		return err
	case misfit != nil:
		return pvc.Refuse("clone_impossible", misfit)
	case !isAtRisk(), found.bindsLate:
		return pvc.Refuse("clone_source_unfilled", found.awaitsConsumer())
	}
	if !t.WillWait() {
		return cdi.RefuseEmptySource(t.Run, found.ref, source)
	}
	return t.AwaitSource(ctx, found.ref, &source, func() bool { return source.Exists() && !isAtRisk() })
}

// findMisfit is checkFits, with CDI's configuration if the answer depends on it.
func (t *Task) findMisfit(ctx context.Context, clone cdi.DataVolume, target pvc.Claim, source origin) (misfit, err error) {
	overheads, err := t.OverheadsIf(ctx, source.mayBeTooLarge(clone))
	if err != nil {
		return nil, RequestFailed(err)
	}
	return source.checkFits(clone, target, overheads), nil
}

// CheckSourceRemains comes after a clone has been found to await its consumer. CDI looks at the source only when that
// comes, so the clone shows nothing of a source that is gone, stays empty or is too large.
func (t *Task) CheckSourceRemains(ctx context.Context) error {
	found := t.findOrigin(ctx, t.Volume, &pvc.Evidence{})
	w := t.newWaiter(notReady, "")
	// The source is polled, since the right to get it is all that this asks of its namespace.
	w.EverySecond = func(ctx context.Context) {
		if again := t.findOrigin(ctx, t.Volume, &pvc.Evidence{}); ctx.Err() == nil {
			found = again
		}
	}
	explain := w.Explain
	w.Explain = func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
		_, facts := explain(ctx, last)
		return found.judge(), facts
	}
	if _, err := w.Until(ctx, func(context.Context) wait.Verdict { return found.judge() }); err != nil {
		return err
	}
	misfit, err := t.findMisfit(ctx, t.Volume, t.Claim, found)
	if misfit != nil {
		return ansible.Diagnose(fmt.Errorf("the disk %s can never be filled: %w", t.VolumeRef, misfit), "clone_impossible", nil)
	}
	return err
}
