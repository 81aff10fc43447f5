// Package rookrecord reads recordings of what the real Rook operator wrote to the API server.
// Reduced copies are in testdata. To make them again: SETTLE_RECORDINGS=FOLDER go generate ./tests/lab/rookrecord
package rookrecord

//go:generate go run ./reduce testdata

import (
	"embed"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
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

// Whole reads every recording in the folder that FolderVariable names. A relative path starts at the checkout's top.
func Whole(t lab.T) (recordings []Recording) {
	t.Helper()
	folder := os.Getenv(FolderVariable)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(lab.Root(t), folder)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "rook", "*.json"))
	if len(paths) == 0 {
		t.Fatalf("%s has no rook/*.json; check %s", folder, FolderVariable)
	}
	for _, path := range paths {
		recordings = append(recordings, parse([]byte(lab.ReadFile(t, path))))
	}
	return recordings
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
