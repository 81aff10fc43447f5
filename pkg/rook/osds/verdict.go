package osds

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// The causes of a failed wait, and of what is pending. Ceph's refusals bring their own.
const (
	causeNotObserved  = "not_observed"
	causeFailed       = "reconcile_failed"
	causeBusy         = "operator_busy"
	causeClaimPending = "claim_pending"
	causePodPending   = "pod_pending"
	causeNoReport     = "prepare_not_reported"
	causeNotReady     = "osd_not_ready"
	causeNoOSD        = "index_without_osd"
)

type evidence struct {
	Reconcile rook.Reconcile `json:"reconcile"`
	Pending   []Pending      `json:"pending,omitempty"`
	Pools     []string       `json:"pools,omitempty"`
	Failure   string         `json:"operator_failure,omitempty"`
}

func (w *waiter) fail(cause, format string, args ...any) error {
	found := evidence{Reconcile: w.cluster.Reconcile(), Pending: w.stuck, Failure: summarize(w.failures())}
	for _, entry := range w.stuck {
		found.Pools = append(found.Pools, entry.pools...)
	}
	slices.Sort(found.Pools)
	found.Pools = slices.Compact(found.Pools)
	return ansible.Diagnose(fmt.Errorf(format, args...), cause, found)
}

func (w *waiter) passFailed() error {
	return w.fail(causeFailed, "the operator's pass failed: %s. It retries by itself; run the task again to wait for that", summarize(w.failures()))
}

func summarize(failures []Failure) string {
	parts := make([]string, len(failures))
	for i, failure := range failures {
		first, _, _ := strings.Cut(failure.Message, "\n")
		parts[i] = fmt.Sprintf("%s (%s): %s", failure.Target, failure.Stage, strings.TrimSuffix(first, "."))
	}
	return phrase.Abridge(parts, "; ", 5)
}

// shortfall is an error if the operator has finished with too few OSDs, so that waiting is pointless.
func (w *waiter) shortfall(pending []Pending) error {
	var barren []string
	for _, m := range w.maps.current() {
		if m.Status == "completed" && len(m.OSDs) == 0 {
			barren = append(barren, m.Target)
		}
	}
	hint := "check the device filters, that the nodes can be scheduled, and the `skipping device` lines in the prepare pods' logs"
	if len(barren) > 0 {
		hint = "no usable device was found on " + phrase.List(barren) + "; " + hint
	}
	unfilled := func(entry Pending) bool { return entry.Cause != causeNotReady }
	count, expected := len(w.have.osds), w.options.ExpectOSDs
	switch {
	case count == 0 && expected > 0:
		return w.fail("no_osds", "the operator finished with no OSDs: %s. If none are wanted, give expect_osds: 0", hint)
	case slices.ContainsFunc(pending, func(entry Pending) bool { return unfilled(entry) && slices.Contains(barren, entry.Target) }):
		return w.fail(causeNoOSD, "the operator finished and left a claim without an OSD: %s", hint)
	// Deleting a Deployment starts another pass, so an index that lacks one may yet get it.
	case count < expected && !slices.ContainsFunc(pending, unfilled):
		return w.fail("too_few_osds", "the operator finished with %d OSDs, and expect_osds is %d: %s", count, expected, hint)
	}
	return nil
}
