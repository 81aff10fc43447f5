package kube_test

import (
	"slices"
	"testing"

	"settle/tests/lab"
)

var (
	fromGolden = source(lab.Args{"pvc": lab.Args{"name": "golden"}})
	immediate  = lab.Args{"immediate_binding": true}
	whenUsed   = lab.Args{"immediate_binding": false}
)

// cloneOfGolden is a claim to be cloned from a bound one of 1Gi.
func cloneOfGolden(t *testing.T) *claim {
	c := newClaim(t)
	c.named("golden").bound("")
	return c
}

func TestClone(t *testing.T) {
	c := cloneOfGolden(t)
	foreign := source(lab.Args{"pvc": lab.Args{"name": "golden", "namespace": "images"}})
	c.refuses(foreign, "validate", "can never finish", "clone token")
	c.run(foreign, lab.CheckMode, lab.Args{"annotations": lab.Args{cdi + "clone.token": "t"}}).Changed(t)

	w := c.filling(fromGolden)
	target := c.UploadServer(t, c.ref).Create().Run()
	// The source pod gets through after its third restart, and CDI reports its end first.
	sender := c.CloneSource(t, c.ref).Create().CrashLoop(3, "Error", "connection refused").Run().Complete("Clone")
	target.Complete("Clone")
	w.awaitLog("clone Succeeded")
	c.annotate(lab.Args{"k8s.io/CloneOf": "true"})
	w.finish().Expect(t, outcome("populated").With(lab.Args{
		`result.metadata.annotations.k8s\.io/CloneRequest`: c.ref.Namespace + "/golden", `result.metadata.annotations.k8s\.io/CloneOf`: "true",
		"warnings": nil,
	}))
	sender.Delete()
	c.named("golden").run(absent).Changed(t)
	c.run(fromGolden).Unchanged(t).Expect(t, outcome("populated"))
}

func TestAnEmptyDiskIsNotCloned(t *testing.T) {
	c := newClaim(t)
	golden, name := c.named("golden"), c.Class(t, deferred)
	clone := fromGolden.With(immediate, class(name))
	c.run(clone, briefly).Failed(t, "wait", "golden", "does not exist").Expect(t, cause("clone_source_missing").With(lab.Args{"changed": false}))
	expectWarning(t, c.run(clone, lab.CheckMode).Changed(t), "golden does not exist")
	c.run(clone, noWait).Failed(t, "validate", "golden does not exist", "wait: true").Expect(t, cause("clone_source_missing").With(lab.Args{"changed": false}))

	golden.run(fromHTTP, class(name), whenUsed).Expect(t, outcome("awaiting_consumer"))
	c.run(clone, briefly).Failed(t, "wait", "golden", "immediate_binding").Expect(t, cause("clone_source_unfilled").With(lab.Args{"changed": false}))
	expectWarning(t, c.run(clone, lab.CheckMode).Changed(t), "golden is not filled")

	c.refuses(fromGolden.With(class(name), noWait), "validate", "golden is not filled", "wait: true")
	c.run(fromGolden, class(name), noWait).Expect(t, cause("clone_source_unfilled"))

	// A clone that waits for a consumer has copied nothing yet, so starting it is as bad as making it.
	c.Create(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %[1]s, name: data, annotations: {k8s.io/CloneRequest: %[1]s/golden}},
		spec: {accessModes: [ReadWriteOnce], storageClassName: %[2]s, resources: {requests: {storage: 1Gi}}}}`, c.ref.Namespace, name)
	for _, start := range []lab.Args{clone, fromGolden} {
		c.run(start, briefly).Failed(t, "wait").Expect(t, cause("clone_source_unfilled").With(lab.Args{"changed": false}))
	}
}

func TestACloneNeedsNoWaitIfItsSourceIsSafe(t *testing.T) {
	c := cloneOfGolden(t)
	c.run(fromGolden, noWait).Changed(t).Expect(t, quiet)

	// CDI itself waits for a source that a DataVolume fills.
	golden := c.named("golden")
	golden.annotate(lab.Args{"import.source": "http", "pod.phase": "Running"})
	c.Patch(t, golden.ref, controlledBy, "cdi.kubevirt.io/v1beta1", "DataVolume")
	c.named("second").run(fromGolden, noWait).Changed(t).Expect(t, quiet)
}

func TestACloneWaitsForItsSourceToExistAndBeFilled(t *testing.T) {
	c := newClaim(t)
	golden := c.named("golden")
	golden.args = golden.args.With(c.Args())
	c.provision("")
	w := c.launch(fromGolden)
	w.awaitLog("metadata.name%3Dgolden&resourceVersion")
	importer := golden.unfilled(fromHTTP).Importer(t, golden.ref).Create().Run()
	w.awaitLog("import Running")
	if slices.ContainsFunc(c.proxy.Requests(), isWrite) {
		t.Fatal("the clone was made before its source was filled")
	}
	importer.Complete("Import")
	w.awaitLog("Bound, clone")
	c.annotate(lab.Args{"pod.phase": "Succeeded", "k8s.io/CloneOf": "true"})
	w.finish().Changed(t).Expect(t, outcome("populated").With(lab.Args{"result.metadata.name": "data"}))
}

func TestASourceThatFailsEndsTheWait(t *testing.T) {
	c := newClaim(t)
	golden := c.named("golden").unfilled(fromHTTP)
	c.Importer(t, golden.ref).Create().Run().MismatchChecksum()
	c.run(fromGolden).Failed(t, "wait", "golden", "checksum mismatch").Expect(t, cause("clone_source_failed").With(lab.Args{"changed": false}))
}

func TestACloneThatCDIWouldRefuseIsNotMade(t *testing.T) {
	c := newClaim(t)
	c.named("golden").run(oneGi, noWait, lab.Args{"volume_mode": "Block"}).Changed(t)
	block := fromGolden.With(lab.Args{"volume_mode": "Block"})
	for _, mode := range []lab.Args{{}, noWait, lab.CheckMode} {
		c.refuses(block.With(mode, lab.Args{"size": "512Mi"}), "validate", "smaller than its source")
		c.refuses(fromGolden.With(mode), "validate", "file system", "at least 1086Mi")
		c.refuses(source(lab.Args{"pvc": lab.Args{"name": "golden"}, "content_type": "archive"}).With(mode), "validate", "content type")
	}
	c.run(fromGolden, lab.CheckMode, lab.Args{"size": "1086Mi"}).Changed(t)
}

func TestASourceThatComesLateIsCheckedToo(t *testing.T) {
	c := newClaim(t)
	w := c.launch(fromGolden)
	w.awaitLog("metadata.name%3Dgolden&resourceVersion")
	c.named("golden").run(oneGi, twoGi, noWait).Changed(t)
	w.finish().Failed(t, "validate", "smaller than its source").Expect(t, lab.Args{"changed": false})
}

func TestCDIsRefusalEndsTheWaitWhenTheSourceMayNotBeRead(t *testing.T) {
	const tooSmall = "target resources requests storage size is smaller than the source"
	c := newClaim(t)
	user := lab.Args{"api_key": c.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create]}, `+mayReadEvent+`,
		{apiGroups: [""], resources: [persistentvolumeclaims], resourceNames: [data], verbs: [get, list, watch]}]`)}
	w := c.filling(fromGolden, user)
	c.Event(t, c.Get(t, c.ref), "ErrIncompatiblePVC", tooSmall)
	expectWarning(t, w.finish().Failed(t, "wait", tooSmall).Expect(t, cause("clone_impossible")), "golden", "may not be read")
	c.run(fromGolden, user).Failed(t, "wait", tooSmall).Expect(t, cause("clone_impossible"))

	// Once the clone runs, the event is history.
	c.UploadServer(t, c.ref).Create().Run()
	c.run(fromGolden, user, briefly).Failed(t, "wait").Expect(t, cause("clone_unfinished"))
}

func TestAStuckCloneIsExplained(t *testing.T) {
	const sourceInUse = "pod vms/virt-launcher-a using PersistentVolumeClaim golden"
	for name, test := range map[string]struct {
		play         func(*claim)
		cause, words string
	}{
		"the source is in use": {func(c *claim) {
			c.CloneSource(c.t, c.ref)
			c.Event(c.t, c.Get(c.t, c.ref), "CloneSourceInUse", sourceInUse)
		}, "cdi_blocked", sourceInUse},
		"the source was in use": {func(c *claim) {
			c.Event(c.t, c.Get(c.t, c.ref), "CloneSourceInUse", sourceInUse)
			c.CloneSource(c.t, c.ref).Create().Run()
		}, "clone_unfinished", "Running"},
		"the source is gone":          {func(c *claim) { c.named("golden").run(absent, inUse).Changed(c.t) }, "clone_source_missing", "golden does not exist"},
		"a quota refuses the pod":     {func(c *claim) { c.CloneSource(c.t, c.ref).Refuse("ErrExceededQuota") }, "cdi_blocked", "quota"},
		"no node fits the source pod": {func(c *claim) { c.CloneSource(c.t, c.ref).CreateUnschedulable() }, "pod_unschedulable", "-source-pod"},
		"the source pod has no image": {func(c *claim) { c.CloneSource(c.t, c.ref).Create().FailToPull() }, "image_pull_failed", "lab.invalid"},
		"the source pod keeps crashing": {func(c *claim) {
			c.CloneSource(c.t, c.ref).Create().CrashLoop(4, "Error", "permission denied")
			c.args["wait_timeout"] = 90
		}, "clone_failed", "permission denied"},
	} {
		t.Run(name, func(t *testing.T) {
			c := cloneOfGolden(t).unfilled(fromGolden)
			c.UploadServer(t, c.ref).Create().Run()
			c.args = c.args.With(briefly)
			test.play(c)
			c.run(fromGolden).Failed(t, "wait", test.words).Expect(t, cause(test.cause))
		})
	}
}
