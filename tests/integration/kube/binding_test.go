package kube_test

import (
	"testing"

	"settle/tests/lab"
)

const (
	deferred     = "volumeBindingMode: WaitForFirstConsumer"
	mayReadClass = `{apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get]}`
	mayReadEvent = `{apiGroups: [""], resources: [events], verbs: [list, watch]}`
)

func TestItWaitsOnAClaimThatAlreadyExists(t *testing.T) {
	c := newClaim(t)
	c.run(oneGi, noWait).Changed(t)
	w := c.start(oneGi)
	c.provision("")
	w.finish().Unchanged(t).Expect(t, outcome("bound"))
}

func TestAClassThatWaitsForAConsumer(t *testing.T) {
	for name, rules := range map[string]string{"by the class": mayReadClass, "by the events": mayReadEvent, "as an admin": `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`} {
		t.Run(name, func(t *testing.T) {
			c := newClaim(t)
			args := oneGi.With(c.as(rules), class(c.Class(t, deferred)))
			c.run(args).Changed(t).Expect(t, outcome("awaiting_consumer"))
			c.run(args).Unchanged(t).Expect(t, outcome("awaiting_consumer"))
		})
	}
}

func TestWithNeitherPermissionTheTimeOutNamesThem(t *testing.T) {
	c := newClaim(t)
	c.run(oneGi, briefly, c.as(""), class(c.Class(t, deferred))).Failed(t, "wait", "get storageclasses", "list and watch events").
		Expect(t, cause("permission_missing").With(lab.Args{"changed": true, "diagnosis.storage_class.exists": nil}))
}

func TestAnEarlierNamesakesEventsAreNotUsed(t *testing.T) {
	c := newClaim(t)
	user := c.as(mayReadEvent)
	c.run(oneGi, user, class(c.Class(t, deferred))).Expect(t, outcome("awaiting_consumer"))
	c.run(absent).Changed(t)
	c.run(oneGi, user, briefly, class(c.Class(t, ""))).Failed(t, "wait")
}

func TestADeferredClaimThatWillBindIsWaitedFor(t *testing.T) {
	t.Run("volume_name", func(t *testing.T) {
		c := newClaim(t)
		name := c.Class(t, deferred)
		c.run(oneGi, class(name), lab.Args{"volume_name": c.Volume(t, name, nil).Name}).Expect(t, outcome("bound"))
	})
	t.Run("a reserved volume", func(t *testing.T) {
		c := newClaim(t)
		name := c.Class(t, deferred)
		c.provision(name)
		c.run(oneGi, class(name)).Expect(t, outcome("bound"))
	})
	t.Run("a reserved volume, by the events", func(t *testing.T) {
		c := newClaim(t)
		name := c.Class(t, deferred)
		c.provision(name)
		c.run(oneGi, class(name), c.as(mayReadEvent)).Expect(t, outcome("bound"))
	})
	t.Run("a selected node", func(t *testing.T) {
		c := newClaim(t)
		name := c.Class(t, deferred)
		w := c.start(oneGi, class(name), lab.Args{"annotations": lab.Args{"volume.kubernetes.io/selected-node": "node"}})
		c.awaitEvent("ExternalProvisioning")
		c.provision(name)
		w.finish().Expect(t, outcome("bound"))
	})
}

func TestATimeOutNamesItsCause(t *testing.T) {
	for name, test := range map[string]struct {
		prepare      func(*claim) lab.Args
		event, words string
	}{
		"class_missing":      {func(*claim) lab.Args { return class("nope") }, "ProvisioningFailed", `StorageClass "nope" does not exist`},
		"provisioner_silent": {func(c *claim) lab.Args { return class(c.Class(c.t, "")) }, "ExternalProvisioning", "csi.example.com has not made a volume"},
		"no_volume_fits": {func(c *claim) lab.Args {
			return class(c.Create(c.t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: kubernetes.io/no-provisioner}`, c.ref.Namespace).Name())
		}, "ProvisioningFailed", "no free volume of that class fits 1Gi"},
		"volume_mismatch": {func(c *claim) lab.Args {
			name := c.Class(c.t, "")
			return class(name).With(lab.Args{"size": "5Gi", "volume_name": c.Volume(c.t, name, nil).Name})
		}, "VolumeMismatch", "too small"},
		"volume_taken": {func(c *claim) lab.Args {
			return lab.Args{"volume_name": c.BoundClaim(c.t, c.ref.Named("other"), "").Text("spec.volumeName")}
		}, "FailedBinding", "bound to another claim"},
		"pod_unschedulable": {func(c *claim) lab.Args {
			return class(c.Class(c.t, deferred)).With(lab.Args{"cdi_source": lab.Args{"blank": true}, "immediate_binding": true})
		}, "WaitForPodScheduled", "worker"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClaim(t)
			args := oneGi.With(test.prepare(c))
			c.run(args, noWait).Changed(t)
			if name == "pod_unschedulable" {
				c.Await(t, c.pod("worker", ""), "status.conditions.0.reason", "Unschedulable")
			}
			c.awaitEvent(test.event)
			c.run(args, briefly).Failed(t, "wait", "within 2 s", test.words).Expect(t, cause(name).With(lab.Args{
				"changed": false, "diagnosis.phase": "Pending", "diagnosis.conditions": []any{}, "outcome": nil,
				`diagnosis.events.#(reason=="` + test.event + `").reason`: test.event,
			}))
		})
	}
}

func TestATimeOutAfterACreateIsAChange(t *testing.T) {
	c := newClaim(t)
	c.run(oneGi, briefly, lab.Args{"volume_name": "nope"}).Failed(t, "wait", `volume "nope" does not exist`).
		Expect(t, cause("volume_missing").With(lab.Args{"changed": true, "change_applied": true, "result.metadata.name": "data"}))
	c.refuses(lab.Args{"size": "2Gi"}, "validate", "while the claim is Pending")
}

func TestALostClaimFails(t *testing.T) {
	c := newClaim(t)
	volume := c.ReserveVolume(t, c.ref, "")
	c.run(oneGi).Expect(t, outcome("bound"))
	c.Delete(t, volume)
	c.Patch(t, volume, `{metadata: {finalizers: null}}`)
	c.Await(t, c.ref, "status.phase", "Lost")
	c.run(oneGi).Failed(t, "wait", "it is Lost").Expect(t, cause("claim_lost").With(lab.Args{"duration": 0}))
}
