package kube_test

import (
	"net/http"
	"slices"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestLifecycle(t *testing.T) {
	c := newClaim(t)
	c.provision("")
	c.run(oneGi, lab.CheckMode).Changed(t).Expect(t, lab.Args{"outcome": "not_waited", "ops.0.outcome": "planned", "result.spec.resources.requests.storage": "1Gi"})
	c.run(absent).Unchanged(t).Expect(t, lab.Args{"result": lab.Args{}, "outcome": "deleted"})

	c.run(oneGi).Changed(t).Expect(t, lab.Args{"op": "create", "method": "create", "outcome": "bound", "result.status.phase": "Bound"})
	c.proxy.Reset(nil)
	c.run(oneGi).Unchanged(t).Expect(t, lab.Args{"outcome": "bound", "diff": lab.Args{}, "duration": 0})
	if requests := c.proxy.Requests(); len(requests) != 1 {
		t.Errorf("an unchanged claim took %d requests", len(requests))
	}

	c.run(absent, lab.CheckMode).Changed(t)
	c.now().Expect(t, lab.Args{"status.phase": "Bound", "metadata.deletionTimestamp": nil})
	c.run(absent).Changed(t).Expect(t, lab.Args{"op": "delete", "method": "delete", "outcome": "deleted"})
	c.now().Expect(t, lab.Args{"metadata": nil})
}

func TestEveryOptionReachesTheClaim(t *testing.T) {
	c := newClaim(t)
	args := lab.Args{
		"storage": "1.5Gi", "access_modes": "ReadWriteMany,ReadOnlyMany", "storage_class_name": "", "volume_mode": "Block", "volume_name": "pv",
		"selector": lab.Args{"matchLabels": lab.Args{"rack": 7}}, "labels": lab.Args{"on": true, "tier": "option"}, "annotations": "note=é",
		"definition": lab.Args{"metadata": lab.Args{"name": "other", "labels": lab.Args{"tier": "definition", "extra": "x"}, "finalizers": []string{"example.com/keep"}}},
	}
	c.run(args, noWait).Changed(t).Expect(t, outcome("not_waited"))
	c.now().Expect(t, lab.Args{
		"spec": lab.Args{
			"resources": lab.Args{"requests": lab.Args{"storage": "1536Mi"}}, "accessModes": []string{"ReadWriteMany", "ReadOnlyMany"},
			"storageClassName": "", "volumeMode": "Block", "volumeName": "pv", "selector": lab.Args{"matchLabels": lab.Args{"rack": "7"}},
		},
		"metadata.labels": lab.Args{"on": "true", "tier": "option", "extra": "x"}, "metadata.annotations.note": "é", "metadata.finalizers.0": "example.com/keep",
	})
	c.run(args, noWait).Unchanged(t)
	c.run(args, noWait, lab.Args{"access_modes": "ReadOnlyMany,ReadWriteMany", "force": true}).Unchanged(t)
}

func TestTheSameSizeInAnotherSpellingIsNoChange(t *testing.T) {
	c := newClaim(t).bound("")
	for _, size := range []any{"1024Mi", "1 Gi", "1.0Gi", 1073741824, "1073741824"} {
		c.run(lab.Args{"size": size}).Unchanged(t)
	}
	c.run(lab.Args{"resource_definition": c.Get(t, c.ref).Tree()}).Unchanged(t)
}

func TestPatchKeepsOtherPeoplesFields(t *testing.T) {
	for _, mergeType := range []string{"strategic-merge", "merge", "json"} {
		t.Run(mergeType, func(t *testing.T) {
			c := newClaim(t).bound("")
			c.Patch(t, c.ref, `{metadata: {labels: {theirs: x, old: x, tier: silver}}}`)
			args := lab.Args{
				"merge_type": mergeType, "labels": lab.Args{"tier": "gold", "old": nil}, "annotations": lab.Args{"example.com/never-set": nil, "example.com/note": "a"},
				"definition": lab.Args{"metadata": lab.Args{"finalizers": []string{"example.com/keep"}}},
			}
			c.run(args).Changed(t).Expect(t, lab.Args{
				"op": "patch", "diff.before.metadata.labels": lab.Args{"tier": "silver", "old": "x"}, "diff.after.metadata.labels": lab.Args{"tier": "gold"},
			})
			c.now().Expect(t, lab.Args{
				"metadata.labels": lab.Args{"theirs": "x", "tier": "gold"}, "metadata.finalizers.#": 2,
				`metadata.annotations.pv\.kubernetes\.io/bind-completed`: "yes", `metadata.annotations.example\.com/note`: "a",
			})
			c.run(args).Unchanged(t)
		})
	}
}

func TestForceKeepsTheVolumeAndTheControllersState(t *testing.T) {
	c := newClaim(t).bound("")
	before := c.Patch(t, c.ref, `{metadata: {labels: {theirs: x}, annotations: {note: x, cdi.kubevirt.io/storage.pod.phase: Succeeded}}}`)
	args := oneGi.With(lab.Args{"force": true, "labels": lab.Args{"ours": "y"}})
	c.run(args).Changed(t).Expect(t, lab.Args{"op": "replace", "method": "replace", "outcome": "bound"})
	c.now().Expect(t, lab.Args{
		"metadata.uid": before.UID(), "spec.volumeName": before.Text("spec.volumeName"), "metadata.labels": lab.Args{"ours": "y"},
		"metadata.annotations.note": nil, `metadata.annotations.pv\.kubernetes\.io/bind-completed`: "yes",
		`metadata.annotations.cdi\.kubevirt\.io/storage\.pod\.phase`: "Succeeded", "metadata.finalizers.#": 1,
	})
	c.run(args).Unchanged(t)
}

func TestImpossibleChangesAreRefusedBeforeAnyWrite(t *testing.T) {
	c := newClaim(t)
	c.refuses(lab.Args{}, "validate", "a new one needs size and access_modes")
	c.bound(c.Class(t, ""))
	for _, force := range []bool{false, true} {
		with := lab.Args{"force": force, "labels": lab.Args{"a": "b"}}.With
		c.refuses(with(lab.Args{"access_modes": "ReadWriteMany"}), "validate", `access_modes cannot be changed on an existing claim (it is ["ReadWriteOnce"]`)
		c.refuses(with(class("other")), "validate", "storage_class_name cannot be changed")
		c.refuses(with(lab.Args{"volume_mode": "Block", "volume_name": "other"}), "validate", "volume_mode cannot", "volume_name cannot")
		c.refuses(with(lab.Args{"selector": lab.Args{"matchLabels": lab.Args{"a": "b"}}}), "validate", "selector cannot", "it is not set")
		c.refuses(with(lab.Args{"size": "512Mi"}), "validate", "cannot shrink")
		c.refuses(with(lab.Args{"size": "2Gi"}), "validate", "does not have allowVolumeExpansion")
	}
	// Without the class to read, the server's misleading 403 gets the same words.
	c.run(c.as(""), lab.Args{"size": "2Gi"}).Failed(t, "patch", "does not have allowVolumeExpansion").Expect(t, lab.Args{"changed": false})
}

func TestBadValuesAreRefusedBeforeAnyRequest(t *testing.T) {
	c := newClaim(t)
	for phrase, args := range map[string]lab.Args{
		"write 1Gi (powers of 1024) or 1G (powers of 1000)": {"size": "1GB"},
		"write 100Mi or 100M":                               {"size": "100m"},
		"is out of range":                                   {"size": "1e999999999"},
		"spec.resources.requests.storage":                   {"size": nil, "definition": lab.Args{"spec": lab.Args{"resources": lab.Args{"requests": lab.Args{"storage": "1e-999999999"}}}}},
		"spec.resources.limits.storage":                     {"definition": lab.Args{"spec": lab.Args{"resources": lab.Args{"limits": lab.Args{"storage": "1e999999999"}}}}},
		"is not a Kubernetes name":                          {"name": "../secrets/x"},
		"labels.version must be a string; put it in quotes": {"labels": lab.Args{"version": 1.10}},
		"labels.owner must be at most 63":                   {"labels": lab.Args{"owner": "two words"}},
		"volume_mode must be Filesystem or Block":           {"volume_mode": "block"},
		"is a Pod, not a PersistentVolumeClaim":             {"definition": lab.Args{"kind": "Pod"}},
		"selector takes matchLabels":                        {"selector": lab.Args{"rack": "7"}},
	} {
		c.refuses(oneGi.With(args), "args", phrase)
		if requests := c.proxy.Requests(); len(requests) > 0 {
			t.Errorf("%v made a request", args)
		}
	}
}

func TestTheServersRefusalsArePlain(t *testing.T) {
	c := newClaim(t)
	refused := lab.Args{"changed": false, "ops.0.outcome": "failed"}
	c.run(oneGi, lab.Args{"namespace": "nowhere"}).Failed(t, "create", "the namespace nowhere does not exist").Expect(t, refused)
	c.run(oneGi, lab.Args{"definition": lab.Args{"spec": lab.Args{"volumeMod": "Block"}}}).Failed(t, "create", `unknown field "spec.volumeMod"`).Expect(t, refused)
	c.run(oneGi, lab.Args{"api_key": "wrong"}).Failed(t, "connect", "rejected the credentials")
	reader := c.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}]`)
	c.run(oneGi, lab.Args{"api_key": reader}).Failed(t, "create", "cannot create resource").Expect(t, refused)

	quota := c.Create(t, `{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: %s, name: small}, spec: {hard: {requests.storage: 100Mi}}}`, c.ref.Namespace)
	c.Await(t, kubelab.RefOf(quota), `status.used.requests\.storage`, "0")
	c.run(oneGi).Failed(t, "create", "would exceed the quota small", "limited: requests.storage=100Mi").Expect(t, refused)
}

func TestAConflictIsPlannedAgain(t *testing.T) {
	c := newClaim(t).bound("")
	c.proxy.Reset(func(request lab.Request) lab.Fault {
		if request.Number == 1 {
			c.Patch(t, c.ref, `{metadata: {labels: {theirs: x}}}`)
		}
		return lab.Pass
	})
	c.run(lab.Args{"labels": lab.Args{"ours": "y"}}).Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"failed", "applied"}})
	c.now().Expect(t, lab.Args{"metadata.labels": lab.Args{"ours": "y", "theirs": "x"}})
}

func TestALostCreateReplyIsNotResent(t *testing.T) {
	c := newClaim(t)
	c.provision("")
	c.proxy.Reset(lab.Once(lab.DropReply, isWrite))
	c.run(oneGi).Changed(t).Expect(t, lab.Args{"outcome": "bound", "change_applied": true, "ops.#.outcome": []string{"applied"}})
	if writes := slices.DeleteFunc(c.proxy.Requests(), func(r lab.Request) bool { return r.Method == http.MethodGet }); len(writes) != 1 {
		t.Errorf("%d writes", len(writes))
	}
}

func TestALostReplyThatCannotBeCheckedIsUnknown(t *testing.T) {
	c := newClaim(t)
	c.proxy.Reset(func(request lab.Request) lab.Fault {
		return []lab.Fault{lab.Pass, lab.DropReply, lab.Refuse}[min(request.Number, 2)]
	})
	c.run(oneGi).Failed(t, "create", "unknown").Expect(t, lab.Args{"changed": true, "change_applied": false, "ops.0.outcome": "unknown"})
}

func TestAWriteThatAGatewayGaveUpOnMayStillLand(t *testing.T) {
	c := newClaim(t)
	c.proxy.Reset(lab.Once(lab.Status504, isWrite))
	c.run(oneGi).Failed(t, "create", "504").Expect(t, lab.Args{"changed": true, "change_applied": false, "ops.0.outcome": "unknown"})
}
