package datavolume

import (
	"slices"
	"strings"
	"testing"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
	"settle/tests/lab/kubelab/pvctest"
)

// recorded says what each recording must give: the verdicts in order, and for one that never ends well the last words.
var recorded = map[string]struct{ verdicts, cause, words string }{
	"blank-populator":                 {verdicts: "populated"},
	"claim-exists":                    {verdicts: "claim_exists", cause: "claim_exists", words: "r-claim-exists/d already exists"},
	"class-missing":                   {cause: "class_missing", words: `"nope"`},
	"clone-cross-namespace-legacy":    {verdicts: "populated"},
	"clone-cross-namespace-populator": {verdicts: "populated"},
	"clone-source-missing":            {cause: "clone_source_missing", words: "r-clone-source-missing/nope"},
	"clone-too-small":                 {verdicts: "clone_impossible", cause: "clone_impossible", words: "r-clone-too-small/golden: The clone doesn't meet"},
	"import-404-legacy":               {verdicts: "import_failed", cause: "import_failed", words: "404 Not Found"},
	"import-checksum-populator":       {verdicts: "import_failed", cause: "import_failed", words: "checksum mismatch"},
	"import-image-pull-populator":     {cause: "image_pull_failed", words: "lab.invalid/cdi-importer"},
	"import-legacy":                   {verdicts: "populated"},
	"import-populator":                {verdicts: "populated"},
	"quota-pod-populator":             {verdicts: "populated"},
	"quota-storage-legacy":            {verdicts: "populated"},
	"sourceref-missing":               {cause: "cdi_silent"},
	"sourceref-populator":             {verdicts: "populated"},
	"storageprofile-no-access-modes":  {cause: "access_mode_missing", words: "StorageProfile noprofile"},
	"upload-legacy":                   {verdicts: "upload_ready populated"},
	"upload-populator":                {verdicts: "upload_ready populated"},
	"vddk-warm-legacy":                {verdicts: "paused"},
	"wffc-immediate-legacy":           {verdicts: "populated"},
	"wffc-legacy":                     {verdicts: "awaiting_consumer populated"},
	"wffc-populator":                  {verdicts: "awaiting_consumer populated"},
}

func factsAt(now State, moment pvctest.Moment, seen history) evidence {
	facts := evidenceFrom(now, pvc.EvidenceFrom(now.Claim, seen.workerMessage()))
	facts.Events, facts.StorageClass.Name = slices.Concat(moment.ClaimWarnings, moment.VolumeWarnings), ClaimOf(now.Volume).Class()
	return facts
}

func TestRecordings(t *testing.T) {
	recordings := pvctest.Recordings(t, "../cdi/testdata/recordings")
	if len(recordings) != len(recorded) {
		t.Errorf("%d recordings have %d expectations", len(recordings), len(recorded))
	}
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			var seen history
			var verdicts []string
			var last wait.Verdict
			for _, moment := range recordings[name].Moments {
				now := State{Volume: cdi.DataVolume{Object: moment.DataVolume}, Claim: moment.Claim}
				if now.IsAdopted() {
					t.Errorf("the claim counts as adopted: %s", now.Claim.JSON.Raw)
				}
				seen.note(now)
				facts := factsAt(now, moment, seen)
				last = judge(now, seen, 3)
				if last.Over() {
					verdicts, last = append(verdicts, last.Cause), cdi.WithWorkerMessage(last, facts.Evidence)
					continue
				}
				last = diagnose(now, facts)
				if lack := whyStalled(now, facts); lack.Cause != "" && lack.Cause != want.cause {
					t.Errorf("a slow run would have ended with %+v", lack)
				}
			}
			if got := strings.Join(slices.Compact(verdicts), " "); got != want.verdicts {
				t.Errorf("the verdicts are %q, want %q", got, want.verdicts)
			}
			if (want.cause != "" && last.Cause != want.cause) || !strings.Contains(last.Message, want.words) {
				t.Errorf("it ends with %+v, want %s with %q", last, want.cause, want.words)
			}
		})
	}
}

func TestAQuotaIsNamedWhileItBlocks(t *testing.T) {
	recordings := pvctest.Recordings(t, "../cdi/testdata/recordings")
	for name, words := range map[string]string{"quota-storage-legacy": "exceeded quota: q", "quota-pod-populator": "would exceed a quota"} {
		t.Run(name, func(t *testing.T) {
			at := slices.IndexFunc(recordings[name].Moments, func(m pvctest.Moment) bool { return strings.Contains(m.DataVolume.Raw, "ErrExceededQuota") })
			moment := recordings[name].Moments[at]
			now := State{Volume: cdi.DataVolume{Object: moment.DataVolume}, Claim: moment.Claim}
			if got := diagnose(now, factsAt(now, moment, history{})); got.Cause != "cdi_blocked" || !strings.Contains(got.Message, words) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// These are the states that no recording has. Each is reached during the wait.
func TestJudge(t *testing.T) {
	const (
		warm      = fromVDDK + `checkpoints: [{current: a}, {current: b}], `
		populator = `dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeImportSource}`
		importing = pvctest.Importing
	)
	down := func(phase, restarts, reason string) string {
		return `phase: ` + phase + `, restartCount: ` + restarts + `, conditions: [{type: Running, status: "False", reason: ` + reason + `}]`
	}
	for name, c := range map[string]struct {
		spec, status, phase, annotations, claimSpec, staging string
		seen                                                 history
		want                                                 string
	}{
		"a claim that CDI has made again":     {status: succeeded, phase: "Bound", annotations: importing},
		"a lost claim":                        {status: succeeded, phase: "Lost", want: "claim_lost"},
		"a failed clone":                      {spec: `sourceRef: {name: g}`, status: `phase: Failed`, phase: "Pending", want: "clone_failed"},
		"Failed for a pod that was refused":   {spec: `source: {upload: {}}`, status: down("Failed", "0", "ErrExceededQuota"), phase: "Bound"},
		"only the DataVolume tells of a loop": {status: down("ImportInProgress", "3", "Error"), phase: "Bound", want: "import_failed"},
		"a clone's second pod crashes":        {spec: `sourceRef: {name: g}`, status: down("CloneInProgress", "3", "Completed and Error"), phase: "Bound", want: "clone_failed"},
		"a new pod after old crashes":         {status: down("ImportScheduled", "5", "Unschedulable"), phase: "Bound"},
		"a consumer has come":                 {status: `phase: PendingPopulation`, phase: "Pending", annotations: `volume.kubernetes.io/selected-node: n`},
		"an upload that has just ended":       {status: `phase: UploadReady`, phase: "Bound", annotations: `P.upload.target: "", P.pod.phase: Succeeded`},
		"between two checkpoints":             {spec: warm, status: `phase: Paused`, phase: "Bound", annotations: importing + `P.checkpoint.current: b, P.checkpoint.copied.a: x`},
		"paused before the final checkpoint":  {spec: warm + `finalCheckpoint: true`, status: `phase: Paused`, phase: "Bound", annotations: `P.checkpoint.current: b, P.checkpoint.copied.b: x`},
		"a populator between two":             {spec: warm, status: `phase: Paused`, phase: "Pending", claimSpec: populator, staging: `P.checkpoint.current: b`},
		"a populator that has caught up": {
			spec: warm, status: `phase: Paused`, phase: "Pending", claimSpec: populator, staging: `P.checkpoint.current: b, P.checkpoint.copied.b: x`, want: "paused",
		},
		"an adopted claim whose own import awaits a consumer": {
			status: succeeded, phase: "Pending", annotations: importing,
			seen: history{claim: claimstate.History{WaitsForConsumer: true}}, want: "awaiting_consumer",
		},
		"a populator's claim is still unread": {spec: warm, status: `phase: Paused`, phase: "Pending", claimSpec: populator, seen: history{stagingUnread: true}},
	} {
		t.Run(name, func(t *testing.T) {
			now := State{Volume: volumeOf(t, c.spec, c.status), Claim: pvctest.Claim(t, c.phase, c.annotations, c.claimSpec)}
			c.seen.staging = pvctest.Claim(t, "Bound", c.staging, "")
			c.seen.note(State{})
			c.seen.note(now)
			if got := judge(now, c.seen, 3); got.Cause != c.want {
				t.Errorf("got %+v, want %q", got, c.want)
			}
		})
	}
}

func TestAnUnmarkedClaimIsAdoptedOnlyIfItCameFirst(t *testing.T) {
	volume := cdi.DataVolume{Object: pvctest.Object(t, `{metadata: {creationTimestamp: "2026-01-01T00:00:05Z"}, status: {`+succeeded+`}}`)}
	for second, want := range map[string]string{"04": "adopted", "05": "populated", "06": "populated"} {
		claim := pvctest.Object(t, `{metadata: {name: data, creationTimestamp: "2026-01-01T00:00:`+second+`Z"}, status: {phase: Bound}}`)
		if got := judge(State{Volume: volume, Claim: pvc.ClaimOf(claim)}, history{}, 3); got.Cause != want {
			t.Errorf("a claim of second %s gives %+v, want %s", second, got, want)
		}
	}
}
