package kube_test

import (
	"testing"

	"settle/tests/lab"
)

func size(text string) lab.Args { return lab.Args{"size": text} }

func TestAWaitingCloneNeedsItsSource(t *testing.T) {
	d := newDisk(t)
	golden, late := d.sibling("golden"), class(d.Class(t, deferred))
	golden.finished()
	clone := cloneOf("golden").With(size("1Gi"), late)
	d.create(clone).MakeCloneClaim("Pending").Report("PendingPopulation")
	plain, plainClone := d.plain("plain"), fromGolden.With(twoGi, late, whenUsed)
	plain.run(plainClone).Expect(t, outcome("awaiting_consumer"))
	d.run(clone, lab.Args{"wait_timeout": 0}).Unchanged(t).Expect(t, outcome("awaiting_consumer"))

	d.Patch(t, golden.ref, `{metadata: {finalizers: [lab.test/hold]}}`)
	golden.run(absent, noWait, lab.Args{"force": true}).Changed(t)
	lab.Eventually(t, "the collector deletes the claim", func() bool { return d.Get(t, golden.ref).Terminating() })
	d.run(clone).Failed(t, "wait", "golden is being deleted").Expect(t, cause("clone_source_missing"))
	d.Patch(t, golden.ref, `{metadata: {finalizers: null}}`)
	d.Await(t, golden.ref, "metadata.name", "")
	d.run(clone).Failed(t, "wait", "golden does not exist").Expect(t, cause("clone_source_missing").With(lab.Args{"changed": false}))
	plain.run(plainClone).Failed(t, "wait", "golden does not exist").Expect(t, cause("clone_source_missing"))

	eager := d.sibling("eager")
	eager.create(clone, immediate).MakeCloneClaim("Pending").Report("CloneScheduled")
	eager.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", "golden does not exist").Expect(t, cause("clone_source_missing"))

	golden.finished(twoGi)
	d.run().Failed(t, "wait", "smaller than its source").Expect(t, cause("clone_impossible"))
}

func TestADataVolumeThatCannotHoldItsSourceIsNotMade(t *testing.T) {
	d := newDisk(t)
	roomy := d.Class(t, "")
	d.SetOverhead(t, roomy, "0.2")
	d.sibling("golden").finished(twoGi, class(roomy))
	d.Snapshot(t, d.ref.Namespace, "monday", lab.Args{"readyToUse": true, "restoreSize": "2Gi"})
	d.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {namespace: %[1]s, name: os},
		spec: {source: {pvc: {namespace: %[1]s, name: golden}}}}`, d.ref.Namespace)
	for _, source := range []lab.Args{cloneOf("golden"), {"source_ref": lab.Args{"name": "os"}}, {"source": lab.Args{"snapshot": lab.Args{"name": "monday"}}}} {
		d.refusesAs(source.With(size("1Gi"), class(roomy)), "clone_impossible", "smaller than its source")
		d.run(source, twoGi, class(roomy), lab.CheckMode).Changed(t).Expect(t, quiet)
		d.run(source, lab.CheckMode).Changed(t).Expect(t, quiet)
	}
	d.refusesAs(cloneOf("golden").With(lab.Args{"content_type": "archive"}), "clone_impossible", "content_type: kubevirt")
}

func TestASourceThatAwaitsAConsumerIsNotCloned(t *testing.T) {
	d := newDisk(t)
	golden, late := d.sibling("golden"), class(d.Class(t, deferred))
	clone := cloneOf("golden").With(size("1Gi"), late)
	source := golden.create(importOf(imageURL), late)

	// This clone is made before CDI has said anything of its source.
	early := d.sibling("early")
	early.create(clone).MakeCloneClaim("Pending").Report("PendingPopulation")
	run := early.launch()
	run.awaitLog("datavolumes/golden")
	source.MakeClaim().Report("WaitForFirstConsumer")
	run.finish().Failed(t, "wait", "golden", "immediate_binding").Expect(t, cause("clone_source_unfilled"))

	d.refusesAs(clone, "clone_source_unfilled", "golden", "immediate_binding")
	d.plain("plain").refusesAs(fromGolden.With(twoGi, late), "clone_source_unfilled", "golden", "immediate_binding")

	d.plain("lazy").run(oneGi, late, whenUsed, lab.Args{"cdi_source": lab.Args{"blank": true}}).Expect(t, outcome("awaiting_consumer"))
	d.refusesAs(cloneOf("lazy"), "clone_source_unfilled", "lazy", "immediate_binding")

	golden.run(immediate, noWait).Changed(t)
	d.run(clone, noWait).Changed(t)
	early.run().Unchanged(t).Expect(t, outcome("awaiting_consumer"))
}

// These are the tasks of the golden-image example.
func TestAGoldenImageOnAClassThatWaitsForAConsumer(t *testing.T) {
	golden := newDisk(t).sibling("golden")
	web, late := diskOn(t, golden.Cluster), class(golden.Class(t, deferred))
	image, clone := importOf(imageURL).With(size("10Gi"), late, immediate), cloneFrom(golden.ref.Namespace).With(late, noWait)
	golden.Webhook(t, web.ref.Namespace)
	for d, args := range map[disk]lab.Args{golden: image, web: clone} {
		d.run(args, lab.CheckMode).Changed(t)
	}
	golden.finished(image)
	web.create(clone).MakeCloneClaim("Pending").Report("PendingPopulation")
	sizer := golden.pod("size-detection-1", "nodeName: node")
	golden.Patch(t, sizer.Sub("status"), `{status: {phase: Succeeded}}`)

	golden.expectTwoRequests(image)
	web.run(clone).Unchanged(t)
	web.run().Unchanged(t).Expect(t, outcome("awaiting_consumer").With(quiet))

	golden.refusesAs(absent, "disk_in_use", web.ref.String(), "size-detection-1")
	web.run(absent).Changed(t).Expect(t, outcome("deleted"))
	// CDI deletes this pod with the clone that it was made for.
	golden.Delete(t, sizer)
	golden.run(absent).Changed(t).Expect(t, outcome("deleted"))
	golden.run(absent).Unchanged(t)
}

func TestACloneOutwaitsASnapshotThatIsNotReady(t *testing.T) {
	d := newDisk(t)
	snapshot := d.Snapshot(t, d.ref.Namespace, "s", lab.Args{"readyToUse": false})
	run := d.launch(lab.Args{"source": lab.Args{"snapshot": lab.Args{"name": "s"}}})
	controller := d.Controller(t, d.ref).Refuse("CloneValidationFailed", "The clone doesn't meet the validation requirements: snapshot s has no restore size")
	// The wait reads the events once the stall has outlasted its grace.
	run.awaitLog("involvedObject.uid")
	d.Patch(t, snapshot.Sub("status"), `{status: {error: {message: the array is busy}}}`)
	d.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", "is not ready", "the array is busy").Expect(t, cause("clone_source_unfilled"))
	controller.MakeBoundClaim().Succeed()
	run.finish().Changed(t).Expect(t, outcome("populated"))
}

func TestTheErrorOfACloneSnapshotIsQuoted(t *testing.T) {
	d := newDisk(t)
	golden := diskOn(t, d.Cluster)
	golden.finished()
	d.create(lab.Args{"source": lab.Args{"pvc": lab.Args{"namespace": golden.ref.Namespace, "name": "data"}}}, class(d.Class(t, ""))).
		MakeCloneClaim("Snapshot").FailSnapshot("snapshot limit reached").Report("SnapshotForSmartCloneInProgress", lab.Args{"progress": "0.0%"})
	for _, c := range []*claim{d.claim, d.plain("data")} {
		c.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", "snapshot of the source", "tmp-snapshot-", "snapshot limit reached").
			Expect(t, cause("clone_unfinished"))
	}
	d.annotate(lab.Args{"cdi.kubevirt.io/clonePhase": "HostClone"})
	d.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", "HostClone", "pods copy")
}
