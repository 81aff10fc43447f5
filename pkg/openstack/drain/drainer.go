package drain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack/internal/nova"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// settleTime is how long an allocation or an unconfirmed move to the host gets to go away by itself.
const settleTime = 20 * time.Second

// drainer takes the host one look nearer to empty at a time. nova's records say what is under way,
// so it remembers only the moves that it has followed, and for how long it has waited.
type drainer struct {
	host
	run  *ansible.Run
	want *options
	// No migration is started after the deadline.
	deadline   time.Time
	migrations nova.Migrations
	// steps is the latest plan, without the servers that have a move.
	steps []step
	moves []*move
	// waitingSince is when each step to await was first seen, by its server and cause.
	waitingSince map[[2]string]time.Time
}

func newDrainer(run *ansible.Run, want *options, found survey) *drainer {
	d := &drainer{host: found.host, run: run, want: want, migrations: found.migrations, steps: found.steps, waitingSince: map[[2]string]time.Time{}}
	d.cloud = d.cloud.InWait()
	return d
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
	if d.followsAMove() && (d.freeSlots() <= 0 || !d.hasSteps(start, await)) {
		return d.goesOn(ctx), nil
	}
	if err := d.replan(ctx); err != nil {
		return wait.Verdict{}, err
	}
	attempted, err := d.startMoves(ctx, writeCtx)
	if err != nil {
		return wait.Verdict{}, err
	}
	if attempted || d.followsAMove() || d.awaitsAStep() || d.freeSlots() > 0 && d.hasSteps(start) {
		return d.goesOn(ctx), nil
	}
	return d.conclude(ctx)
}

// replan lists the servers, and adopts the migrations that others have started.
func (d *drainer) replan(ctx context.Context) error {
	servers, err := nova.ServersOn(ctx, d.cloud, d.name)
	if err != nil {
		return err
	}
	var steps []step
	present := map[string]bool{}
	for _, next := range plan(d.want, snapshot{d.migrations, servers}) {
		present[next.server.ID] = true
		own := d.moveOf(next.server.ID)
		switch {
		case own != nil && !own.yieldsTo(next):
		case next.action == follow:
			if err := d.adopt(ctx, next); err != nil {
				return err
			}
		default:
			d.forget(next.server.ID)
			steps = append(steps, next)
		}
	}
	d.steps = steps
	// A server that did not move no longer matters once someone has deleted it, or has taken it away.
	d.moves = slices.DeleteFunc(d.moves, func(m *move) bool { return m.state == failed && m.server.Host == d.name && !present[m.server.ID] })
	return nil
}

// startMoves fills the free slots, and reports whether it tried to.
func (d *drainer) startMoves(ctx, writeCtx context.Context) (attempted bool, err error) {
	for d.freeSlots() > 0 && d.hasSteps(start) && time.Now().Before(d.deadline) {
		at := slices.IndexFunc(d.steps, func(s step) bool { return s.action == start })
		// The list is some seconds old, and nova would also migrate a server that has just gone elsewhere.
		now, err := nova.GetServer(ctx, d.cloud, d.steps[at].server.ID)
		if err != nil || now != d.steps[at].server {
			return true, err
		}
		if err := d.start(writeCtx, d.steps[at]); err != nil {
			return true, err
		}
		d.steps, attempted = slices.Delete(d.steps, at, at+1), true
	}
	return attempted, nil
}

// conclude is for a drain that has nothing more to start or to wait for.
func (d *drainer) conclude(ctx context.Context) (wait.Verdict, error) {
	consumers, err := d.consumers(ctx)
	if err != nil {
		return wait.Verdict{}, err
	}
	accounted := slices.Clone(d.steps)
	for _, move := range d.moves {
		if move.state == open || move.state == failed {
			accounted = append(accounted, step{server: move.server, migration: move.migration})
		}
	}
	d.steps = append(d.steps, strayAllocations(accounted, consumers)...)
	if d.awaitsAStep() {
		return d.goesOn(ctx), nil
	}
	// nova leaves a down cell's servers out of a list, so an empty one proves nothing without this.
	services, err := nova.ComputeServices(ctx, d.cloud)
	if err != nil {
		return wait.Verdict{}, err
	}
	if slices.ContainsFunc(services, func(s nova.Service) bool { return s.Host == d.name && s.InDownCell() }) {
		return wait.Never("cell_down", "cannot be checked, since its cell is down: nova cannot read its database"), nil
	}
	if problems := describe(d.left()); problems != "" {
		return wait.Never("servers_left", "is not drained, and stays disabled: %s", problems), nil
	}
	if slices.ContainsFunc(services, func(s nova.Service) bool { return s.Host == d.name && !s.Disabled() }) {
		return wait.Never("host_enabled", "was enabled by someone else during the drain, so it can get new servers at any time"), nil
	}
	return wait.Done, nil
}

// goesOn reports the progress.
func (d *drainer) goesOn(ctx context.Context) wait.Verdict {
	var doing []string
	for _, move := range d.openMoves() {
		doing = append(doing, move.progress())
	}
	done, toGo := len(d.moved()), len(doing)
	for _, next := range d.steps {
		if next.action == await {
			doing = append(doing, fmt.Sprintf("%s: %s", cmp.Or(next.server.Name, next.server.ID), cmp.Or(next.server.Task, next.cause)))
		}
		if next.action != stay {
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

func (d *drainer) onlyStopped() bool {
	return !slices.ContainsFunc(d.steps, func(s step) bool { return s.cause != causeStopped })
}

// awaitsAStep reports whether some step is still worth waiting for. It starts the clock of each new one.
func (d *drainer) awaitsAStep() (awaits bool) {
	for _, next := range d.steps {
		if next.action != await {
			continue
		}
		key, limit := [2]string{next.server.ID, next.cause}, wait.Seconds(d.want.ServerTimeout)
		if _, known := d.waitingSince[key]; !known {
			d.waitingSince[key] = time.Now()
		}
		if next.cause != causeBusy {
			limit = min(limit, settleTime)
		}
		awaits = awaits || time.Since(d.waitingSince[key]) < limit
	}
	return awaits
}

func (d *drainer) openMoves() []*move {
	return slices.DeleteFunc(slices.Clone(d.moves), func(m *move) bool { return m.state != open })
}

// followsAMove reports whether some open move is within server_timeout.
func (d *drainer) followsAMove() bool {
	return slices.ContainsFunc(d.openMoves(), func(m *move) bool { return !d.overdue(m) })
}

func (d *drainer) overdue(m *move) bool {
	return time.Since(m.since) >= wait.Seconds(d.want.ServerTimeout)
}

func (d *drainer) freeSlots() int {
	free := d.want.MaxParallel - len(d.openMoves())
	for _, next := range d.steps {
		if next.action == await && beingMoved(next.server) {
			free--
		}
	}
	return free
}

func (d *drainer) moveOf(server string) *move {
	if at := slices.IndexFunc(d.moves, func(m *move) bool { return m.server.ID == server }); at >= 0 {
		return d.moves[at]
	}
	return nil
}

func (d *drainer) forget(server string) {
	d.moves = slices.DeleteFunc(d.moves, func(m *move) bool { return m.server.ID == server })
}

func (d *drainer) moved() []moved {
	all := []moved{}
	for _, move := range d.moves {
		if move.state == arrived {
			all = append(all, movedOf(move.server, move.kind, move.server.Host))
		}
	}
	return all
}

// left lists the servers with a move first, since they explain why the others had no turn.
func (d *drainer) left() []left {
	all := []left{}
	for _, move := range d.moves {
		switch {
		case move.state == failed:
			all = append(all, leftOf(move.server, move.cause, move.reason))
		case move.state == open && d.overdue(move):
			reason := fmt.Sprintf("its migration is still %s after server_timeout (%g seconds), and goes on", move.status(), d.want.ServerTimeout)
			all = append(all, leftOf(move.server, causeMigrating, reason))
		case move.state == open:
			all = append(all, leftOf(move.server, causeMigrating, "its migration is still "+move.status()+", and goes on"))
		}
	}
	for _, next := range d.steps {
		all = append(all, next.left())
	}
	return all
}
