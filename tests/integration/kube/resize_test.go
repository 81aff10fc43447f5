package kube_test

import (
	"testing"

	"settle/tests/lab"
)

var twoGi = lab.Args{"size": "2Gi"}

func expandable(t *testing.T) *claim {
	c := newClaim(t)
	return c.bound(c.Class(t, "allowVolumeExpansion: true"))
}

func TestResize(t *testing.T) {
	c := expandable(t)
	c.run(twoGi, briefly).Failed(t, "wait", "it holds 1Gi of 2Gi").Expect(t, cause("resizer_silent").With(lab.Args{"changed": true}))
	w := c.start(twoGi)
	c.Patch(t, c.ref.Sub("status"), `{status: {capacity: {storage: 2Gi}}}`)
	w.finish().Unchanged(t).Expect(t, outcome("resized"))
	c.run(twoGi).Unchanged(t).Expect(t, outcome("bound"))
}

func TestAResizeThatNeedsAPod(t *testing.T) {
	c := expandable(t)
	w := c.start(twoGi)
	c.Patch(t, c.ref.Sub("status"), `{status: {allocatedResources: {storage: 2Gi}, conditions: [{type: FileSystemResizePending, status: "True"}]}}`)
	w.finish().Changed(t).Expect(t, outcome("awaiting_pod_restart"))
	// That condition is about 2Gi, so it says nothing of a larger request.
	c.run(lab.Args{"size": "3Gi"}, briefly).Failed(t, "wait").Expect(t, cause("resize_unfinished"))
}

func TestAnInfeasibleResizeFailsAndCanBeLowered(t *testing.T) {
	c := expandable(t)
	w := c.start(lab.Args{"size": "9Ti"})
	c.Patch(t, c.ref.Sub("status"), `{status: {allocatedResources: {storage: 9Ti}, allocatedResourceStatuses: {storage: ControllerResizeInfeasible},
		conditions: [{type: ControllerResizeError, status: "True", message: the pool is too small}]}}`)
	w.finish().Failed(t, "wait", "the pool is too small").Expect(t, cause("resize_failed").With(lab.Args{"diagnosis.conditions.0.type": "ControllerResizeError"}))

	w = c.start(twoGi)
	c.Patch(t, c.ref.Sub("status"), `{status: {capacity: {storage: 2Gi}, allocatedResourceStatuses: null, conditions: null}}`)
	w.finish().Changed(t).Expect(t, outcome("resized"))
}

func TestTheTaskThatMadeAClaimRunsAgainAfterAGrow(t *testing.T) {
	c, atLeast := expandable(t), lab.Args{"size_match": "at_least"}
	c.run(twoGi, atLeast, noWait).Changed(t)
	c.Patch(t, c.ref.Sub("status"), `{status: {capacity: {storage: 2Gi}}}`)
	c.refuses(oneGi, "validate", "cannot shrink", "size_match: at_least")
	c.run(oneGi, atLeast).Unchanged(t).Expect(t, outcome("bound"))
	c.run(oneGi, atLeast, lab.Args{"force": true, "labels": lab.Args{"a": "b"}}).Changed(t).Expect(t, lab.Args{"result.spec.resources.requests.storage": "2Gi"})
}
