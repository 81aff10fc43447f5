// Command reduce cuts recordings of CDI down to the test data of pkg/kube/claim:
//
//	go run ./tests/lab/kubelab/cdirecord/reduce RECORDINGS/cdi pkg/kube/claim/testdata/cdi
//
// A file's first line says how the run went. Each further line is a JSON merge patch to the claim, or one of its warnings.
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

// readAnnotations matches those that kubevirt_pvc reads.
var readAnnotations = regexp.MustCompile(`/(Clone(Request|Of)|clone(Phase|Error)|selected-node|storage\.(` +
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
		if !recording.HasOwnClaim() {
			continue
		}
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
	lines := []tree{{"about": recording.About, "cdi": recording.Commit, "phases": recording.Phases(), "waits_for_consumer": recording.WaitsForConsumer()}}
	target, previous := recording.Target(), tree{}
	for _, step := range recording.Steps {
		switch object := step.Object; {
		case step.IsTarget():
			claim := readFields(object)
			if patch := difference(previous, claim); len(patch) > 0 {
				lines = append(lines, tree{"claim": patch})
			}
			previous = claim
		case step.Type == "ADDED" && object.Text("type") == "Warning" && object.Text("involvedObject.uid") == target.UID():
			lines = append(lines, tree{"warning": tree{"reason": object.Text("reason"), "message": object.Text("message")}})
		}
	}
	return lines
}

func readFields(claim kube.Object) tree {
	annotations := tree{}
	for key, value := range claim.Get("metadata.annotations").Map() {
		if readAnnotations.MatchString(key) {
			annotations[key] = value.Str
		}
	}
	fields := kube.Object{Result: claim.Get(`{"spec":spec.{volumeName,storageClassName,dataSourceRef},"status":status.{phase}}`)}.Tree()
	if reference, given := fields["spec"].(tree)["dataSourceRef"].(tree); given {
		delete(reference, "name")
	}
	fields["metadata"] = tree{"name": claim.Name(), "namespace": claim.Text("metadata.namespace"), "annotations": annotations}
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
