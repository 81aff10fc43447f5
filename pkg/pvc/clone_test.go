package pvc

import (
	"fmt"
	"strings"
	"testing"

	"settle/pkg/kube"
)

// expectRefusal wants an error with the phrase, or with "" none.
func expectRefusal(t *testing.T, err error, phrase string) {
	t.Helper()
	if (err == nil) != (phrase == "") || !strings.Contains(fmt.Sprint(err), phrase) {
		t.Errorf("got %v, want %q", err, phrase)
	}
}

func TestCheckCloneFits(t *testing.T) {
	disk := func(size, mode, annotations string) kube.Object {
		return claimFrom(t, "Bound", cloning+annotations, `volumeMode: "`+mode+`", resources: {requests: {storage: "`+size+`"}}`)
	}
	const archive = `P.contentType: archive`
	for name, c := range map[string]struct {
		clone, source kube.Object
		refusal       string
	}{
		"the same, in another spelling":         {clone: disk("1024Mi", "", ""), source: disk("1Gi", "Filesystem", `P.contentType: kubevirt`)},
		"no source yet":                         {clone: disk("1Gi", "", archive)},
		"smaller":                               {clone: disk("1G", "", ""), source: disk("1Gi", "", ""), refusal: "smaller than its source"},
		"smaller, and CDI is told to allow it":  {clone: disk("1G", "", `cdi.kubevirt.io/permissiveClone: "true"`), source: disk("1Gi", "", "")},
		"a file system of a block's size":       {clone: disk("10Gi", "", ""), source: disk("10Gi", "Block", ""), refusal: "at least 10855Mi"},
		"a file system that is barely larger":   {clone: disk("10300Mi", "", ""), source: disk("10Gi", "Block", ""), refusal: "at least 10855Mi"},
		"a file system as CDI would size it":    {clone: disk("1138166334", "", ""), source: disk("1Gi", "Block", "")},
		"a block for the image in that":         {clone: disk("1Gi", "Block", ""), source: disk("1138166334", "", "")},
		"a block too small for the image":       {clone: disk("1000Mi", "Block", ""), source: disk("1138166334", "", ""), refusal: "smaller than its source"},
		"an image from an archive":              {clone: disk("1Gi", "", ""), source: disk("1Gi", "", archive), refusal: "Give content_type: archive"},
		"an archive in another mode":            {clone: disk("2Gi", "Block", archive), source: disk("1Gi", "", archive), refusal: "volume_mode of its source"},
		"a source too large to add overhead to": {clone: disk("1Gi", "", ""), source: disk("1e30", "Block", ""), refusal: "no room"},
	} {
		t.Run(name, func(t *testing.T) { expectRefusal(t, checkCloneFits(c.clone, c.source), c.refusal) })
	}
}

func TestHoldsData(t *testing.T) {
	for name, c := range map[string]struct {
		phase, annotations string
		want               bool
	}{
		"a plain claim":                     {phase: "Bound", want: true},
		"a plain claim that never was used": {phase: "Pending"},
		"a finished import":                 {phase: "Bound", annotations: importing + `P.pod.phase: Succeeded`, want: true},
		"a paused import":                   {phase: "Bound", annotations: warm},
		"an upload that is awaited":         {phase: "Bound", annotations: `P.upload.target: "", P.pod.ready: "true"`},
		"an unfinished clone":               {phase: "Bound", annotations: cloning + `P.pod.phase: Succeeded`},
	} {
		if got := holdsData(claimFrom(t, c.phase, c.annotations, "")); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
