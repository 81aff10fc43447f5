package rook

import (
	"testing"

	"settle/pkg/kube"
)

func TestPodTrouble(t *testing.T) {
	const initializing = `"containerStatuses": [{"name": "osd", "state": {"waiting": {"reason": "PodInitializing"}}}]`
	for _, c := range []struct{ name, status, want string }{
		{"ready", `"conditions": [{"type": "Ready", "status": "True"}]`, ""},
		{"no node fits", `"conditions": [{"type": "PodScheduled", "status": "False", "message": "1 Insufficient memory"}]`, "is not scheduled: 1 Insufficient memory"},
		{"between two crashes", `"containerStatuses": [{"name": "osd", "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"reason": "OOMKilled", "exitCode": 137}}}]`,
			"has its container osd in CrashLoopBackOff (last OOMKilled, exit code 137)"},
		{"an init container has just failed", `"initContainerStatuses": [{"name": "blkdevmapper", "state": {"terminated": {"reason": "Completed", "exitCode": 0}}},
			{"name": "encryption-open", "state": {"terminated": {"reason": "Error", "exitCode": 1}}}], ` + initializing, "has its container encryption-open stopped (Error, exit code 1)"},
		{"an init container hangs", `"initContainerStatuses": [{"name": "activate", "state": {"running": {}}}], ` + initializing, "is still running its init container activate"},
		{"nothing more is known", `"phase": "Running"`, "is Running and not ready"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := ParsePod(kube.Parse(`{"status": {` + c.status + `}}`)).Trouble; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPreparePodServesItsHostUnderAnyLabel(t *testing.T) {
	if got := ParsePod(kube.Parse(`{"spec": {"nodeSelector": {"example.com/host": "one"}}}`)).Serves; got != "one" {
		t.Errorf("it serves %q", got)
	}
}
