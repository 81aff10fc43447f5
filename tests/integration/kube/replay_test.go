package kube_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	claimmodule "settle/modules/kubevirt_pvc"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/cdirecord"
)

// successes are the outcomes that a DataVolume's phases stand for.
var successes = map[string]string{
	"Succeeded": "populated", "UploadReady": "upload_ready", "WaitForFirstConsumer": "awaiting_consumer", "PendingPopulation": "awaiting_consumer",
}

// replayCluster runs no controllers, since a recording has their writes too.
var replayCluster = lab.Shared(func(t lab.T) *kubelab.Cluster {
	cluster := kubelab.Start(t, kubelab.Options{})
	cluster.StopControllers()
	cluster.InstallCDI(t)
	return cluster
})

func loadRecordings(t *testing.T) []cdirecord.Recording {
	recordings, err := cdirecord.Load(lab.Recordings(t, "cdi"))
	lab.Must(t, err)
	return recordings
}

// TestRecordings plays each recording in $SETTLE_RECORDINGS/cdi, and starts the module anew at every change of the claim.
func TestRecordings(t *testing.T) {
	recordings := loadRecordings(t)
	t.Parallel()
	cluster := replayCluster(t)
	for _, recording := range recordings {
		t.Run(recording.Name, func(t *testing.T) {
			t.Parallel()
			replay := cluster.Replay(t, recording)
			c := &claim{Cluster: cluster, t: t, module: claimmodule.Module, ref: kube.Claims.In(replay.Namespace).Named(cmp.Or(recording.Target().Name(), "data"))}
			c.args = cluster.Args().With(lab.Args{"namespace": c.ref.Namespace, "name": c.ref.Name, "wait_timeout": 180})
			if recording.HasOwnClaim() {
				c.followRecording(recording, replay)
			} else {
				c.askForTheSameDisk(recording, replay)
			}
		})
	}
}

func (c *claim) followRecording(recording cdirecord.Recording, replay *kubelab.Replay) {
	var runs []waiting
	for number, step := range recording.Steps {
		replay.Step(number)
		if step.IsTarget() && step.Type != "DELETED" {
			run := c.launch()
			lab.Eventually(c.t, "the run has read the claim", func() bool { return run.hasLogged("msg=waiting") || run.hasLogged("msg=finished") })
			runs = append(runs, run)
		}
	}
	ending := recording.Ending()
	if want, healthy := successes[ending]; healthy {
		c.run().Expect(c.t, outcome(want))
	} else {
		last := c.run(lab.Args{"wait_timeout": 1}).Failed(c.t, "wait")
		c.t.Log(last.Get("msg"))
		if cause := last.Get("diagnosis.cause").Str; ending == "Failed" && !strings.HasSuffix(cause, "_failed") && cause != "claim_lost" {
			c.t.Errorf("CDI has given up, and the cause is %s", cause)
		}
		// The runs that still wait see every step before they see this.
		replay.Remove(c.ref)
	}
	for _, run := range runs {
		if result := run.finish(); !agrees(recording, ending, result) {
			c.t.Errorf("the recording ends in the phase %q, and a run gave %s", ending, result.Raw)
		}
	}
}

// agrees reports whether a result could be right at some moment of the recording.
func agrees(recording cdirecord.Recording, ending string, result lab.Result) bool {
	switch got, cause := result.Get("outcome").Str, result.Get("diagnosis.cause").Str; {
	case got == "populated":
		claim := kube.Object{Result: result.Get("result")}
		return ending == "Succeeded" && int(claim.Annotation(kubelab.StepAnnotation).Int()) >= recording.WorkStart()
	case got == "upload_ready":
		return recording.IsUpload()
	case got == "awaiting_consumer":
		return recording.WaitsForConsumer()
	case got != "":
		return false
	case cause == "claim_deleted" && slices.ContainsFunc(recording.Steps, func(step cdirecord.Step) bool { return step.IsTarget() && step.Type == "DELETED" }):
		return true
	case strings.HasSuffix(cause, "_failed"):
		const defaultMaxRestarts = 3
		return ending == "Failed" || recording.RestartsAtLastCrash() >= defaultMaxRestarts
	}
	return successes[ending] == ""
}

// askForTheSameDisk is for a DataVolume that never got its claim. The module must not get further than CDI did.
func (c *claim) askForTheSameDisk(recording cdirecord.Recording, replay *kubelab.Replay) {
	for number := range recording.Steps {
		replay.Step(number)
	}
	wanted := lab.Args{"blank": true}
	for _, state := range recording.DataVolumes() {
		if name := state.Text("spec.source.pvc.name"); name != "" {
			wanted = lab.Args{"pvc": lab.Args{"name": name}}
		}
	}
	result := c.run(source(wanted), class(replay.Class), lab.Args{"immediate_binding": true, "wait_timeout": 1}).Expect(c.t, lab.Args{"failed": true})
	if op := result.Get("op").Str; op != "validate" && op != "wait" {
		c.t.Errorf("it failed at %s: %s", op, result.Get("msg"))
	}
}
