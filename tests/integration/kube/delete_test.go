package kube_test

import (
	"testing"

	"settle/tests/lab"
)

func TestPodsThatBlockADeleteAreNamed(t *testing.T) {
	c := newClaim(t).bound("")
	pod := c.pod("db-0", "nodeName: node")
	c.pod("never-scheduled", "")
	c.run(absent, briefly).Failed(t, "wait", "is not gone", "these pods use it: db-0 (Pending).").
		Expect(t, cause("pods_block_delete").With(lab.Args{"change_applied": true}))
	c.run(absent, briefly, c.as("")).Failed(t, "wait", "the permission to list pods").Expect(t, lab.Args{"changed": false})
	c.run(absent, noWait).Unchanged(t).Expect(t, outcome("not_waited"))

	w := c.start(absent)
	c.Delete(t, pod)
	w.finish().Unchanged(t).Expect(t, outcome("deleted"))
}

func TestATerminatingClaimIsNotPresent(t *testing.T) {
	c := newClaim(t).bound("")
	old := c.Patch(t, c.ref, `{metadata: {finalizers: [example.com/hold]}}`)
	c.Delete(t, c.ref)
	c.refuses(oneGi.With(noWait), "validate", "is being deleted")
	c.refuses(oneGi.With(briefly), "wait", "example.com/hold")

	w := c.start(oneGi)
	c.Patch(t, c.ref, `{metadata: {finalizers: null}}`)
	c.provision("")
	if result := w.finish().Changed(t).Expect(t, lab.Args{"op": "create", "outcome": "bound"}); result.Get("result.metadata.uid").Str == old.UID() {
		t.Error("the old claim was returned")
	}
}

func TestDeletingADataVolumesClaimWarns(t *testing.T) {
	c := newClaim(t).bound("")
	c.run(absent, lab.CheckMode).Expect(t, lab.Args{"warnings": nil})
	c.Patch(t, c.ref, `{metadata: {ownerReferences: [{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, name: root-disk, uid: "1", controller: true}]}}`)
	expectWarning(t, c.run(absent, lab.CheckMode).Changed(t), "DataVolume root-disk", "again")
	expectWarning(t, c.run(absent).Changed(t).Expect(t, outcome("deleted")), "DataVolume root-disk", "again")
}
