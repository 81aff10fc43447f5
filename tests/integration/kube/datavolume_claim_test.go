package kube_test

import (
	"testing"

	"settle/tests/lab"
)

const adoption = "cdi.kubevirt.io/allowClaimAdoption"

var adopts = importOf(imageURL).With(lab.Args{"annotations": lab.Args{adoption: "true"}})

func TestGrowthUsesTheOverheadOfTheClass(t *testing.T) {
	d := newDisk(t)
	for overhead, requests := range map[string][][2]string{
		"0.2": {{"11Gi", "14173392077"}, {"12Gi", "15461882266"}, {"20Gi", "25769803776"}},
		"0":   {{"11Gi", "11Gi"}, {"12Gi", "12Gi"}},
	} {
		name := d.Class(t, "allowVolumeExpansion: true")
		d.SetOverhead(t, name, overhead)
		grown := d.sibling(name)
		grown.finished(size("10Gi"), class(name))
		for _, step := range requests {
			grown.run(size(step[0]), noWait).Changed(t).Expect(t, lab.Args{"diff.after.claim.spec.resources.requests.storage": step[1]})
			d.Patch(t, grown.ref.Sub("status"), `{status: {capacity: {storage: %q}}}`, step[1])
			grown.expectTwoRequests(size(step[0]))
		}
		grown.expectTwoRequests(size("10Gi"))
	}
}

func TestAClaimIsComparedBeforeItIsAdopted(t *testing.T) {
	d := newDisk(t)
	d.Webhook(t, d.ref.Namespace)
	own := d.Class(t, "allowVolumeExpansion: true")
	d.bound(own)
	d.refusesAs(adopts.With(class("other")), "claim_mismatch", "storage_class_name")
	d.refusesAs(adopts.With(size("10Gi")), "claim_mismatch", "1Gi", "10Gi")
	d.refusesAs(adopts.With(lab.Args{"volume_mode": "Block"}), "claim_mismatch", "volume_mode")

	run := d.launch(adopts, class(own))
	d.Controller(t, d.ref).Adopt()
	run.finish().Changed(t).Expect(t, outcome("adopted"))
	d.run(adopts, class(own)).Unchanged(t).Expect(t, outcome("adopted"))
	d.run(twoGi, noWait).Changed(t).Expect(t, lab.Args{"op": "resize"})
}

func TestAClaimThatWasAdoptedUnseenIsStillCompared(t *testing.T) {
	d := newDisk(t)
	d.bound(d.Class(t, "allowVolumeExpansion: true"))
	d.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {namespace: %s, name: data, annotations: {%s: "true"}},
		spec: {source: {blank: {}}, storage: {storageClassName: other, resources: {requests: {storage: 10Gi}}}}}`, d.ref.Namespace, adoption)
	d.Controller(t, d.ref).Adopt()
	d.refusesAs(class("other"), "spec_immutable", "storage_class_name")
	d.run(size("10Gi"), noWait).Changed(t).Expect(t, lab.Args{"op": "resize"})
}

func TestAClaimMayOfferItselfForAdoption(t *testing.T) {
	d := newDisk(t)
	d.Webhook(t, d.ref.Namespace)
	d.bound("").annotate(lab.Args{adoption: "true"})
	d.refusesAs(importOf(imageURL).With(lab.Args{"annotations": lab.Args{adoption: "false"}}), "claim_exists", "already exists")
	d.create(importOf(imageURL)).Adopt()
	d.run(importOf(imageURL)).Unchanged(t).Expect(t, outcome("adopted"))
}

func TestAnAdoptedClaimMayAwaitAConsumer(t *testing.T) {
	d := newDisk(t)
	d.plain("data").run(oneGi, class(d.Class(t, deferred))).Expect(t, outcome("awaiting_consumer"))
	d.create(adopts).Adopt()
	d.run(adopts, lab.Args{"wait_timeout": 15}).Unchanged(t).Expect(t, outcome("awaiting_consumer"))
}

func TestWaitingForADiskThatSomeoneElseMakes(t *testing.T) {
	d := newDisk(t)
	made := lab.Args{"wait_for_creation": true}
	d.refuses(lab.Args{}, "validate", "needs source", "wait_for_creation")
	d.refuses(made.With(noWait), "args", "wait_for_creation needs wait")
	d.refuses(made.With(importOf(imageURL), lab.Args{"wait_timeout": 0}), "wait", "nobody has made").Expect(t, cause("datavolume_missing"))
	expectWarning(t, d.run(made, importOf(imageURL), lab.CheckMode), unvalidated)

	other := diskOn(t, d.Cluster)
	d.Patch(t, d.VirtualMachine(t, other.ref.Namespace, "web", ""), `{spec: {dataVolumeTemplates: [{metadata: {name: data}}]}}`)
	for awaited, args := range map[disk]lab.Args{d: made, other: nil} {
		run := awaited.start(args)
		awaited.finished()
		run.finish().Unchanged(t).Expect(t, outcome("populated"))
	}
}
