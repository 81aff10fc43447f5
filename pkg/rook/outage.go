package rook

import (
	"errors"
	"net/http"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
)

// A restarted API server answers 401 and 403 until it has loaded its RBAC rules.
const warmUp = 10 * time.Second

// Outages sorts the errors of a wait that polls. The zero value is ready to use.
type Outages struct{ last time.Time }

// Curable reports whether waiting may cure err.
func (o *Outages) Curable(err error) bool {
	blocker, _ := o.Ride(err)
	return blocker != nil
}

// Ride turns an error that waiting may cure into a blocker, and returns any other as it is.
func (o *Outages) Ride(err error) (*Blocker, error) {
	switch code := kube.Code(err); {
	case err == nil:
		return nil, nil
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		if time.Since(o.last) > warmUp {
			return nil, err
		}
	case ceph.Rejected(err), errors.Is(err, ceph.ErrWrongCluster), errors.Is(err, errDeleted), errors.Is(err, errCleanPattern):
		return nil, err
	case ceph.ManagerSilent(err):
		return &Blocker{Cause: "mgr_unavailable", Message: err.Error()}, nil
	default:
		o.last = time.Now()
	}
	return &Blocker{Cause: "unreachable", Message: err.Error()}, nil
}
