package cdi

import (
	"testing"

	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

func TestCheckCloneFits(t *testing.T) {
	disk := func(size, mode, annotations string) pvc.Claim {
		return pvctest.Claim(t, "Bound", pvctest.Cloning+annotations, `volumeMode: "`+mode+`", resources: {requests: {storage: "`+size+`"}}`)
	}
	const archive = `P.contentType: archive`
	for name, c := range map[string]struct {
		clone, source pvc.Claim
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
		t.Run(name, func(t *testing.T) {
			pvctest.ExpectRefusal(t, CheckCloneFits(c.clone, c.source, overhead.Table{}), c.refusal)
		})
	}
}

func TestACloneThatTakesItsProfileIsRoundedUp(t *testing.T) {
	source := pvctest.Claim(t, "Bound", "", `resources: {requests: {storage: "10600285471"}}`)
	for size, refusal := range map[string]string{"10G": "", "9999M": "smaller than its source"} {
		clone := pvctest.Claim(t, "Pending", pvctest.Cloning, `resources: {requests: {storage: `+size+`}}`)
		clone.Labels = map[string]string{storageProfileLabel: "true"}
		pvctest.ExpectRefusal(t, CheckCloneFits(clone, source, overhead.Table{}), refusal)
	}
}

func TestHoldsData(t *testing.T) {
	for name, c := range map[string]struct {
		phase, annotations string
		want               bool
	}{
		"a plain claim":                     {phase: "Bound", want: true},
		"a plain claim that never was used": {phase: "Pending"},
		"a finished import":                 {phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Succeeded`, want: true},
		"a paused import":                   {phase: "Bound", annotations: pvctest.Warm},
		"an upload that is awaited":         {phase: "Bound", annotations: `P.upload.target: "", P.pod.ready: "true"`},
		"an unfinished clone":               {phase: "Bound", annotations: pvctest.Cloning + `P.pod.phase: Succeeded`},
	} {
		if got := HoldsData(pvctest.Claim(t, c.phase, c.annotations, "")); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
