package claim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/pkg/internal/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// moment is a claim as the real CDI left it after one write, with its warnings up to then.
type moment struct {
	claim    storage.Claim
	warnings []kube.Event
}

// readRecording reads a file that tests/lab/kubelab/cdirecord/reduce wrote.
func readRecording(t *testing.T, name string) (header kube.Object, moments []moment) {
	text, err := os.ReadFile(filepath.Join("testdata", "cdi", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var now moment
	for line := range strings.Lines(string(text)) {
		switch step := kube.Parse(line); {
		case step.Get("about").Exists():
			header = step
			continue
		case step.Get("claim").Exists():
			now.claim = claimFrom(jsontree.Rules{}.Merge(now.claim.JSON.Tree(), jsontree.Branch(step.Tree(), "claim")))
		default:
			now.warnings = append(slices.Clip(now.warnings), kube.Event{Type: "Warning", Reason: step.Text("warning.reason"), Message: step.Text("warning.message")})
		}
		moments = append(moments, now)
	}
	return header, moments
}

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
	if files, _ := filepath.Glob("testdata/cdi/*.jsonl"); len(files) != len(recorded) {
		t.Errorf("%d recordings have %d expectations", len(files), len(recorded))
	}
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			header, moments := readRecording(t, name)
			seen := history{waitsForConsumer: header.Get("waits_for_consumer").Bool()}
			var verdicts, troubles []string
			var last wait.Verdict
			for _, now := range moments {
				seen.note(now.claim)
				if got := judge(now.claim, seen, 3).Cause; got != "" {
					verdicts = append(verdicts, got)
					continue
				}
				facts := storage.EvidenceFrom(now.claim, seen.cdi.WorkerMessage)
				facts.Events = now.warnings
				last = diagnose(now.claim, facts)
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
			if succeeded := header.Text("phases|@reverse|0") == "Succeeded"; succeeded != cdi.HoldsData(moments[len(moments)-1].claim) {
				t.Errorf("the DataVolume went through %s", header.Get("phases"))
			}
		})
	}
}
