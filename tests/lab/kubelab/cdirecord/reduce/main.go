// Command reduce cuts recordings of CDI down to the test data of pkg/kube:
//
//	go run ./tests/lab/kubelab/cdirecord/reduce RECORDINGS/cdi pkg/kube/cdi/testdata/recordings
//
// A file's first line says how the run went. Each further line is a JSON merge patch to the claim or the DataVolume,
// or a warning about one of them.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"regexp"

	"settle/pkg/kube"
	"settle/tests/lab/kubelab/cdirecord"
)

type tree = map[string]any

// readAnnotations matches those that the modules read.
var readAnnotations = regexp.MustCompile(`/(Clone(Request|Of)|clone(Phase|Error)|createdForDataVolume|selected-node|storage\.(` +
	`pod\.(phase|ready|restarts|schedulable)|condition\.(source\.)?running.*|import\.(source|fatalError)|upload\.target|` +
	`checkpoint\.(current|final|copied.*|done)|populator\.(progress|pvcPrime)|populatedFor|bind\..*|clone\.token))$|^volume.kubernetes.io/storage-provisioner$`)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: reduce FROM_FOLDER TO_FOLDER")
	}
	recordings, err := cdirecord.Load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, recording := range recordings {
		if err := write(filepath.Join(os.Args[2], recording.Name+".jsonl"), reduce(recording)); err != nil {
			log.Fatal(err)
		}
	}
}

func write(path string, lines []tree) error {
	var text bytes.Buffer
	for _, line := range lines {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			return err
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

func reduce(recording cdirecord.Recording) []tree {
	lines := []tree{{
		"about": recording.About, "cdi": recording.Commit, "phases": recording.Phases(),
		"waits_for_consumer": recording.WaitsForConsumer(), "has_own_claim": recording.HasOwnClaim(),
	}}
	var volume kube.Object
	if states := recording.DataVolumes(); len(states) > 0 {
		volume = states[0]
	}
	previous := map[string]tree{}
	addState := func(key string, state tree) {
		if patch := difference(previous[key], state); len(patch) > 0 {
			lines = append(lines, tree{key: patch})
		}
		previous[key] = state
	}
	warningKeys := map[string]string{recording.Target().UID(): "warning", volume.UID(): "datavolume_warning"}
	for _, step := range recording.Steps {
		switch object := step.Object; {
		case step.IsTarget():
			addState("claim", readFields(object))
		case step.Is("DataVolume") && object.UID() == volume.UID():
			addState("datavolume", readVolumeFields(object))
		case step.Type == "ADDED" && object.Text("type") == "Warning" && warningKeys[object.Text("involvedObject.uid")] != "":
			lines = append(lines, tree{warningKeys[object.Text("involvedObject.uid")]: tree{"reason": object.Text("reason"), "message": object.Text("message")}})
		}
	}
	return lines
}

func readVolumeFields(volume kube.Object) tree {
	fields := kube.Object{Result: volume.Get(`{spec,"status":status.{phase,progress,restartCount,"conditions":conditions.#.{type,status,reason,message}}}`)}.Tree()
	fields["metadata"] = readMetadata(volume)
	return fields
}

func readMetadata(object kube.Object) tree {
	annotations := tree{}
	for key, value := range object.Get("metadata.annotations").Map() {
		if readAnnotations.MatchString(key) {
			annotations[key] = value.Str
		}
	}
	metadata := kube.Object{Result: object.Get(`metadata.{name,namespace,"ownerReferences":ownerReferences.#.{kind,name,controller}}`)}.Tree()
	metadata["annotations"] = annotations
	return metadata
}

func readFields(claim kube.Object) tree {
	fields := kube.Object{Result: claim.Get(`{"spec":spec.{volumeName,storageClassName,dataSourceRef},"status":status.{phase}}`)}.Tree()
	if reference, given := fields["spec"].(tree)["dataSourceRef"].(tree); given {
		delete(reference, "name")
	}
	fields["metadata"] = readMetadata(claim)
	return fields
}

func difference(before, after tree) tree {
	patch := tree{}
	for key := range before {
		if _, kept := after[key]; !kept {
			patch[key] = nil
		}
	}
	for key, value := range after {
		if reflect.DeepEqual(before[key], value) {
			continue
		}
		patch[key] = value
		if old, isObject := before[key].(tree); isObject {
			patch[key] = difference(old, value.(tree))
		}
	}
	return patch
}
