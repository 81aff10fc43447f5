package datavolume

import (
	"context"
	"fmt"

	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/readiness"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// origin is what could be learned of a clone's source.
type origin struct {
	// dataSource is the one that the DataVolume names, or the one that this leads to.
	dataSource        kube.Ref
	dataSourceMissing bool
	// dataSourceEmpty says that it names no claim or snapshot yet, as while its first import runs.
	dataSourceEmpty bool
	// ref is the claim to copy. claim holds it if claimRead is set.
	ref       kube.Ref
	claim     storage.Claim
	claimRead bool
	// volume is the DataVolume that will make the claim, and facts explains one that is not filled.
	volume cdi.DataVolume
	facts  storage.Evidence
}

// missing names the part of the source that is known not to exist.
func (o origin) missing() error {
	switch {
	case o.dataSourceMissing:
		return fmt.Errorf("the DataSource %s does not exist", o.dataSource)
	case o.claimRead && !o.claim.Exists():
		return fmt.Errorf("the source %s does not exist", o.ref)
	}
	return nil
}

// findOrigin follows a clone to the claim that it copies. It notes in facts what it may not read.
func (j *job) findOrigin(ctx context.Context, volume cdi.DataVolume, facts *storage.Evidence) (found origin) {
	source, reference := volume.Get("spec.source"), volume.Get("spec.sourceRef")
	// CDI lets one DataSource point at another, and no further.
	for hops := 0; reference.Exists() && hops < 2; hops++ {
		found.dataSource = referenceIn(kube.Object{Result: reference}, volume)
		found.dataSource.Resource = cdi.DataSources
		dataSource, err := j.client.Get(ctx, found.dataSource)
		if !facts.Succeeded("get datasources", err) {
			return found
		}
		source, reference = dataSource.Get("spec.source"), dataSource.Get("spec.source.dataSource")
		found.dataSourceMissing, found.dataSourceEmpty = !dataSource.Exists(), len(source.Map()) == 0
	}
	if !source.Get("pvc").Exists() {
		return found
	}
	found.ref = referenceIn(kube.Object{Result: source.Get("pvc")}, volume)
	found.ref.Resource = kube.Claims
	claim, err := j.client.Get(ctx, found.ref)
	found.claim, found.claimRead = storage.ClaimOf(claim), facts.Succeeded("get persistentvolumeclaims", err)
	cdi.MaskSecrets(j.run, found.claim)
	return found
}

// guardSource comes before a clone is made. CDI waits for a source that a DataVolume fills, but copies one that
// annotations fill, as kubevirt_pvc's, while it is still empty. A source that cannot be read is left to CDI.
func (j *job) guardSource(ctx context.Context, clone cdi.DataVolume) error {
	found := j.findOrigin(ctx, clone, &storage.Evidence{})
	source := found.claim
	isAtRisk := func() bool { return cdi.AwaitsFilling(source) && cdi.DataVolumeOf(source) == "" }
	if missing := found.missing(); missing != nil && j.run.CheckMode {
		j.run.WarnUnvalidated(missing)
	}
	if !isAtRisk() {
		return nil
	}
	if j.run.CheckMode || !j.options.Wait {
		return cdi.RefuseEmptySource(j.run, found.ref, source)
	}
	var seen readiness.History
	w := readiness.ForClaim(j.run, j.client, j.budget, &source, &seen, readiness.WhySourceIsEmpty)
	w.FailurePrefix = fmt.Sprintf("the disk %s was not cloned, because its source %s was not filled", j.volumeRef, found.ref)
	w.Objects = []readiness.Watched{{Ref: found.ref, See: func(object kube.Object) {
		source = storage.ClaimOf(object)
		cdi.MaskSecrets(j.run, source)
	}}}
	_, err := w.Until(ctx, func(ctx context.Context) wait.Verdict {
		if source.Exists() && !isAtRisk() {
			return wait.Done
		}
		return w.JudgeSource(ctx, source, &seen, j.options.MaxImportRestarts)
	})
	return err
}
