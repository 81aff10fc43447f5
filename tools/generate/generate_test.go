package main

import (
	"slices"
	"strings"
	"testing"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
	"settle/pkg/rook"
	"settle/pkg/vsphere"
)

func TestANewModuleGetsTheFragmentsOfWhatItEmbeds(t *testing.T) {
	type onRook struct {
		rook.Target
		Size int `option:"size" doc:"Its own."`
	}
	type onSOAP struct {
		vsphere.Connection
		Protocol string `option:"proxy_protocol" doc:"Its own, under the name of a connection's."`
	}
	for want, module := range map[string]ansible.Module{
		"Rook: kubernetes rook log_file; size":      ansible.Define[onRook, struct{}](ansible.Docs{}, nil),
		"vSphere: vsphere log_file; proxy_protocol": ansible.Define[onSOAP, struct{}](ansible.Docs{}, nil),
	} {
		var fragments, own []string
		for _, c := range connectionsIn(module.Options()) {
			fragments = append(fragments, c.fragment)
		}
		for _, option := range ownOptions(module) {
			own = append(own, option.Name)
		}
		if got := systemOf(module) + ": " + strings.Join(fragments, " ") + "; " + strings.Join(own, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheReferenceLosesAndRepeatsNoCauseOrNote(t *testing.T) {
	t.Chdir("../..")
	files := generate(catalog.All())
	for _, module := range catalog.All() {
		for _, cause := range slices.Concat(module.Causes, ansible.CommonCauses) {
			row := "| `" + cause.Name + "` | " + strings.ReplaceAll(cause.Meaning, "|", `\|`) + " |"
			if n := strings.Count(files["docs/reference/causes.md"], row); n != 1 {
				t.Errorf("%s's cause %s stands %d times", module.Name, cause.Name, n)
			}
		}
		pages := files["docs/reference/modules/"+module.Name+".md"] + files["docs/reference/notes.md"]
		for _, note := range module.Notes {
			_, text := splitTitle(note)
			if n := strings.Count(pages, "\n"+text+"\n"); n != 1 {
				t.Errorf("%s's note stands %d times: %s", module.Name, n, note)
			}
		}
	}
}
