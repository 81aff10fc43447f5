package cdi

import (
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab/kubelab/pvctest"
)

func TestThePercentageOfAClaim(t *testing.T) {
	for name, row := range map[string]struct{ annotations, want string }{
		"an import":            {pvctest.Importing + `P.pod.phase: Running, P.populator.progress: 62.90%`, "import 62%"},
		"a clone":              {pvctest.Cloning + `P.populator.progress: 7%`, "clone 7%"},
		"no figure":            {pvctest.Importing + `P.pod.phase: Running, P.populator.progress: N/A`, ""},
		"a worker that failed": {pvctest.Importing + `P.pod.phase: Failed, P.populator.progress: 62.90%`, ""},
		"work that is done":    {pvctest.Importing + `P.pod.phase: Succeeded, P.populator.progress: 100.0%`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Percentage(pvctest.Claim(t, "Bound", row.annotations, "")); got != row.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestThePercentageOfADataVolume(t *testing.T) {
	const crashing = `"conditions": [{"type": "Running", "status": "False", "reason": "CrashLoopBackOff"}]`
	for name, row := range map[string]struct{ volume, want string }{
		"an import":           {`{"status": {"phase": "ImportInProgress", "progress": "99.99%"}}`, "import 99%"},
		"a clone":             {`{"spec": {"source": {"pvc": {}}}, "status": {"phase": "CloneInProgress", "progress": "0.00%"}}`, "clone 0%"},
		"no figure":           {`{"status": {"phase": "ImportInProgress", "progress": "N/A"}}`, ""},
		"a pause":             {`{"status": {"phase": "Paused", "progress": "62.00%"}}`, ""},
		"a worker in trouble": {`{"status": {"phase": "ImportInProgress", "progress": "62.00%", ` + crashing + `}}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := (DataVolume{kube.Parse(row.volume)}).Percentage(); got != row.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
