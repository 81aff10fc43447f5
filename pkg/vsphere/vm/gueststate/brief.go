package gueststate

import (
	"strings"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
)

// brief words a pending verdict for the console. It leaves out the advice, which is for a wait that has failed.
func brief(condition change.Condition, verdict wait.Verdict) string {
	reason, _, _ := strings.Cut(verdict.Message, "; ")
	if condition != change.HasAddress {
		return reason
	}
	return "waiting for an address (" + strings.TrimPrefix(reason, noAddressSince) + ")"
}
