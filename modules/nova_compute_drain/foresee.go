package novacomputedrain

import (
	"context"
	"fmt"
	"strings"

	"settle/modules/nova_compute_drain/evidence"
	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
)

// foresee is check mode: it records the writes of the plan, and says what would be left.
func foresee(ctx context.Context, want *options, found survey, result *result) error {
	run := found.cloud.Run
	f := forecast{want: want, scheduler: found.scheduler(want)}
	for _, next := range found.steps {
		if next.action == start {
			next = f.judge(ctx, next)
		}
		var ops []string
		switch next.action {
		case start:
			ops = append(ops, startOp(next.kind))
			result.Moved = append(result.Moved, movedOf(next.server, next.kind, want.TargetHost))
		case follow:
			result.Moved = append(result.Moved, movedOf(next.server, next.kind, next.migration.To))
		default:
			result.Left = append(result.Left, next.left())
			continue
		}
		if next.kind == nova.Cold {
			ops = append(ops, opConfirm)
		}
		for _, op := range ops {
			if err := run.Apply(ctx, ansible.Write{Op: op, Target: next.server.Label()}); err != nil {
				return err
			}
		}
	}
	if problems := describe(result.Left); problems != "" {
		run.Warn("As things stand, the host would not become empty: %s.", problems)
	}
	if len(f.caveats) > 0 {
		run.Warn("Some servers may not move live: %s.", phrase.Abridge(f.caveats, "; ", 10))
	}
	if f.scheduler.Err != nil {
		run.Warn("Server groups and zones were not checked: %v.", f.scheduler.Err)
	}
	warnOfRemains(run, want.Host, found.snapshot, result.Left)
	return context.Cause(ctx)
}

// forecast says what nova would make of each request. A real run asks nova all the same, which has the last word.
type forecast struct {
	want      *options
	scheduler *evidence.Scheduler
	caveats   []string
}

func (f *forecast) judge(ctx context.Context, next step) step {
	if f.scheduler.Own.State != "up" {
		return next.instead(stay, causeRefused, "nova-compute is down on this host, and a migration needs it")
	}
	next, deviceCaveat := judgeDevice(f.want, next)
	if next.action != start {
		return next
	}
	obstacle, certain := f.scheduler.Obstacle(ctx, next.server)
	if certain {
		return next.instead(stay, causeRefused, "%s", obstacle)
	}
	if caveat := sentences(deviceCaveat, obstacle); caveat != "" {
		f.caveats = append(f.caveats, next.server.Label()+": "+caveat)
	}
	return next
}

func judgeDevice(want *options, next step) (_ step, caveat string) {
	device := next.server.Device
	switch {
	case device.Limit == nova.NeverMigrates:
		return next.instead(stay, causeRefused, "nova does not migrate a server with %s", device.Name), ""
	case device.Limit == nova.NoLimit || next.kind != nova.Live:
		return next, ""
	case !want.mayGoCold(next.server):
		limit := sentences(deviceLimit(device), coldHint(next.server))
		if device.Limit == nova.NeverLive {
			return next.instead(stay, causeRefused, "%s", limit), ""
		}
		return next, limit
	case device.Limit == nova.NeverLive:
		next.kind = nova.Cold
	}
	return next, deviceLimit(device) + "; cold_fallback then restarts it"
}

func deviceLimit(device nova.Device) string {
	switch device.Limit {
	case nova.NoLimit:
		return ""
	case nova.MayNotGoLive:
		return fmt.Sprintf("nova migrates a server with %s live only if that is set up as live-migratable", device.Name)
	}
	return fmt.Sprintf("nova does not migrate a server with %s live", device.Name)
}

func coldHint(server nova.Server) string {
	if !canGoCold(server) {
		return ""
	}
	return "To migrate it cold, which restarts it, set cold_fallback to if_refused"
}

// sentences joins the parts that are not empty. nova's own often end in a full stop.
func sentences(parts ...string) string {
	parts = lists.Keep(parts, func(part string) bool { return part != "" })
	return strings.Join(lists.Map(parts, func(part string) string { return strings.TrimSuffix(part, ".") }), ". ")
}
