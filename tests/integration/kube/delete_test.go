package kube_test

import (
	"testing"

	claimmodule "settle/modules/kubevirt_pvc"
	"settle/tests/lab"
)

var inUse = lab.Args{"delete_in_use": true}

func TestPodsThatBlockADeleteAreNamed(t *testing.T) {
	c := newClaim(t).bound("")
	pod := c.pod("db-0", "nodeName: node")
	c.pod("never-scheduled", "")
	c.run(absent, briefly, inUse).Failed(t, "wait", "is not gone", "these pods use it: db-0 (Pending).").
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

func TestAClaimInUseIsNotDeleted(t *testing.T) {
	c := newClaim(t).bound("")
	pod := c.pod("db-0", "nodeName: node")
	c.named("other").pod("web-0", "nodeName: node")
	c.refuses(absent.With(briefly), "wait", "these pods use it: db-0.", "delete_in_use: true")
	c.run(absent, lab.Args{"wait_timeout": 0}).Failed(t, "wait").Expect(t, cause("disk_in_use"))
	c.refuses(absent.With(briefly, lab.Args{"force": true}), "wait", "db-0")
	for _, mode := range []lab.Args{{}, lab.CheckMode} {
		c.refuses(absent.With(noWait, mode), "validate", "db-0", "delete_in_use: true")
		c.run(absent, mode, c.as("")).Failed(t, "validate", "may not list pods", "delete_in_use: true").Expect(t, cause("permission_missing"))
	}
	expectWarning(t, c.run(absent, lab.CheckMode).Changed(t), "would first wait", "db-0")

	w := c.start(absent)
	next := c.pod("db-1", "")
	w.awaitLog("db-0, db-1")
	c.Delete(t, pod)
	w.awaitLog("in use by db-1")
	if c.Get(t, c.ref).Terminating() {
		t.Fatal("it was deleted under a pod that waits for a node")
	}
	c.Delete(t, next)
	w.finish().Changed(t).Expect(t, outcome("deleted").With(lab.Args{"ops.#": 1, "warnings": nil}))
}

func TestAClaimThatGoesDuringTheWaitForItsPodsIsNoChange(t *testing.T) {
	c := newClaim(t).bound("")
	c.pod("db-0", "")
	w := c.start(absent)
	c.Delete(t, c.ref)
	w.finish().Unchanged(t).Expect(t, outcome("deleted"))
}

func TestWhatDoesNotNeedAClaimDoesNotHoldUpItsDeletion(t *testing.T) {
	t.Run("CDI's worker", func(t *testing.T) {
		c := newClaim(t).unfilled(fromHTTP)
		c.Importer(t, c.ref).Create().Run()
		c.run(absent, noWait).Changed(t)
	})
	t.Run("a pod that waits for it to bind", func(t *testing.T) {
		c := newClaim(t)
		c.pod("db-0", "")
		for _, user := range []lab.Args{{}, c.as("")} {
			c.run(oneGi, noWait, class("nope")).Changed(t)
			c.run(absent, user).Changed(t).Expect(t, outcome("deleted"))
		}
	})
	t.Run("pods that have ended or are stopping, without wait", func(t *testing.T) {
		c := newClaim(t).bound("")
		c.Patch(t, c.pod("job", "nodeName: node").Sub("status"), `{status: {phase: Succeeded}}`)
		stopping := c.pod("db-0", "nodeName: node")
		c.Patch(t, stopping, `{metadata: {finalizers: [example.com/hold]}}`)
		c.Delete(t, stopping)
		// Kubernetes keeps the claim for them, so a task that waits would fail after its write.
		c.refuses(absent.With(briefly), "wait", "db-0, job")
		c.run(absent, noWait).Changed(t)
	})
}

const controlledBy = `{metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: root-disk, uid: "1", controller: true}]}}`

func TestAClaimThatWouldReturnIsNotDeleted(t *testing.T) {
	for kind, apiVersion := range map[string]string{"DataVolume": "cdi.kubevirt.io/v1beta1", "VirtualMachine": "kubevirt.io/v1"} {
		t.Run(kind, func(t *testing.T) {
			c := newClaim(t).bound("")
			c.run(absent, lab.CheckMode).Changed(t).Expect(t, quiet)
			c.Patch(t, c.ref, controlledBy, apiVersion, kind)
			for _, mode := range []lab.Args{{}, noWait, lab.CheckMode, {"force": true}} {
				c.refuses(absent.With(mode), "validate", kind+" root-disk", "delete_in_use: true")
			}
			c.run(absent).Expect(t, cause("disk_in_use"))
			expectWarning(t, c.run(absent, inUse).Changed(t).Expect(t, outcome("deleted")), kind+" root-disk", "again")
		})
	}
}

func TestTheClaimOfADeletedDataVolumeMayGo(t *testing.T) {
	d := newDisk(t)
	d.finished()
	c := d.named(d.ref.Name)
	c.module = claimmodule.Module
	c.refuses(absent, "validate", "DataVolume data")
	d.Patch(t, d.volume, `{metadata: {finalizers: [example.com/hold]}}`)
	d.Delete(t, d.volume)
	c.run(absent).Changed(t).Expect(t, outcome("deleted").With(quiet))
}
