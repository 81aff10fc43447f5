package cdi

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/pvc"
)

// Percentage words the work on a claim for the console, as in "import 62%". It is "" unless the work goes on and has a figure.
func Percentage(claim pvc.Claim) string {
	if !AwaitsFilling(claim) || claim.Terminating() || workerPhaseOf(claim) == corev1.PodFailed {
		return ""
	}
	return wholePercent(WorkOf(claim), percentDone(claim))
}

// Percentage is that of a DataVolume. It is "" while the worker is in trouble, since the last figure stays then.
func (v DataVolume) Percentage() string {
	running := v.Condition("Running")
	if !strings.HasSuffix(v.Phase(), "InProgress") || v.Terminating() || !running.True && running.Reason != "" {
		return ""
	}
	return wholePercent(v.Work(), v.Progress())
}

// wholePercent rounds down, so that work which is not done never shows 100%.
func wholePercent(work Work, progress string) string {
	if progress == "" {
		return ""
	}
	whole, _, _ := strings.Cut(strings.TrimSuffix(progress, "%"), ".")
	return string(work) + " " + whole + "%"
}
