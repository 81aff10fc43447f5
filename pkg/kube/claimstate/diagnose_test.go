package claimstate

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

func TestDiagnose(t *testing.T) {
	event := func(reason, message string) []kube.Event {
		return []kube.Event{{Type: "Warning", Reason: reason, Message: message}}
	}
	pendingHelper := func(role string, events []kube.Event) []pvc.HelperFacts {
		return []pvc.HelperFacts{{Name: "helper", Role: role, Phase: "Pending", Events: events}}
	}
	noNode := []pvc.PodFacts{{Name: "importer-data", Role: cdi.TargetWorker, Unschedulable: "Insufficient cpu"}}
	for name, c := range map[string]struct {
		phase, annotations, spec string
		facts                    pvc.Evidence
		cause, words             string
	}{
		"a provisioner fails": {phase: "Pending", facts: pvc.Evidence{Events: event("ProvisioningFailed", "pool is full")}, cause: "provisioning_failed", words: "pool is full"},
		"nothing says why":    {phase: "Pending", cause: "pending", words: "kube-controller-manager"},
		"a conflict is no failure": {
			phase: "Pending", annotations: `volume.kubernetes.io/storage-provisioner: csi`,
			facts: pvc.Evidence{Events: event("ProvisioningFailed", "Error saving claim: the object has been modified")}, cause: "provisioner_silent",
		},
		"the target is in use": {phase: "Bound", annotations: pvctest.Importing, facts: pvc.Evidence{Events: event("ImportTargetInUse", "pod vm uses it")}, cause: "cdi_blocked", words: "pod vm uses it"},
		"the target was in use": {
			phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Running`, facts: pvc.Evidence{Events: event("ImportTargetInUse", "pod vm uses it")}, cause: "import_unfinished",
		},
		"the worker has no node": {phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Pending, P.pod.schedulable: "false"`, cause: "pod_unschedulable", words: "CDI's worker"},
		"a scratch claim waits for that worker": {
			phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Pending`,
			facts: pvc.Evidence{Pods: noNode, HelperClaims: pendingHelper("scratch", event("WaitForPodScheduled", ""))}, cause: "pod_unschedulable", words: "Insufficient cpu",
		},
		"no volume is free for a scratch claim": {
			phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Pending`, cause: "cdi_blocked", words: "scratch claim helper cannot bind (WaitForPodScheduled",
			facts: pvc.Evidence{
				Pods:         []pvc.PodFacts{{Unschedulable: "1 node(s) didn't find available persistent volumes to bind"}},
				HelperClaims: pendingHelper("scratch", event("WaitForPodScheduled", "")),
			},
		},
		"someone else's pod has no node": {
			phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Running`, facts: pvc.Evidence{Pods: []pvc.PodFacts{{Name: "vm", Unschedulable: "no"}}}, cause: "import_unfinished",
		},
		"a populator's claim is not provisioned": {
			phase: "Pending", spec: importPopulator, facts: pvc.Evidence{HelperClaims: pendingHelper("staging", event("ProvisioningFailed", "pool is full"))},
			cause: "cdi_blocked", words: "staging claim helper cannot bind (ProvisioningFailed: pool is full)",
		},
		"a populator's claim is over quota": {
			phase: "Pending", spec: importPopulator,
			facts: pvc.Evidence{HelperClaims: []pvc.HelperFacts{{Name: "prime-1"}}, Events: event("ErrCreatingPVCPrime", `persistentvolumeclaims "prime-1" is forbidden: exceeded quota`)},
			cause: "cdi_blocked", words: "exceeded quota",
		},
		"a slow import": {
			phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Running, P.populator.progress: 12.5%`, facts: pvc.Evidence{Events: event("ErrImportFailed", "reset")},
			cause: "import_unfinished", words: "Running at 12.5%. The worker said: reset",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.facts.StorageClass.Name = "fast"
			if got := Diagnose(pvctest.Claim(t, c.phase, c.annotations, c.spec), c.facts); got.Cause != c.cause || !strings.Contains(got.Message, c.words) {
				t.Errorf("got %+v, want %s with %q", got, c.cause, c.words)
			}
		})
	}
}
