package novacomputedrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/clock"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// drainer takes the host one look nearer to empty at a time. nova's records say what is under way,
// so it remembers only the moves that it has followed, and for how long it has waited.
type drainer struct {
	host
	want *options
	// No migration is started after the deadline.
	deadline   time.Time
	migrations nova.Migrations
	// seen is what the latest plan was made from, and steps that plan, without the servers whose move is not to be repeated.
	seen  snapshot
	steps []step
	moves []*move
	// waitingSince is when each thing to await was first seen, by its server and cause.
	waitingSince map[[2]string]time.Time
	scheduler    *evidence.Scheduler
	// heartbeats is nil unless nova-compute has yet to show that it runs.
	heartbeats      nova.Heartbeats
	passedPreChecks bool
	// broken names the first server that went into ERROR during its move. No migration is started after that.
	broken string
}

func newDrainer(want *options, found survey) *drainer {
	return &drainer{
		host: found.host, want: want, migrations: found.migrations, seen: found.snapshot, steps: found.steps,
		waitingSince: map[[2]string]time.Time{}, scheduler: found.scheduler(want),
	}
}

func (d *drainer) drain(ctx context.Context) error {
	want, timeout := d.want, clock.Seconds(d.want.WaitTimeout)
	d.deadline = time.Now().Add(timeout)
	return d.cloud.Await(ctx, openstack.Wait{
		Timeout: timeout, Interval: clock.Seconds(want.PollInterval), What: "the host's servers and migrations",
		// The deadline does not cut a write short, which would leave its outcome unknown.
		Look: func(look context.Context) (wait.Verdict, error) { return d.look(look, ctx) },
		Unmet: func(verdict wait.Verdict) error {
			if verdict.Over() {
				return fmt.Errorf("%s %s", want.Host, verdict.Message)
			}
			return fmt.Errorf("%s is not empty after %g seconds: %s. Run the task again to go on", want.Host, want.WaitTimeout, describe(d.left()))
		},
		Evidence: func(sighting wait.Sighting) any {
			return struct {
				Left []left `json:"left"`
				wait.Sighting
			}{d.left(), sighting}
		},
	})
}

// look reads under ctx, and writes under writeCtx.
func (d *drainer) look(ctx, writeCtx context.Context) (wait.Verdict, error) {
	migrations, err := nova.ReadMigrations(ctx, d.cloud, d.name, d.migrations)
	if err != nil {
		return wait.Verdict{}, err
	}
	d.migrations = migrations
	for _, move := range d.openMoves() {
		if err := d.advance(ctx, writeCtx, move); err != nil {
			return wait.Verdict{}, err
		}
	}
	// A list of servers is costly, and of no use until another migration may start.
	if d.followsAMove() && (d.broken != "" || d.freeSlots() <= 0 || !d.hasSteps(start, await) && !d.hasRetries()) {
		return d.goesOn(ctx), nil
	}
	if err := d.replan(ctx); err != nil {
		return wait.Verdict{}, err
	}
	if d.heartbeats != nil && d.mayStart() {
		if verdict, err := d.listen(ctx); err != nil || verdict.Status != wait.Ready {
			return verdict, err
		}
	}
	attempted, err := d.startMoves(ctx, writeCtx)
	if err != nil {
		return wait.Verdict{}, err
	}
	if attempted || d.followsAMove() || d.awaitsAStep() || d.mayStart() {
		return d.goesOn(ctx), nil
	}
	return d.conclude(ctx)
}

// replan lists the servers, and adopts the migrations that others have started.
func (d *drainer) replan(ctx context.Context) error {
	seen, err := d.readSnapshot(ctx, d.migrations)
	if err != nil {
		return err
	}
	var steps, retries []step
	present := map[string]bool{}
	for _, next := range planSteps(d.want, seen) {
		present[next.server.ID] = true
		own := d.moveOf(next.server.ID)
		switch {
		case own != nil && own.state == failed && !own.yieldsTo(next, d.name):
			d.see(own, next.server)
			if own.again != noRetry && next.action == start {
				retries = append(retries, next.repeated(own.again))
			}
		case own != nil && !own.yieldsTo(next, d.name):
		case next.action == follow:
			d.track(next.server, next.kind).migration = next.migration
		default:
			d.forget(next.server.ID)
			steps = append(steps, next)
		}
	}
	d.seen, d.steps = seen, slices.Concat(steps, retries)
	// A server that did not move no longer matters once someone has deleted it, or has taken it away.
	d.moves = slices.DeleteFunc(d.moves, func(m *move) bool { return m.state == failed && m.server.Host == d.name && !present[m.server.ID] })
	return nil
}

// conclude is for a drain that has nothing more to start or to wait for.
func (d *drainer) conclude(ctx context.Context) (wait.Verdict, error) {
	accounted := slices.Clone(d.steps)
	for _, move := range d.moves {
		if move.state == open || move.state == failed {
			accounted = append(accounted, step{server: move.server, migration: move.migration})
		}
	}
	strays, err := d.strays(ctx, d.want, accounted)
	if err != nil {
		return wait.Verdict{}, err
	}
	d.steps = append(d.steps, strays...)
	if d.awaitsAStep() {
		return d.goesOn(ctx), nil
	}
	// nova leaves a down cell's servers out of a list, so an empty one proves nothing without this.
	services, err := nova.ComputeServices(ctx, d.cloud)
	if err != nil {
		return wait.Verdict{}, err
	}
	own := lists.Keep(services, func(s nova.Service) bool { return s.Host == d.name })
	if nova.AnyInDownCell(own) {
		return wait.Never("cell_down", "cannot be checked, since its cell is down: nova cannot read its database"), nil
	}
	if d.broken != "" {
		stopped := fmt.Sprintf("The drain started no more migrations once %s was in ERROR", d.broken)
		return wait.Never("server_broken", "is not drained, and stays disabled: %s", sentences(describe(d.left()), stopped)), nil
	}
	if problems := describe(d.left()); problems != "" {
		return wait.Never("servers_left", "is not drained, and stays disabled: %s", problems), nil
	}
	if slices.ContainsFunc(own, func(s nova.Service) bool { return !s.HoldsHost() }) {
		return wait.Never("host_enabled", "was enabled by someone else during the drain, so it can get new servers at any time"), nil
	}
	return wait.Done, nil
}

// goesOn reports the progress.
func (d *drainer) goesOn(ctx context.Context) wait.Verdict {
	doing := lists.Map(d.openMoves(), (*move).progress)
	done, toGo := len(d.moved()), len(doing)
	for _, next := range d.steps {
		if next.action == await {
			doing = append(doing, fmt.Sprintf("%s: %s", cmp.Or(next.server.Name, next.server.ID), cmp.Or(next.server.Task, next.cause)))
		}
		if next.action != stay && !harmless(next.cause) {
			toGo++
		}
	}
	state := strings.TrimSuffix(fmt.Sprintf("%d moved, %d to go; %s", done, toGo, phrase.Abridge(doing, ", ", 3)), "; ")
	runlog.State(ctx, state)
	return wait.NotYet("still_draining", "draining, with %s", state)
}

func (d *drainer) hasSteps(actions ...action) bool {
	return slices.ContainsFunc(d.steps, func(s step) bool { return slices.Contains(actions, s.action) })
}

// awaitsAStep reports whether some step is still worth waiting for.
func (d *drainer) awaitsAStep() (awaits bool) {
	for _, next := range d.steps {
		limit := d.want.settleLimit()
		if next.cause == causeBusy {
			limit = clock.Seconds(d.want.ServerTimeout)
		}
		if next.action == await && d.waited(next.server.ID, next.cause) < limit {
			awaits = true
		}
	}
	return awaits && d.broken == ""
}

// waited starts the clock of what it has not been asked about before.
func (d *drainer) waited(id, cause string) time.Duration {
	key := [2]string{id, cause}
	if _, known := d.waitingSince[key]; !known {
		d.waitingSince[key] = time.Now()
	}
	return time.Since(d.waitingSince[key])
}

func (d *drainer) openMoves() []*move {
	return lists.Keep(d.moves, func(m *move) bool { return m.state == open })
}

func (d *drainer) followsAMove() bool { return slices.ContainsFunc(d.openMoves(), d.follows) }

// follows reports that an open move is within its time, or that the next look applies on_server_timeout to it.
func (d *drainer) follows(m *move) bool { return !d.overdue(m) || d.mayIntervene(m) }

func (d *drainer) moveOf(server string) *move {
	return lists.First(d.moves, func(m *move) bool { return m.server.ID == server })
}

func (d *drainer) forget(server string) {
	d.moves = slices.DeleteFunc(d.moves, func(m *move) bool { return m.server.ID == server })
}
