package novacomputedrain

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
)

// The values of on_server_timeout that write, which are their ops too.
const (
	opForceComplete = "force_complete"
	opAbort         = "abort"
)

// overtime is what on_server_timeout has done to a move.
type overtime struct {
	// intervention says what came of the request, and intervened that nova may have acted on it.
	intervention string
	intervened   bool
	extraTime    time.Duration
}

// overdue reports that a move has had its time, and whatever time on_server_timeout added.
func (d *drainer) overdue(m *move) bool {
	return time.Since(m.since) >= clock.Seconds(d.want.ServerTimeout)+m.extraTime
}

// mayIntervene reports that nova would take the request of on_server_timeout, which is sent once.
func (d *drainer) mayIntervene(m *move) bool {
	takenIn := map[string][]string{opForceComplete: {"running"}, opAbort: {"queued", "preparing", "running"}}
	// Once the server is on the target, only the cleaning up remains.
	return m.intervention == "" && m.kind == nova.Live && m.server.Host == d.name && beingMoved(m.server) &&
		slices.Contains(takenIn[d.want.OnServerTimeout], m.migration.Status)
}

// keepTime applies on_server_timeout to a migration that is under way.
func (d *drainer) keepTime(ctx context.Context, m *move) error {
	if d.want.OnServerTimeout != "leave" && m.migration.Status == "queued" && d.followsARunningMove() {
		// Its time in nova's queue would otherwise count against it, and it would be cut short as soon as it ran.
		m.since = time.Now()
	}
	if !d.overdue(m) || !d.mayIntervene(m) {
		return nil
	}
	err := d.intervene(ctx, m)
	if ansible.IsRefused(err) && !aboutTheServer(err) {
		return err
	}
	m.intervention, m.intervened = fmt.Sprintf("nova took the request to %s it", d.want.OnServerTimeout), !ansible.IsRefused(err)
	// After a refusal, the migration may just be ending by itself.
	grace := d.want.settleLimit()
	if m.intervened {
		grace = max(clock.Seconds(d.want.ServerTimeout), settleTime)
	}
	if err != nil {
		m.intervention = fmt.Sprintf("the request to %s it failed: %v", d.want.OnServerTimeout, err)
	}
	m.extraTime = time.Since(m.since) - clock.Seconds(d.want.ServerTimeout) + grace
	return nil
}

func (d *drainer) followsARunningMove() bool {
	return slices.ContainsFunc(d.openMoves(), func(m *move) bool {
		return m.kind == nova.Live && (m.migration.Status == "preparing" || m.migration.Status == "running") && d.follows(m)
	})
}

func (d *drainer) intervene(ctx context.Context, m *move) error {
	path := nova.ServerPath(m.server.ID) + "/migrations/" + url.PathEscape(m.migration.Number)
	request, action := nova.Request(http.MethodDelete, path, nil), "live_migration_cancel"
	if d.want.OnServerTimeout == opForceComplete {
		request, action = nova.Request(http.MethodPost, path+"/action", map[string]any{"force_complete": nil}), "live_migration_force_complete"
	}
	done := func(ctx context.Context) (bool, error) {
		latest, _, err := evidence.LatestAction(ctx, d.cloud, m.server.ID, action, "live-migration")
		return latest == action, err
	}
	return d.cloud.Write(d.want.OnServerTimeout, m.server.Label(), &openstack.Change{Request: request, Done: done}).Apply(ctx, d.cloud.Run)
}
