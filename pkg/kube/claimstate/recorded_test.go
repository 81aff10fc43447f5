package claimstate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
	"settle/tests/lab/kubelab/pvctest"
)

// recorded says what each recording must give: the verdicts in order, and the trouble that a time-out could name on the way.
var recorded = map[string]struct{ verdicts, troubles, lastWords string }{
	"blank-populator":                 {verdicts: "populated"},
	"clone-cross-namespace-legacy":    {verdicts: "populated"},
	"clone-cross-namespace-populator": {verdicts: "populated"},
	"import-404-legacy":               {verdicts: "import_failed", troubles: "cdi_blocked"},
	"import-checksum-populator":       {verdicts: "import_failed"},
	"import-image-pull-populator":     {lastWords: "cannot pull its image", troubles: "image_pull_failed"},
	"import-legacy":                   {verdicts: "populated", troubles: "cdi_blocked"},
	"import-populator":                {verdicts: "populated"},
	"quota-pod-populator":             {verdicts: "populated", troubles: "cdi_blocked"},
	"quota-storage-legacy":            {verdicts: "populated", troubles: "cdi_blocked"},
	"sourceref-populator":             {verdicts: "populated"},
	"upload-legacy":                   {verdicts: "upload_ready populated"},
	"upload-populator":                {verdicts: "upload_ready populated"},
	"vddk-warm-legacy":                {lastWords: "paused after the checkpoint snap-1", troubles: "cdi_blocked"},
	"wffc-immediate-legacy":           {verdicts: "populated"},
	"wffc-legacy":                     {verdicts: "awaiting_consumer populated", troubles: "cdi_blocked"},
	"wffc-populator":                  {verdicts: "awaiting_consumer populated"},
}

func TestRecordings(t *testing.T) {
	recordings := pvctest.Recordings(t, "../cdi/testdata/recordings")
	maps.DeleteFunc(recordings, func(_ string, r pvctest.Recording) bool { return !r.Header.Get("has_own_claim").Bool() })
	if len(recordings) != len(recorded) {
		t.Errorf("%d recordings have %d expectations", len(recordings), len(recorded))
	}
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			header, moments := recordings[name].Header, recordings[name].Moments
			seen := History{WaitsForConsumer: header.Get("waits_for_consumer").Bool()}
			var verdicts, troubles []string
			var last wait.Verdict
			for _, now := range moments {
				if !now.Claim.Exists() {
					continue
				}
				seen.Note(now.Claim)
				if got := Judge(now.Claim, seen, 3).Cause; got != "" {
					verdicts = append(verdicts, got)
					continue
				}
				facts := pvc.EvidenceFrom(now.Claim, seen.CDI.WorkerMessage)
				facts.Events = now.ClaimWarnings
				last = Diagnose(now.Claim, facts)
				if slices.Contains([]string{"cdi_blocked", "provisioning_failed", "image_pull_failed", "pod_unschedulable"}, last.Cause) {
					troubles = append(troubles, last.Cause)
				}
			}
			if got := strings.Join(slices.Compact(verdicts), " "); got != want.verdicts {
				t.Errorf("the verdicts are %q, want %q", got, want.verdicts)
			}
			if got := strings.Join(slices.Compact(troubles), " "); got != want.troubles {
				t.Errorf("the troubles are %q, want %q", got, want.troubles)
			}
			if !strings.Contains(last.Message, want.lastWords) {
				t.Errorf("the last diagnosis is %q, want %q", last.Message, want.lastWords)
			}
			if succeeded := header.Text("phases|@reverse|0") == "Succeeded"; succeeded != cdi.HoldsData(moments[len(moments)-1].Claim) {
				t.Errorf("the DataVolume went through %s", header.Get("phases"))
			}
		})
	}
}
