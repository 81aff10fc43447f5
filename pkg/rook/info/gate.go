package info

import (
	"context"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/rook"
)

// gate answers ok_to_stop, starting from one OSD map.
type gate struct {
	site    *rook.Site
	link    *rook.Ceph
	cluster rook.Cluster
	osdMap  ceph.OSDMap
	osds    []rook.OSD
	// ids and monitors are what is to stop.
	ids      []int
	monitors []string

	// refused and unclean are the answers so far.
	refused, unclean *rook.Blocker
}

// hold asks until Ceph says no, or has said yes for the settle period. An outage that outlasts that period is a no.
func (g *gate) hold(ctx context.Context, settle time.Duration, result *Result) error {
	until := time.Now().Add(settle)
	poll := rook.Poll{Site: g.site, Outages: new(rook.Outages), Goal: "for the answer to hold"}
	silence, err := poll.Until(ctx, settle, func(ctx context.Context) (*rook.Blocker, error) {
		held := len(g.ids)+len(g.monitors) == 0 || !time.Now().Before(until)
		err := g.ask(ctx)
		if ceph.ManagerSilent(err) {
			return nil, rook.FinalError{Err: err}
		}
		if err != nil || g.refused != nil || held {
			return nil, err
		}
		return &rook.Blocker{Cause: "settling", Message: "Ceph says yes"}, nil
	})
	if ceph.ManagerSilent(err) {
		silence, err = poll.Outages.Ride(err)
	}
	if err != nil {
		return err
	}
	if silence != nil {
		result.block(silence)
		return nil
	}
	result.OKToStop, result.PGsClean = g.refused == nil, g.unclean == nil
	result.block(g.refused, g.unclean)
	return nil
}

func (g *gate) ask(ctx context.Context) (err error) {
	if g.unclean == nil {
		if g.unclean, err = g.link.PGBlocker(ctx, g.cluster, g.osdMap); err != nil {
			return err
		}
	}
	if g.refused, err = g.askAboutOSDs(ctx); g.refused != nil || err != nil {
		return err
	}
	g.refused, err = g.askAboutMonitors(ctx)
	return err
}

func (g *gate) askAboutOSDs(ctx context.Context) (*rook.Blocker, error) {
	if len(g.ids) == 0 {
		return nil, nil
	}
	if refused, err := g.link.StopBlocker(ctx, g.osdMap, g.ids); refused != nil || err != nil {
		return refused, err
	}
	if rook.Stretched(g.cluster, g.osdMap) {
		if refused := rook.StretchBlocker(g.osds, g.osdMap, g.ids); refused != nil {
			return refused, nil
		}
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
