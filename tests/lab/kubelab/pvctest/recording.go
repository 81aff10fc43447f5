package pvctest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

// Recording is a file that tests/lab/kubelab/cdirecord/reduce wrote.
type Recording struct {
	// Header says how the run went.
	Header  kube.Object
	Moments []Moment
}

// Moment is what the real CDI had written after one step, with the warnings up to then.
type Moment struct {
	Claim                         pvc.Claim
	DataVolume                    kube.Object
	ClaimWarnings, VolumeWarnings []kube.Event
}

// Recordings reads a folder's, by name.
func Recordings(t *testing.T, dir string) map[string]Recording {
	files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	recordings := map[string]Recording{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		header, steps, _ := strings.Cut(string(text), "\n")
		recording := Recording{Header: kube.Parse(header)}
		var now Moment
		for line := range strings.Lines(steps) {
			now = now.after(kube.Parse(line))
			recording.Moments = append(recording.Moments, now)
		}
		recordings[strings.TrimSuffix(filepath.Base(file), ".jsonl")] = recording
	}
	return recordings
}

func (m Moment) after(step kube.Object) Moment {
	for key, value := range step.Map() {
		patched := func(object kube.Object) kube.Object {
			return kube.ObjectOf(jsontree.Rules{}.Merge(object.Tree(), kube.Object{Result: value}.Tree()))
		}
		warning := kube.Event{Type: "Warning", Reason: value.Get("reason").Str, Message: value.Get("message").Str}
		switch key {
		case "claim":
			m.Claim = pvc.ClaimOf(patched(m.Claim.JSON))
		case "datavolume":
			m.DataVolume = patched(m.DataVolume)
		case "warning":
			m.ClaimWarnings = append(slices.Clip(m.ClaimWarnings), warning)
		default:
			m.VolumeWarnings = append(slices.Clip(m.VolumeWarnings), warning)
		}
	}
	return m
}
