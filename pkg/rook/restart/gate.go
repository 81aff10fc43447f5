package restart

import (
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// gate finds the next batch. For seconds after an OSD stops, Ceph still says that all is well,
// so a yes counts only once it has held for the settle period over an unchanged OSD map.
type gate struct {
	*job
	// batch is what the last look allowed, and since is when it was first allowed.
	batch []rook.OSD
	since time.Time
}

// look is nil when the batch may stop, or when the queue has emptied.
func (g *gate) look(ctx context.Context) (*rook.Blocker, error) {
	began, previous := time.Now(), g.batch
	g.batch = nil
	batch, blocker, err := g.ask(ctx)
	if blocker != nil || err != nil || len(batch) == 0 {
		return blocker, err
	}
	g.batch = slices.Clone(batch)
	if !slices.EqualFunc(batch, previous, func(a, b rook.OSD) bool { return a.Pod.UID == b.Pod.UID }) {
		g.since = time.Now()
	}
	if g.options.Settle > 0 && began.Sub(g.since) < wait.Seconds(g.options.Settle) {
		return &rook.Blocker{Cause: "settling", OSDs: rook.IDs(batch), Message: fmt.Sprintf("Ceph says yes, which has yet to hold for %d s", g.options.Settle)}, nil
	}
	return nil, nil
}

func (g *gate) ask(ctx context.Context) ([]rook.OSD, *rook.Blocker, error) {
	if blocker, err := g.askKubernetes(ctx); blocker != nil || err != nil || len(g.queue) == 0 {
		return nil, blocker, err
	}
	// Those before an OSD that could not return may go without it.
	fitting, blocker, err := g.nodeBlocker(ctx, g.head())
	if fitting == 0 {
		return nil, blocker, err
	}
	batch, blocker, err := g.askManager(ctx, g.head()[:fitting])
	if err != nil {
		return nil, nil, err
	}
	// The map comes last: the monitors know of a stop at once, and the manager only later.
	before := g.osdMap
	if err := g.readMap(ctx); err != nil {
		return nil, nil, err
	}
	if blocker == nil && !g.osdMap.SameOSDs(before) {
		blocker = rook.Moved()
	}
	return batch, blocker, nil
}

func (g *gate) askKubernetes(ctx context.Context) (*rook.Blocker, error) {
	cluster, err := g.site.Cluster(ctx)
	if err != nil {
		return nil, err
	}
	g.cluster = cluster
	switch stored, err := recordOf(cluster); {
	case g.lease.held && stored.Holder != g.lease.holder:
		return nil, final(ansible.Diagnose(errLeaseLost, "lease_lost", nil))
	case !g.lease.held && (err != nil || stored.exists()):
		return nil, final(errLeaseTaken)
	}
	if blocker, err := g.operatorBlocker(ctx); blocker != nil || err != nil {
		return blocker, err
	}
	if err := g.refreshHead(ctx); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(g.head(), func(osd rook.OSD) bool { return !osd.Pod.Live }); at >= 0 {
		id := g.queue[at].ID
		return &rook.Blocker{Cause: "no_pod", Message: ceph.Name(id) + " has no pod; its Deployment's events say why", OSDs: []int{id}}, nil
	}
	return nil, nil
}

// refreshHead reads the next OSDs again, since one may have been fenced or restarted by others in the meantime.
func (g *gate) refreshHead(ctx context.Context) error {
	for length := 0; len(g.queue) > 0 && len(g.queue) != length; g.dropSkipped() {
		length = len(g.queue)
		head := g.head()
		current, err := g.site.OSDsWithPods(ctx, rook.IDs(head)...)
		if err != nil {
			return err
		}
		for i, osd := range head {
			head[i] = rook.OSD{ID: osd.ID}
			if at := slices.Index(rook.IDs(current), osd.ID); at >= 0 {
				head[i] = current[at]
			}
		}
	}
	return nil
}

// askManager returns the largest batch that is ok to stop. It names only selected OSDs, and never lets Ceph add any.
func (g *gate) askManager(ctx context.Context, candidates []rook.OSD) ([]rook.OSD, *rook.Blocker, error) {
	unclean, err := g.link.PGBlocker(ctx, g.cluster, g.osdMap)
	if err != nil {
		return nil, nil, err
	}
	choices := batches(candidates, rook.Stretched(g.cluster, g.osdMap))
	if unclean != nil {
		// Nothing can stop now. One OSD's answer still names the pools that are at risk.
		choices = choices[len(choices)-1:]
	}
	var refusal *rook.Blocker
	for _, batch := range choices {
		if refusal, err = g.link.StopBlocker(ctx, g.osdMap, rook.IDs(batch)); refusal == nil {
			return batch, unclean, err
		}
	}
	if refusal.Cause == rook.CauseFragilePool && unclean == nil {
		return nil, nil, final(g.hopeless(refusal))
	}
	return nil, refusal, nil
}
