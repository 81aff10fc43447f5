package datavolume

import (
	"testing"

	"settle/pkg/kube/cdi/overhead"
	"settle/tests/lab/kubelab/pvctest"
)

func TestCheckFits(t *testing.T) {
	overheads := overhead.Table{Config: pvctest.Object(t, `{status: {filesystemOverhead: {global: "0.06", storageClass: {fast: "0.2", bare: "0"}}}}`)}
	clone := func(size, more string) string {
		return `storage: {resources: {requests: {storage: ` + size + `}}, ` + more + `}`
	}
	// The source is 12Gi in the class fast, so as a file system it holds an image of 10Gi.
	for name, c := range map[string]struct {
		spec, sourceMode string
		fits             bool
	}{
		"no size":                          {spec: `storage: {}`, fits: true},
		"the size of the image":            {spec: clone("10Gi", "storageClassName: fast, volumeMode: Filesystem"), fits: true},
		"less":                             {spec: clone("9Gi", "")},
		"in a class with less overhead":    {spec: clone("11Gi", "storageClassName: other, volumeMode: Filesystem")},
		"in one with none":                 {spec: clone("12Gi", "storageClassName: bare, volumeMode: Filesystem"), fits: true},
		"a block for the image":            {spec: clone("10Gi", "storageClassName: bare, volumeMode: Block"), fits: true},
		"the profile may choose a block":   {spec: clone("10Gi", "storageClassName: bare"), fits: true},
		"the default class may be roomy":   {spec: clone("10Gi", "volumeMode: Filesystem"), fits: true},
		"a block is copied whole":          {spec: clone("11Gi", ""), sourceMode: "Block"},
		"the older form gets no more room": {spec: `pvc: {resources: {requests: {storage: 11Gi}}}`},
	} {
		volume, source := volumeOf(t, c.spec, ""), origin{claim: boundClaim(t, "", "12Gi", c.sourceMode)}
		if err := source.checkFits(volume, ClaimOf(volume), overheads); (err == nil) != c.fits {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestACloneOfItsSourcesOwnSizeFits(t *testing.T) {
	for name, c := range map[string]struct{ share, claim, size, less string }{
		"CDI rounds the size up to whole MiB": {share: "0.06", claim: "10600285471", size: "10G", less: "9999M"},
		"an older release divides":            {share: "0.055", claim: "11362347344", size: "10Gi", less: "10239Mi"},
		"and so with a larger share":          {share: "0.2", claim: "12800Mi", size: "10Gi", less: "10239Mi"},
	} {
		overheads := overhead.Table{Config: pvctest.Object(t, `{status: {filesystemOverhead: {global: "`+c.share+`"}}}`)}
		source := origin{claim: boundClaim(t, "", c.claim, "")}
		for size, fits := range map[string]bool{c.size: true, c.less: false} {
			volume := volumeOf(t, `storage: {resources: {requests: {storage: `+size+`}}}`, "")
			if err := source.checkFits(volume, ClaimOf(volume), overheads); (err == nil) != fits {
				t.Errorf("%s: %s gives %v", name, size, err)
			}
		}
	}
}
