package rook

import (
	"errors"

	"settle/pkg/ceph"
	"settle/pkg/kube"
)

// CauseUnreachable is the blocker of a wait during which the API server, pod exec or the monitors do not answer.
const CauseUnreachable = "unreachable"

// Outages sorts the errors of a wait that polls. The zero value is ready to use.
type Outages struct{ api kube.Outage }

// Curable reports whether waiting may cure err.
func (o *Outages) Curable(err error) bool {
	blocker, _ := o.Classify(err)
	return blocker != nil
}

// Classify turns a known outage into a blocker, and returns any other error as it is.
func (o *Outages) Classify(err error) (*Blocker, error) {
	_, podAway := errors.AsType[podAwayError](err)
	switch {
	case ceph.ManagerSilent(err):
		return &Blocker{Cause: "mgr_unavailable", Message: err.Error()}, nil
	case ceph.Away(err), podAway, o.api.Curable(err):
		return &Blocker{Cause: CauseUnreachable, Message: err.Error()}, nil
	}
	return nil, err
}

// podAwayError says that the pod in which ceph runs is being replaced. A wait outlasts that.
// It is not transient for web.RetryRead, so that Reach goes on to the next way at once.
type podAwayError struct{ error }

func (e podAwayError) Unwrap() error { return e.error }
