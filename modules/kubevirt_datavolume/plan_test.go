package kubevirtdatavolume

import (
	"strings"
	"testing"

	"settle/modules/kubevirt_datavolume/disk"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

const (
	fromWeb   = `source: {http: {url: "https://example.com/d?v=1&sig=old"}}, `
	fromVDDK  = `source: {vddk: {url: "https://vc", uuid: u, backingFile: f, secretRef: s}}, `
	succeeded = `phase: Succeeded, conditions: [{type: Ready, status: "True"}]`
	owned     = `ownerReferences: [{kind: DataVolume, name: data, controller: true}]`
	collected = `annotations: {P.populatedFor: data, P.import.source: http, P.import.endpoint: "https://example.com/d"}`
)

func sized(size string) string {
	return `storage: {resources: {requests: {storage: "` + size + `"}}}, `
}

// volumeOf is vms/data. Each part is the inside of a YAML flow mapping.
func volumeOf(t *testing.T, spec, status string) cdi.DataVolume {
	return cdi.DataVolume{Object: pvctest.Object(t, `{metadata: {name: data, namespace: vms}, spec: {`+spec+`}, status: {`+status+`}}`)}
}

func boundClaim(t *testing.T, metadata, request, mode string) pvc.Claim {
	return pvc.ClaimOf(pvctest.Object(t, `{metadata: {name: data, namespace: vms, `+metadata+`}, status: {phase: Bound},
  spec: {storageClassName: fast, accessModes: [ReadWriteOnce], volumeMode: `+mode+`, resources: {requests: {storage: "`+request+`"}}}}`))
}

func optionsWith(t *testing.T, spec string) options {
	return options{Name: "data", Namespace: "vms", Spec: pvctest.Object(t, "{"+spec+"}").Tree()}
}

func planFor(t *testing.T, spec string, seen datavolume.State) (disk.Edits, error) {
	o := optionsWith(t, spec)
	wanted, err := o.wanted()
	if err != nil {
		return disk.Edits{}, err
	}
	return disk.Plan(wanted, seen, overhead.Table{})
}

func TestOptionsAreLaidOverTheSpec(t *testing.T) {
	for name, c := range map[string]struct {
		raw, want string
		set       func(*options)
	}{
		"a bare blank":         {raw: `source: {blank: }`, set: func(*options) {}, want: `source: {blank: {}}, storage: {}`},
		"the older form stays": {raw: `pvc: {volumeMode: Block}`, set: func(o *options) { o.Size = "2Gi" }, want: `pvc: {volumeMode: Block, resources: {requests: {storage: 2Gi}}}`},
		"no class":             {set: func(o *options) { o.StorageClassName = new("") }, want: `storage: {storageClassName: ""}`},
		"the same source": {
			raw: `source: {gcs: {url: "gs://a/b", secretRef: s}}`, set: func(o *options) { o.Source = &source{GCS: &bucket{URL: " gs://a/c\n"}} },
			want: `source: {gcs: {url: "gs://a/c", secretRef: s}}, storage: {}`,
		},
		"another source": {raw: fromWeb, set: func(o *options) { o.Source = &source{PVC: &reference{Name: "g"}} }, want: `source: {pvc: {name: g, namespace: vms}}, storage: {}`},
		"a DataSource":   {raw: fromWeb, set: func(o *options) { o.SourceRef = &sourceRef{reference{Name: "g"}, "DataSource"} }, want: `sourceRef: {name: g, kind: DataSource}, storage: {}`},
	} {
		t.Run(name, func(t *testing.T) {
			o := optionsWith(t, c.raw)
			c.set(&o)
			wanted, err := o.wanted()
			if got := wanted.Get("spec").Raw; err != nil || got != pvctest.Object(t, "{"+c.want+"}").Raw {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func TestPlanCreate(t *testing.T) {
	for name, c := range map[string]struct{ spec, refusal string }{
		"an import":                    {spec: fromWeb + sized("1Gi")},
		"a clone needs no size":        {spec: `source: {snapshot: {name: g}}`},
		"another populator":            {spec: `storage: {dataSourceRef: {kind: K, name: g}, resources: {requests: {storage: 1Gi}}}`},
		"an image stream":              {spec: sized("1Gi") + `source: {registry: {imageStream: s, pullMethod: node}}`},
		"nothing":                      {refusal: "needs source or source_ref, and size"},
		"half a vddk source":           {spec: sized("1Gi") + `source: {vddk: {url: "https://vc", uuid: u}}`, refusal: "source.vddk.backingFile"},
		"the older form":               {spec: `source: {pvc: {name: g}}, pvc: {}`, refusal: "size, and access_modes"},
		"a size with no unit":          {spec: fromWeb + sized("10"), refusal: "counts bytes"},
		"a size in GB":                 {spec: fromWeb + sized("10GB"), refusal: "10Gi"},
		"two sources":                  {spec: fromWeb + `sourceRef: {name: g}`, refusal: "not http and source_ref"},
		"the wrong scheme":             {spec: `source: {registry: {url: "https://a/b"}}`, refusal: "docker://"},
		"a blank archive":              {spec: `source: {blank: {}}, contentType: archive`, refusal: "cannot have content_type archive"},
		"a clone of itself":            {spec: `source: {pvc: {name: data}}`, refusal: "itself"},
		"a namespace in the name":      {spec: `source: {pvc: {name: a/b}}`, refusal: "not a Kubernetes name"},
		"a whole manifest":             {spec: `apiVersion: v1, spec: {}`, refusal: "whole manifest"},
		"a source that is a text":      {spec: `source: {http: "https://a"}`, refusal: "spec.source.http must be a dictionary"},
		"checkpoints on a web server":  {spec: fromWeb + `checkpoints: [{current: a}]`, refusal: "vddk or imageio"},
		"a checkpoint twice":           {spec: fromVDDK + `checkpoints: [{current: a}, {current: a}]`, refusal: "twice"},
		"a final one without any more": {spec: fromVDDK + sized("1Gi") + `finalCheckpoint: true`, refusal: "needs checkpoints"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := planFor(t, c.spec, datavolume.State{})
			pvctest.ExpectRefusal(t, err, c.refusal)
			if err == nil && p.Volume.Op != diskjob.OpCreate {
				t.Errorf("the plan is %+v", p)
			}
		})
	}
}

func TestPlanComparesByMeaning(t *testing.T) {
	const registry, fromRef = `source: {registry: {url: "docker://a/b"}}`, `sourceRef: {kind: DataSource, name: g}`
	for name, c := range map[string]struct{ have, status, claim, want, refusal string }{
		"what CDI filled in":       {have: fromWeb, want: `contentType: kubevirt, preallocation: false, storage: {storageClassName: fast, accessModes: [ReadWriteOnce]}`},
		"the other form":           {have: `pvc: {accessModes: [ReadWriteOnce, ReadOnlyMany]}`, want: `storage: {accessModes: [ReadOnlyMany, ReadWriteOnce]}`},
		"a limit's spelling":       {have: `storage: {resources: {limits: {storage: 1Gi}}}`, want: `storage: {resources: {limits: {storage: 1024Mi}}}`},
		"the default pull method":  {have: registry, want: `source: {registry: {pullMethod: pod}}`},
		"its own namespace":        {have: fromRef, want: `sourceRef: {name: g, namespace: vms}`},
		"a renewed signature":      {have: fromWeb, status: succeeded, want: strings.Replace(fromWeb, "old", "new", 1)},
		"renewed while unfinished": {have: fromWeb, want: strings.Replace(fromWeb, "old", "new", 1), refusal: "another signature"},
		"another image":            {have: fromWeb, status: succeeded, want: strings.Replace(fromWeb, "v=1", "v=2", 1), refusal: "its source.http.url is"},
		"blank for an import":      {have: fromWeb, want: `source: {blank: {}}`, refusal: "its source is http, where the task asks for blank"},
		"another namespace":        {have: fromRef, want: `sourceRef: {name: g, namespace: images}`, refusal: "source_ref.namespace"},
		"another class":            {have: fromWeb, want: `storage: {storageClassName: slow}`, refusal: `storage_class_name is "fast", where the task asks for "slow"`},
		"no class":                 {have: fromWeb, want: `storage: {storageClassName: ""}`, refusal: "storage_class_name"},
		"preallocation":            {have: fromWeb, want: `preallocation: true`, refusal: "preallocation is false"},
		"a raw field":              {have: fromWeb, want: `priorityClassName: high`, refusal: "spec.priorityClassName is not set"},
		"collected":                {claim: collected, want: `source: {http: {url: "https://example.com/d", secretRef: s}}, priorityClassName: high`},
		"collected, another mode":  {claim: collected, want: `storage: {volumeMode: Block}`, refusal: "volume_mode"},
		"collected, a clone":       {claim: collected, want: fromRef, refusal: "its source is http"},
		"filled for another":       {claim: `annotations: {P.populatedFor: other}`, want: fromRef, refusal: "already exists"},
	} {
		t.Run(name, func(t *testing.T) {
			seen := datavolume.State{Claim: boundClaim(t, c.claim, "1Gi", "Filesystem")}
			if c.claim == "" {
				seen = datavolume.State{Volume: volumeOf(t, c.have, c.status), Claim: boundClaim(t, owned, "1Gi", "Filesystem")}
			}
			p, err := planFor(t, c.want, seen)
			pvctest.ExpectRefusal(t, err, c.refusal)
			if !p.Volume.Change.Empty() || !p.Claim.Change.Empty() {
				t.Errorf("it would write %+v", p.Diff())
			}
		})
	}
}

func TestPlanGrowth(t *testing.T) {
	const oneWithOverhead, twoWithOverhead = "1138166334", "2276332667"
	for name, c := range map[string]struct{ have, request, mode, size, want, refusal string }{
		"the same size":                {have: sized("1Gi"), request: oneWithOverhead, size: "1024Mi"},
		"with the overhead":            {have: sized("1Gi"), request: oneWithOverhead, size: "2Gi", want: twoWithOverhead},
		"by less than the overhead":    {have: sized("1Gi"), request: oneWithOverhead, size: "1050Mi", want: "1167065088"},
		"a block device has none":      {have: sized("1Gi"), request: "1Gi", mode: "Block", size: "2Gi", want: "2Gi"},
		"nor has the older form":       {have: `pvc: {resources: {requests: {storage: 1Gi}}}`, request: "1536Mi", size: "2Gi", want: "2Gi"},
		"a first claim with none":      {have: sized("1Gi"), request: "1Gi", size: "2Gi", want: twoWithOverhead},
		"to the size of the claim":     {have: sized("1Gi"), request: oneWithOverhead, size: "1085Mi", want: "1205967258"},
		"a clone that lacks the room":  {have: `storage: {}`, request: "1Gi", size: "1Gi", want: oneWithOverhead},
		"grown already":                {have: sized("1Gi"), request: twoWithOverhead, size: "2Gi"},
		"grown by someone else":        {have: sized("1Gi"), request: "2Gi", size: "2Gi", want: twoWithOverhead},
		"the first task again":         {have: sized("1Gi"), request: twoWithOverhead, size: "1Gi"},
		"a clone that is large enough": {have: `storage: {}`, request: "1136235053", size: "1Gi"},
		"smaller":                      {have: sized("2Gi"), request: twoWithOverhead, size: "1Gi", refusal: "cannot shrink"},
		"no claim yet":                 {have: sized("1Gi"), size: "2Gi", refusal: "until its claim is bound"},
	} {
		t.Run(name, func(t *testing.T) {
			seen := datavolume.State{Volume: volumeOf(t, c.have, succeeded)}
			if c.request != "" {
				seen.Claim = boundClaim(t, owned+`, annotations: {P.import.source: http}`, c.request, c.mode)
			}
			p, err := planFor(t, sized(c.size), seen)
			pvctest.ExpectRefusal(t, err, c.refusal)
			if got := kube.ObjectOf(p.Claim.Change.After).Text("spec.resources.requests.storage"); got != c.want || !p.Volume.Change.Empty() {
				t.Errorf("it would write %+v", p.Diff())
			}
		})
	}
}

func TestPlanCheckpoints(t *testing.T) {
	const two = `checkpoints: [{previous: "", current: a}, {previous: a, current: b}], `
	for name, c := range map[string]struct{ have, status, want, patch, refusal string }{
		"the same":              {have: two, want: two},
		"an earlier stage":      {have: two + `finalCheckpoint: true`, want: `checkpoints: [{current: a}], finalCheckpoint: false`},
		"only the new one":      {have: two, want: `checkpoints: [{current: c}]`, patch: ">a a>b b>c"},
		"a change id, at last":  {have: two, want: `checkpoints: [{current: b}, {previous: id, current: c}], finalCheckpoint: true`, patch: ">a a>b id>c final"},
		"final alone":           {have: two, want: `finalCheckpoint: true`, patch: "final"},
		"final alone, too late": {have: two, status: `phase: Paused`, want: `finalCheckpoint: true`, refusal: "it has started b"},
		"another previous":      {have: two, want: `checkpoints: [{previous: x, current: b}]`, refusal: "cannot be changed"},
		"another second":        {have: two, want: `checkpoints: [{current: a}, {current: x}]`, refusal: "has b where the task has x"},
		"another first":         {have: two, want: `checkpoints: [{previous: "", current: x}]`, refusal: "only be appended"},
		"one put between":       {have: two, want: `checkpoints: [{current: x}, {current: b}]`, refusal: "only be appended"},
		"final too early":       {have: two, want: `checkpoints: [{current: a}], finalCheckpoint: true`, refusal: "goes on to b"},
		"final taken back":      {have: two + `finalCheckpoint: true`, want: `finalCheckpoint: false`, refusal: "taken back"},
		"after the end":         {have: two, status: succeeded, want: `checkpoints: [{current: c}]`, refusal: "takes no more"},
		"a cold import":         {want: two, refusal: "no warm import"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := planFor(t, c.want, datavolume.State{Volume: volumeOf(t, fromVDDK+c.have, c.status)})
			pvctest.ExpectRefusal(t, err, c.refusal)
			var links []string
			after := disk.VolumeFrom(p.Volume.Change.After)
			for _, item := range after.Get("spec.checkpoints").Array() {
				links = append(links, item.Get("previous").Str+">"+item.Get("current").Str)
			}
			if datavolume.IsFinal(after) {
				links = append(links, "final")
			}
			if got := strings.Join(links, " "); got != c.patch {
				t.Errorf("the patch is %s, want %s", got, c.patch)
			}
		})
	}
}
