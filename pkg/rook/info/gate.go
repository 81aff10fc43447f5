package info

import (
	"context"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// gate answers ok_to_stop, starting from one OSD map.
type gate struct {
	link    *rook.Ceph
	cluster rook.Cluster
	osdMap  ceph.OSDMap
}

// hold asks until Ceph says no, or has said yes for the settle period. No answer is a no.
func (g gate) hold(ctx context.Context, settle int, result *Result) error {
	var unclean *rook.Blocker
	for until := time.Now().Add(wait.Seconds(settle)); ; {
		last := len(result.Asked) == 0 || !time.Now().Before(until)
		var refused *rook.Blocker
		var err error
		if unclean == nil {
			unclean, err = g.link.PGBlocker(ctx, g.cluster, g.osdMap)
		}
		if err == nil {
			refused, err = g.ask(ctx, result.Asked)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			silence, err := new(rook.Outages).Ride(err)
			result.block(silence)
			return err
		}
		if refused != nil || last {
			result.OKToStop, result.PGsClean = refused == nil, unclean == nil
			result.block(refused, unclean)
			return nil
		}
		runlog.State(ctx, "Ceph says yes; waiting for the answer to hold")
		if err := wait.Sleep(ctx, rook.PollInterval); err != nil {
			return err
		}
	}
}

func (g gate) ask(ctx context.Context, ids []int) (*rook.Blocker, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if refused, err := g.link.StopBlocker(ctx, g.osdMap, ids); refused != nil || err != nil {
		return refused, err
	}
	current, err := g.link.ReadMap(ctx)
	if err != nil || current.SameOSDs(g.osdMap) {
		return nil, err
	}
	return rook.Moved(), nil
}

func (r *Result) block(blockers ...*rook.Blocker) {
	for _, blocker := range blockers {
		if blocker != nil {
			r.BlockedBy = append(r.BlockedBy, *blocker)
		}
	}
}
