package claimstate

import (
	"strings"
	"testing"

	"settle/tests/lab/kubelab/pvctest"
)

func TestJudgeResize(t *testing.T) {
	const small, infeasible = `capacity: {storage: 1Gi}, `, `allocatedResourceStatuses: {storage: ControllerResizeInfeasible}, `
	for _, c := range []struct{ name, status, cause, words string }{
		{name: "not taken up", status: small},
		{name: "grown", status: `capacity: {storage: 2Gi}`, cause: "resized"},
		{name: "left to the node", status: small + `allocatedResourceStatuses: {storage: NodeResizePending}`, cause: "awaiting_pod_restart"},
		{name: "left to the node, by a condition", status: small + `conditions: [{type: FileSystemResizePending, status: "True"}]`, cause: "awaiting_pod_restart"},
		{name: "an earlier request is left to the node", status: small + `allocatedResources: {storage: 1536Mi}, allocatedResourceStatuses: {storage: NodeResizePending}`},
		{name: "infeasible", status: small + infeasible + `conditions: [{type: ControllerResizeError, message: no room}]`, cause: "resize_failed", words: "to 2Gi: no room"},
		{name: "a larger request was infeasible", status: small + infeasible + `allocatedResources: {storage: 9Gi}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim := pvctest.Claim(t, "Bound, "+c.status, "", `resources: {requests: {storage: 2Gi}}`)
			if got := Judge(claim, History{Resizing: true}, 3); got.Cause != c.cause || !strings.Contains(got.Message, c.words) {
				t.Errorf("got %+v", got)
			}
		})
	}
}
