package kube_test

import (
	"slices"
	"strings"
	"testing"

	"settle/modules/kubevirt_datavolume"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/cdirecord"
)

// stuckCauses gives the cause for words in a DataVolume's last status.
var stuckCauses = map[string]string{
	"no storageClass": "class_missing", "in StorageProfile": "access_mode_missing", "CloneWithoutSource": "clone_source_missing",
	"CloneValidationFailed": "clone_impossible", "failed to pull image": "image_pull_failed", "ChecksumError": "import_failed", "ErrExceededQuota": "cdi_blocked",
}

// TestDataVolumeRecordings has the module make each recorded DataVolume, plays the rest, and starts the module anew at every change of it.
func TestDataVolumeRecordings(t *testing.T) {
	recordings := loadRecordings(t)
	t.Parallel()
	cluster := replayCluster(t)
	for _, recording := range recordings {
		states := recording.DataVolumes()
		if len(states) == 0 {
			continue
		}
		t.Run(recording.Name, func(t *testing.T) {
			t.Parallel()
			replay := cluster.Replay(t, recording)
			ref := kube.Claims.In(replay.Namespace).Named(states[0].Name())
			d := disk{&claim{Cluster: cluster, t: t, module: kubevirtdatavolume.Module, ref: ref}, kubelab.DataVolumes.In(ref.Namespace).Named(ref.Name)}
			d.args = cluster.Args().With(lab.Args{"namespace": ref.Namespace, "name": ref.Name, "wait_timeout": 180})
			d.followRecording(recording, replay, states)
		})
	}
}

func (d disk) followRecording(recording cdirecord.Recording, replay *kubelab.Replay, states []kube.Object) {
	var runs []waiting
	launch := func(args lab.Args) {
		run := d.launch(args)
		lab.Eventually(d.t, "the run has read the disk", func() bool { return run.hasLogged("msg=waiting") || run.hasLogged("msg=finished") })
		runs = append(runs, run)
	}
	for number, step := range recording.Steps {
		isOurs := step.Is("DataVolume") && step.Object.UID() == states[0].UID()
		if isOurs && len(runs) == 0 {
			launch(lab.Args{"spec": replay.Spec(step.Object), "annotations": step.Object.Get("metadata.annotations").Value()})
		}
		replay.Step(number)
		if isOurs && step.Type != "DELETED" {
			launch(nil)
		}
	}
	last := d.run(lab.Args{"wait_timeout": 1})
	d.t.Log(last.Get("outcome"), last.Get("diagnosis.cause"), last.Get("msg"))
	d.checkEnding(recording, states[len(states)-1], last)
	if last.Get("failed").Bool() {
		// The runs that still wait see every step before they see this.
		replay.Remove(d.volume)
	}
	for _, run := range runs {
		if result := run.finish(); !diskAgrees(recording, result, last) {
			d.t.Errorf("the recording ends in the phase %q, and a run gave %s", recording.Ending(), result.Raw)
		}
	}
}

func (d disk) checkEnding(recording cdirecord.Recording, state kube.Object, last lab.Result) {
	want := lab.Args{"failed": true}
	for words, cause := range stuckCauses {
		if strings.Contains(state.Get("status").Raw, words) {
			want["diagnosis.cause"] = cause
		}
	}
	switch ending := recording.Ending(); {
	case ending == "Paused":
		want = outcome("paused")
	case successes[ending] != "":
		want = outcome(successes[ending])
	case recording.Target().Exists() && !recording.HasOwnClaim():
		want = cause("claim_exists")
	case state.Get("spec.sourceRef").Exists() && !state.Get("status.conditions").Exists():
		want = cause("data_source_missing")
	}
	last.Expect(d.t, want)
}

// diskAgrees reports whether a result could be right at some moment of the recording.
func diskAgrees(recording cdirecord.Recording, result, last lab.Result) bool {
	phase, cause := result.Get("result.status.phase").Str, result.Get("diagnosis.cause").Str
	switch got := result.Get("outcome").Str; got {
	case "":
		return last.Get("failed").Bool() && slices.Contains([]string{last.Get("diagnosis.cause").Str, "datavolume_deleted"}, cause) ||
			strings.HasSuffix(cause, "_failed") && recording.RestartsAtLastCrash() >= 3
	case "populated":
		return phase == "Succeeded" && result.Get("claim.status.phase").Str == "Bound"
	case "paused":
		return phase == "Paused"
	case "awaiting_consumer":
		return successes[phase] == got && !recording.DataVolumes()[0].Annotation(kubelab.CDIPrefix+"bind.immediate.requested").Exists()
	default:
		return successes[phase] == got
	}
}
