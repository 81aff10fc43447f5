package rook

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// The cancelled pass writes a failure and announces success long after the next has begun. Neither means that the operator is idle.
func TestRestartWaitsOutOverlappingPasses(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{nodes: [{name: node0, deviceFilter: vda}]}`)
	requestMemory := func(memory string) {
		site.Patch(t, site.Ref, `{spec: {resources: {osd: {requests: {memory: %s}}}}}`, memory)
	}
	requestMemory("1Ti")
	lab.Eventually(t, "the update is stuck", func() bool {
		pods := site.List(t, kube.Pods, "app=rook-ceph-osd")
		return len(pods) == 1 && strings.Contains(pods[0].Get("status.conditions").Raw, "Unschedulable")
	})

	held := fault{Kind: rooklab.PassHeld, Target: rooklab.AtMonitors}
	site.Break(held, fault{Kind: rooklab.CancelledPassLingers})
	requestMemory(rooklab.NodeMemory)
	site.Await(t, site.Ref, "status.message", rooklab.AtMonitors)
	site.Break(held)
	site.Await(t, site.Ref, "status.state", "Error")
	waiting := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"osds": 0, "started_before": nil})).until(t, "timed out waiting on deployment")

	site.Break()
	waiting.Result(t).Changed(t).Expect(t, args{"restarted": []int{0}})
	if boots := site.Boots()[0]; boots != 3 {
		t.Errorf("osd.0 was started %d times, want once each at first, by the update and by the restart", boots)
	}
}
