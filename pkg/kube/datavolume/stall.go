package datavolume

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube/cdi"
	"settle/pkg/wait"
)

// StartGrace is how long a DataVolume may lack its class, its StorageProfile or its source. Something that was
// made a moment ago, or that a parallel task is making, shows up in that time; a misspelt name never does.
const StartGrace = 10 * time.Second

// stall is a state that a healthy run passes through, and in which a broken one stays. The zero stall is none.
type stall struct {
	state string
	// patience is how long the state may last before the wait looks for its cause.
	patience time.Duration
}

func stallOf(now State, maxRestarts int64) stall {
	switch cloneError := cdi.CloneError(now.Claim); {
	case !now.Volume.Exists(), now.Volume.Succeeded():
	case cloneError != "":
		return stall{cloneError, StartGrace}
	case now.Volume.LacksImage():
		return stall{"no image", timeToRetry(max(maxRestarts, 1))}
	case now.Claim.Pending() && slices.Contains([]string{"", cdi.PhasePending}, now.Volume.Phase()):
		return stall{summarize(now) + now.Volume.Condition("Ready").Message, StartGrace}
	}
	return stall{}
}

// timeToRetry is how long the kubelet takes to try a pull again that often. It backs off as it does after a crash.
func timeToRetry(retries int64) time.Duration {
	const firstPause, longestPause, shorterPauses = 10, 300, 5
	doublings := min(retries, shorterPauses)
	growing := firstPause * (1<<doublings - 1)
	return clock.Seconds(float64(growing) + float64(retries-doublings)*longestPause)
}

// whyStalled finds what ends the wait once a stall has outlasted its patience. Otherwise it returns the zero Verdict.
func whyStalled(now State, facts evidence) wait.Verdict {
	switch failure := populatorError(now, facts); {
	case failure.Over():
		return failure
	case failure.Cause != "":
		// A quota may have room again later.
		return wait.Verdict{}
	case now.Volume.LacksImage():
		return final(now.Volume.WorkerProblem(facts.Evidence))
	}
	return final(whatIsLacking(now, facts))
}

func final(found wait.Verdict) wait.Verdict {
	if found.Cause == "" {
		return found
	}
	return wait.Never(found.Cause, "%s", found.Message)
}

// populatorError explains a clone that CDI's populator keeps trying to start. Its DataVolume shows no failed phase and no restarts.
func populatorError(now State, facts evidence) wait.Verdict {
	said := cdi.CloneError(now.Claim)
	switch {
	case said == "":
		return wait.Verdict{}
	case strings.Contains(said, "exceeded quota"):
		return wait.NotYet("cdi_blocked", "CDI cannot start the clone: %s", said)
	case facts.Latest(cloneInvalid).Reason != "":
		return final(cloneRefused(now.Volume, said))
	}
	return wait.Never("clone_failed", "CDI's clone keeps failing: %s", said)
}

// invalidClone finds a clone that CDI makes no claim for. Older releases say so only in an event.
func invalidClone(now State, facts evidence) wait.Verdict {
	ready := now.Volume.Condition("Ready")
	event := facts.Latest(cloneInvalid)
	// An event outlives its cause, so it counts only while the status says nothing else.
	isUnexplained := !now.Claim.Exists() && ready.Reason == "" && slices.Contains([]string{"", cdi.PhasePending}, now.Volume.Phase())
	said := cmp.Or(ready.Message, event.Message)
	if (ready.Reason == cloneInvalid || isUnexplained && event.Reason != "") && !cdi.AwaitsSnapshot(said) {
		return cloneRefused(now.Volume, said)
	}
	return wait.Verdict{}
}

func cloneRefused(volume cdi.DataVolume, said string) wait.Verdict {
	return wait.NotYet("clone_impossible", "CDI refuses to clone its %s: %s", nameSource(volume), said)
}
