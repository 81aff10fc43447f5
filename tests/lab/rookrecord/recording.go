// Package rookrecord reads recordings of what the real Rook operator wrote to the API server.
// Reduced copies are in testdata. To make them again: SETTLE_RECORDINGS=FOLDER go generate ./tests/lab/rookrecord
package rookrecord

//go:generate go run ./reduce testdata

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// FolderVariable names the folder whose rook folder holds the whole recordings.
const FolderVariable = "SETTLE_RECORDINGS"

//go:embed testdata/*.json
var reduced embed.FS

// Step is one watch event. The steps at 0 are the state before.
type Step struct {
	At      time.Duration
	Deleted bool
	kube.Object
}

// Kind is the object's kind.
func (s Step) Kind() string { return s.Text("kind") }

// Recording is one scenario.
type Recording struct {
	Name, Rook string
	Steps      []Step
}

func parse(text []byte) Recording {
	file := gjson.ParseBytes(text)
	recording := Recording{Name: file.Get("scenario").String(), Rook: file.Get("rook").String()}
	for _, step := range file.Get("steps").Array() {
		recording.Steps = append(recording.Steps, Step{
			At: time.Duration(step.Get("t").Float() * float64(time.Second)).Round(time.Millisecond), Deleted: step.Get("type").String() == "DELETED",
			Object: kube.Object{Result: step.Get("object")},
		})
	}
	return recording
}

// Reduced is the committed copy of a scenario. Its CephCluster has spec.storage only in the first step of each generation.
func Reduced(name string) Recording {
	text, err := reduced.ReadFile("testdata/" + name + ".json")
	if err != nil {
		panic(err)
	}
	return parse(text)
}

// Whole reads every recording in the folder that FolderVariable names.
func Whole() ([]Recording, error) {
	pattern := filepath.Join(os.Getenv(FolderVariable), "rook", "*.json")
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s; check %s", pattern, FolderVariable)
	}
	var recordings []Recording
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, parse(text))
	}
	return recordings, nil
}

// Objects lists the objects of a kind that exist once the steps up to that time have been taken, by name.
func (r Recording) Objects(kind string, at time.Duration) (objects []kube.Object) {
	byName := map[string]kube.Object{}
	for _, step := range r.Steps {
		switch {
		case step.At > at || step.Kind() != kind:
		case step.Deleted:
			delete(byName, step.Name())
		default:
			byName[step.Name()] = step.Object
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		objects = append(objects, byName[name])
	}
	return objects
}

// End is the time of the last step.
func (r Recording) End() time.Duration { return r.Steps[len(r.Steps)-1].At }
