// Package cdirecord reads recordings of the real CDI controller: each change that it made to a DataVolume,
// its claim, the pods and the events. The truth about a run comes from the DataVolume and the pods,
// which kubevirt_pvc does not go by.
package cdirecord

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// Recording is one run of the controller.
type Recording struct {
	// Name is the file's, without its ending.
	Name  string
	About string
	// Commit is CDI's.
	Commit string
	Steps  []Step
}

// Step is one change to one object.
type Step struct {
	// Type is ADDED, MODIFIED or DELETED.
	Type   string
	Object kube.Object
}

// Is reports whether the step's object is of that kind.
func (s Step) Is(kind string) bool { return s.Object.Text("kind") == kind }

// IsTarget reports a change to the claim that is being filled. Other claims are recorded without their spec.
func (s Step) IsTarget() bool { return s.Is("PersistentVolumeClaim") && s.Object.Get("spec").Exists() }

var workerName = regexp.MustCompile(`^(importer|cdi-upload)-|-source-pod$`)

// IsWorker reports a change to one of CDI's own pods.
func (s Step) IsWorker() bool { return s.Is("Pod") && workerName.MatchString(s.Object.Name()) }

// Load reads every recording in a folder.
func Load(dir string) ([]Recording, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var recordings []Recording
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		recording := parse(name, gjson.ParseBytes(text))
		if !gjson.ValidBytes(text) || len(recording.Steps) == 0 {
			return nil, fmt.Errorf("%s is not a recording", entry.Name())
		}
		recordings = append(recordings, recording)
	}
	if len(recordings) == 0 {
		return nil, fmt.Errorf("%s holds no recording", dir)
	}
	return recordings, nil
}

func parse(name string, file gjson.Result) Recording {
	recording := Recording{Name: name, About: file.Get("about").Str, Commit: file.Get("cdi").Str}
	for _, step := range file.Get("steps").Array() {
		// The other steps are notes for a reader.
		if object := step.Get("object"); object.Exists() {
			recording.Steps = append(recording.Steps, Step{step.Get("type").Str, kube.Object{Result: object}})
		}
	}
	return recording
}

// Target is the claim as first recorded. It does not exist if CDI never made one.
func (r Recording) Target() kube.Object {
	if at := slices.IndexFunc(r.Steps, Step.IsTarget); at >= 0 {
		return r.Steps[at].Object
	}
	return kube.Object{}
}

// DataVolumes lists the recorded states of the DataVolume that has the target's name, or with no target of the last one.
func (r Recording) DataVolumes() []kube.Object {
	states := map[string][]kube.Object{}
	var last string
	for _, step := range r.Steps {
		if step.Is("DataVolume") {
			last = address(step.Object)
			states[last] = append(states[last], step.Object)
		}
	}
	if target := r.Target(); target.Exists() {
		return states[address(target)]
	}
	return states[last]
}

func address(object kube.Object) string {
	return object.Text("metadata.namespace") + "/" + object.Name()
}

// Phases lists the phases that the DataVolume went through.
func (r Recording) Phases() []string {
	var phases []string
	for _, state := range r.DataVolumes() {
		phases = append(phases, state.Text("status.phase"))
	}
	return slices.Compact(phases)
}

// Ending is the DataVolume's last phase. For a claim with no DataVolume, it is the phase that the pods' last states stand for.
func (r Recording) Ending() string {
	if phases := r.Phases(); len(phases) > 0 {
		return phases[len(phases)-1]
	}
	pods := map[string]kube.Object{}
	for _, step := range r.Steps {
		if step.IsWorker() {
			pods[step.Object.Name()] = step.Object
		}
	}
	if len(pods) == 0 && r.WaitsForConsumer() {
		return "WaitForFirstConsumer"
	}
	ending := ""
	for name, pod := range pods {
		switch {
		case strings.Contains(pod.Text("status.state.terminated.message"), "checksum mismatch"):
			return "Failed"
		case r.IsUpload() && pod.Get("status.state.running").Exists():
			return "UploadReady"
		case pod.Text("status.phase") != "Succeeded" || strings.Contains(name, "-checkpoint-"):
			return ""
		}
		ending = "Succeeded"
	}
	return ending
}

// IsUpload reports whether the claim was made for an upload.
func (r Recording) IsUpload() bool {
	target := r.Target()
	return target.Annotation("cdi.kubevirt.io/storage.upload.target").Exists() || target.Text("spec.dataSourceRef.kind") == "VolumeUploadSource"
}

// HasOwnClaim is false if the DataVolume got no claim, or found someone else's in the way.
func (r Recording) HasOwnClaim() bool {
	inTheWay := slices.ContainsFunc(r.Steps, func(step Step) bool { return step.Object.Text("reason") == "ErrResourceExists" })
	return r.Target().Exists() && !inTheWay
}

// WaitsForConsumer reports whether the claim's class deferred its binding.
func (r Recording) WaitsForConsumer() bool {
	return slices.ContainsFunc(r.Steps, func(step Step) bool {
		return step.Object.Text("reason") == "WaitForFirstConsumer" && step.Object.Text("involvedObject.uid") == r.Target().UID()
	}) || slices.ContainsFunc(r.Phases(), func(phase string) bool { return phase == "WaitForFirstConsumer" || phase == "PendingPopulation" })
}

// WorkStart is the first step at which a pod runs, or 0 if the work needed no pod. The disk is empty before it.
func (r Recording) WorkStart() int {
	return max(0, slices.IndexFunc(r.Steps, func(step Step) bool { return step.IsWorker() && step.Object.Get("status.state.running").Exists() }))
}

// RestartsAtLastCrash is how often a pod had been restarted when it crashed, at the most.
func (r Recording) RestartsAtLastCrash() (restarts int64) {
	for _, step := range r.Steps {
		if step.IsWorker() && step.Object.Get("status.state.terminated.exitCode").Int() != 0 {
			restarts = max(restarts, step.Object.Get("status.restartCount").Int())
		}
	}
	return restarts
}

// LacksClass reports whether CDI never found the DataVolume's class.
func (r Recording) LacksClass() bool {
	states := r.DataVolumes()
	return len(states) > 0 && strings.Contains(states[len(states)-1].Get("status.conditions").Raw, "no storageClass")
}
