package rook

import (
	"errors"

	"settle/pkg/ceph"
	"settle/pkg/kube"
)

// Outages sorts the errors of a wait that polls. The zero value is ready to use.
type Outages struct{ api kube.Outage }

// Curable reports whether waiting may cure err.
func (o *Outages) Curable(err error) bool {
	blocker, _ := o.Ride(err)
	return blocker != nil
}

// Ride turns an error that waiting may cure into a blocker, and returns any other as it is.
func (o *Outages) Ride(err error) (*Blocker, error) {
	switch {
	case err == nil:
		return nil, nil
	case kube.IsDenied(err):
		if !o.api.Recent() {
			return nil, err
		}
	case ceph.Rejected(err), errors.Is(err, ceph.ErrWrongCluster), errors.Is(err, errDeleted), errors.Is(err, errCleanPattern):
		return nil, err
	case ceph.ManagerSilent(err):
		return &Blocker{Cause: "mgr_unavailable", Message: err.Error()}, nil
	default:
		o.api.Note()
	}
	return &Blocker{Cause: "unreachable", Message: err.Error()}, nil
}
