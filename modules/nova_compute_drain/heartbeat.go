package novacomputedrain

import (
	"context"
	"slices"
	"time"

	"settle/pkg/clock"
	"settle/pkg/openstack/nova"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

const (
	// slowDisable is longer than a nova-compute that runs takes to acknowledge its disable, which nova waits for.
	slowDisable = 2 * time.Second
	// lateHeartbeat is a little more than nova's default report_interval.
	lateHeartbeat = 12 * time.Second
)

// mayBeSilent reports a sign that nova-compute has stopped, although nova calls it up for a minute more.
// A migration that it never takes up leaves the server in MIGRATING, and in ERROR after the restart.
func mayBeSilent(want *options, found survey, wasDisabled bool, disableTook time.Duration) bool {
	switch {
	case found.own.State != "up":
		// nova itself starts no migration then.
		return false
	case !wasDisabled:
		return disableTook >= slowDisable || want.APITimeout != nil && disableTook >= clock.Seconds(*want.APITimeout)
	}
	own, err := nova.ParseTime(found.own.UpdatedAt)
	// The other hosts' heartbeats tell the time by nova's clock.
	return err == nil && slices.ContainsFunc(found.services, func(other nova.Service) bool {
		beat, err := nova.ParseTime(other.UpdatedAt)
		return err == nil && beat.Sub(own) > lateHeartbeat
	})
}

// listen gives Done once nova-compute has shown that it runs.
func (d *drainer) listen(ctx context.Context) (wait.Verdict, error) {
	services, err := nova.ComputeServices(ctx, d.cloud)
	if err != nil {
		return wait.Verdict{}, err
	}
	d.heartbeats.Note(services)
	own, _ := nova.Find(services, d.name)
	switch waited := d.waited(d.name, "no_heartbeat"); {
	case d.heartbeats.Heard(own):
		d.heartbeats = nil
		return wait.Done, nil
	case own.State == "down" || waited >= max(clock.Seconds(d.want.ServerTimeout), lateHeartbeat):
		return wait.Never("no_heartbeat", "sends no heartbeat, so the drain started no migration, and the host stays disabled. "+
			"Start nova-compute, and run the task again"), nil
	}
	const state = "waiting for a heartbeat of nova-compute, which may have stopped"
	runlog.State(ctx, state)
	return wait.NotYet("no_heartbeat", state), nil
}
