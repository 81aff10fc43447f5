package rook

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
)

// PollInterval spaces questions to Ceph, which has no push channel.
const PollInterval = time.Second

// CauseFragilePool is the one blocker that waiting cannot cure.
const CauseFragilePool = "pool_has_no_redundancy"

// Blocker is a reason not to stop OSDs now.
type Blocker struct {
	Cause   string   `json:"cause" doc:"A stable snake_case word."`
	Message string   `json:"message" masked:"true" doc:"The same for a reader."`
	OSDs    []int    `json:"osds,omitempty" returned:"when it is about OSDs" doc:"The OSDs that it is about."`
	Pools   []string `json:"pools,omitempty" returned:"when Ceph refuses" doc:"The pools in which PGs would become inactive."`
	Node    string   `json:"node,omitempty" returned:"when it is about a node" doc:"The node to which the OSD could not return."`
}

// StopBlocker asks once whether the OSDs are ok to stop together. It is nil if they are.
func (c *Ceph) StopBlocker(ctx context.Context, osdMap ceph.OSDMap, ids []int) (*Blocker, error) {
	answer, err := c.OKToStop(ctx, ids)
	if err != nil {
		return nil, err
	}
	return refusal(answer, osdMap, ids), nil
}

func refusal(answer ceph.StopAnswer, osdMap ceph.OSDMap, ids []int) *Blocker {
	if answer.OK {
		return nil
	}
	who := ceph.Listed(ids)
	var pools, fragile, sizes []string
	for _, id := range answer.Pools {
		pool, known := osdMap.Pools[id]
		if !known {
			pool.Name = strconv.Itoa(id)
		} else if pool.Fragile() {
			fragile = append(fragile, pool.Name)
			sizes = append(sizes, fmt.Sprintf("%s (size %d, min_size %d)", pool.Name, pool.Size, pool.MinSize))
		}
		pools = append(pools, pool.Name)
	}
	blocker := &Blocker{Cause: "not_ok_to_stop", OSDs: ids, Pools: pools}
	switch {
	case len(fragile) > 0:
		blocker.Cause, blocker.Pools = CauseFragilePool, fragile
		blocker.Message = fmt.Sprintf("stopping %s would make PGs inactive in pool %s, which has no copy to spare", who, phrase.List(sizes))
	case len(pools) > 0:
		blocker.Message = fmt.Sprintf("stopping %s would make PGs inactive in pool %s%s", who, phrase.List(pools), osdMap.WhileDown())
	default:
		blocker.Message = fmt.Sprintf("Ceph does not say that %s may stop; %d PGs are in an unknown state", who, answer.UnknownPGs)
	}
	return blocker
}

// PGBlocker asks once whether every PG is clean. It is nil if so.
func (c *Ceph) PGBlocker(ctx context.Context, cluster Cluster, osdMap ceph.OSDMap) (*Blocker, error) {
	pattern, err := cluster.CleanPattern()
	if err != nil {
		return nil, err
	}
	pgs, err := c.PGs(ctx)
	if err != nil {
		return nil, err
	}
	if unclean := pgs.Unclean(pattern); unclean != "" {
		return &Blocker{Cause: "pgs_not_clean", Message: "not all PGs are clean (" + unclean + ")" + osdMap.WhileDown(), OSDs: osdMap.Down()}, nil
	}
	return nil, nil
}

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
func (podAwayError) Transient() bool { return false }
