package datavolume

import (
	"math"
	"strings"
	"testing"
	"time"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

const (
	cloneOfGolden  = `source: {pvc: {namespace: images, name: golden}}`
	clonePopulator = `dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource}`
	erring         = `phase: CloneScheduled, conditions: [{type: Running, status: "False", reason: Error}]`
)

func populatorSays(said string) string {
	return `cdi.kubevirt.io/clonePhase: Error, P.condition.running: "false", P.condition.running.reason: Error, cdi.kubevirt.io/cloneError: ` + said
}

// No recording has these states. They follow CDI's source.
func TestStalls(t *testing.T) {
	refused := func(message string) string {
		return `conditions: [{type: Ready, status: "False", reason: CloneValidationFailed, message: ` + message + `}]`
	}
	for name, c := range map[string]struct {
		status, annotations, event string
		// early is the cause once the stall has lasted, and atDeadline the one at the deadline.
		early, atDeadline, words string
	}{
		"a populator's clone is too small": {status: erring, annotations: populatorSays("it is smaller"), event: cloneInvalid,
			early: "clone_impossible", atDeadline: "clone_impossible", words: "images/golden: it is smaller"},
		"a populator has no token": {status: erring, annotations: populatorSays("clone token missing"),
			early: "clone_failed", atDeadline: "clone_failed", words: "clone token missing"},
		"a populator is over quota":       {status: erring, annotations: populatorSays(`"forbidden: exceeded quota: small"`), atDeadline: "cdi_blocked", words: "quota: small"},
		"a populator's conflict":          {status: erring, annotations: populatorSays("the object has been modified"), atDeadline: "clone_unfinished"},
		"a snapshot with no status":       {status: refused("no status on source snapshot yet"), atDeadline: "clone_source_unfilled", words: "no status"},
		"a snapshot with no size":         {status: refused("s has no restore size"), atDeadline: "clone_source_unfilled", words: "not ready"},
		"a snapshot that has failed":      {status: refused("snapshot in error state"), early: "clone_impossible", atDeadline: "clone_impossible", words: "error state"},
		"a populator awaits its snapshot": {status: erring, annotations: populatorSays("snapshot has no RestoreSize"), atDeadline: "clone_unfinished"},
		"only an event refuses":           {status: `phase: Pending`, event: cloneInvalid, early: "clone_impossible", atDeadline: "clone_impossible", words: "it does not fit"},
		"a refusal that is over":          {status: `phase: CloneScheduled`, event: cloneInvalid, atDeadline: "clone_unfinished"},
		"an image that is not pulled": {status: `phase: CloneScheduled, conditions: [{type: Running, status: "False", reason: ImagePullBackOff}]`,
			annotations: `cdi.kubevirt.io/clonePhase: Pending`, early: "image_pull_failed", atDeadline: "image_pull_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			now := State{Volume: volumeOf(t, cloneOfGolden, c.status)}
			if c.annotations != "" {
				now.Claim = pvctest.Claim(t, "Pending", c.annotations, clonePopulator)
			}
			facts := evidenceFrom(now, pvc.EvidenceFrom(now.Claim, ""))
			facts.Events = []kube.Event{{Reason: c.event, Message: "it does not fit"}}
			if got := judge(now, history{}, 3); got.Over() {
				t.Errorf("it ends at once with %+v", got)
			}
			if got := whyStalled(now, facts); got.Cause != c.early || got.Over() && stallOf(now, 3).state == "" {
				t.Errorf("the stall %+v ends with %+v, want %q", stallOf(now, 3), got, c.early)
			}
			if got := diagnose(now, facts); got.Cause != c.atDeadline || !strings.Contains(got.Message, c.words) {
				t.Errorf("the deadline gives %+v, want %s with %q", got, c.atDeadline, c.words)
			}
		})
	}
}

func TestAPopulatorsErrorsAreNoCrashes(t *testing.T) {
	failing := State{Volume: volumeOf(t, cloneOfGolden, erring), Claim: pvctest.Claim(t, "Pending", populatorSays("the object has been modified"), clonePopulator)}
	working := State{Volume: volumeOf(t, cloneOfGolden, `phase: CloneInProgress`), Claim: pvctest.Claim(t, "Pending", `cdi.kubevirt.io/clonePhase: HostClone`, clonePopulator)}
	var seen history
	for range 5 {
		seen.note(working)
		seen.note(failing)
		if got := judge(failing, seen, 1); got.Over() {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestTimeToRetry(t *testing.T) {
	for retries, seconds := range map[int64]time.Duration{1: 10, 3: 70, 5: 310, 7: 910} {
		if got := timeToRetry(retries); got != seconds*time.Second {
			t.Errorf("%d retries take %s", retries, got)
		}
	}
	if got := timeToRetry(math.MaxInt64); got < time.Hour {
		t.Errorf("the most retries take %s", got)
	}
}
