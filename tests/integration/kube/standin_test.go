package kube_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// workerAnnotations lays what a claim, or a merge patch to one, says of CDI's pods over an earlier state.
func workerAnnotations(earlier map[string]string, claim kube.Object) map[string]string {
	state := map[string]string{}
	maps.Copy(state, earlier)
	for key, value := range claim.Get("metadata.annotations").Map() {
		if value.Value() == nil {
			delete(state, key)
		} else if strings.HasPrefix(key, cdi+"pod.") || strings.HasPrefix(key, cdi+"condition.") {
			state[key] = value.Str
		}
	}
	return state
}

func TestTheStandInWritesWhatCDIWrote(t *testing.T) {
	for name, play := range map[string]func(c *claim, check func(any)){
		"import-legacy": func(c *claim, check func(any)) {
			importer := c.Importer(c.t, c.ref)
			check(importer.Refuse("ErrStartingPod"))
			check(importer.Create())
			check(importer.Wait("ContainerCreating", ""))
			check(importer.Run())
			check(importer.Complete("Import"))
		},
		"import-404-legacy": func(c *claim, check func(any)) {
			importer := c.Importer(c.t, c.ref).Create()
			for range 4 {
				check(importer.Run())
				check(importer.Crash("Error", notFound))
			}
		},
		"import-checksum-populator":   func(c *claim, check func(any)) { check(c.Importer(c.t, c.ref).Create().Run().MismatchChecksum()) },
		"import-image-pull-populator": func(c *claim, check func(any)) { check(c.Importer(c.t, c.ref).Create().FailToPull()) },
		"upload-legacy": func(c *claim, check func(any)) {
			server := c.UploadServer(c.t, c.ref)
			check(server.Create())
			check(server.Run())
			check(server.Complete("Upload"))
		},
		"clone-cross-namespace-legacy": func(c *claim, check func(any)) {
			c.annotate(lab.Args{"k8s.io/CloneRequest": c.ref.Namespace + "/golden"})
			target, source := c.UploadServer(c.t, c.ref), c.CloneSource(c.t, c.ref)
			check(target.Create().Run())
			check(source.Create().Run())
			check(target.Complete("Clone"))
			check(source.Complete("Clone"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			recorded := []map[string]string{nil}
			for line := range strings.Lines(lab.ReadFile(t, filepath.Join(lab.Root(t), "pkg", "kube", "cdi", "testdata", "recordings", name+".jsonl"))) {
				recorded = append(recorded, workerAnnotations(recorded[len(recorded)-1], kube.Object{Result: kube.Parse(line).Get("claim")}))
			}
			c := newClaim(t).named("d")
			c.run(oneGi, noWait, lab.Args{"annotations": lab.Args{cdi + "pod.restarts": "0"}}).Changed(t)
			play(c, func(any) {
				t.Helper()
				written := workerAnnotations(nil, c.Get(t, c.ref))
				at := slices.IndexFunc(recorded, func(state map[string]string) bool { return maps.Equal(state, written) })
				if at < 0 {
					t.Fatalf("the rest of the recording does not have %v", written)
				}
				recorded = recorded[at+1:]
			})
		})
	}
}
