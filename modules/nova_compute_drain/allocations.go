package novacomputedrain

import (
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/lists"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
)

// recentTime is how long after its record's last change a migration may still be freeing its allocation.
// It is far longer than that takes, since nova's clock is not ours.
const recentTime = 5 * time.Minute

// strays gives a step for each consumer in placement that is no server or migration of the accounted steps.
func (h host) strays(ctx context.Context, want *options, accounted []step) ([]step, error) {
	var consumers []string
	for _, node := range h.nodes {
		own, err := placement.Consumers(ctx, h.cloud, node.ID)
		if err != nil {
			return nil, err
		}
		consumers = append(consumers, own...)
	}
	if consumers = unaccounted(accounted, consumers); len(consumers) == 0 {
		return nil, nil
	}
	history, err := nova.MigrationHistory(ctx, h.cloud, h.name)
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, consumer := range consumers {
		if at := slices.IndexFunc(history, func(m nova.Migration) bool { return m.ID == consumer }); at >= 0 {
			steps = append(steps, heldByMigration(want, history[at], time.Now()))
			continue
		}
		server, err := nova.GetServer(ctx, h.cloud, consumer)
		if err != nil {
			return nil, err
		}
		steps = append(steps, heldByServer(want, server, history).unlessNamed(want))
	}
	return steps, nil
}

func unaccounted(steps []step, consumers []string) []string {
	known := map[string]bool{}
	for _, step := range steps {
		known[step.server.ID] = true
		known[step.migration.ID] = step.migration.Open()
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(consumers))), func(id string) bool { return known[id] })
}

// heldByMigration waits a little for a recent one, since nova frees the allocation just after the server is at rest.
func heldByMigration(want *options, migration nova.Migration, now time.Time) step {
	next := step{server: nova.Server{ID: migration.ID}}
	holder := fmt.Sprintf("%s of the server %s still holds an allocation", migration.Describe(now), migration.Server)
	switch {
	case migration.Succeeded():
		next = next.leak(want, "the "+holder)
	case migration.Open():
		next = next.instead(stay, causeLeaked, "the stale %s", holder)
	default:
		return next.instead(stay, causeLeaked, "the failed %s, which nova-manage placement audit can delete", holder)
	}
	if migration.Idle(now) < recentTime {
		next.action = await
	}
	return next
}

func heldByServer(want *options, server nova.Server, history []nova.Migration) step {
	next := step{server: server}
	latest := lists.First(history, func(m nova.Migration) bool { return m.Server == server.ID })
	switch {
	case server.Deleted:
		return next.leak(want, "it holds an allocation, and nova has no such server or migration; nova-manage placement audit finds such leaks")
	case server.Status == "SOFT_DELETED":
		return next.leak(want, "it is SOFT_DELETED, and holds its allocation until nova reclaims it")
	case latest.Type == nova.Evacuation && latest.Status == "done" && latest.From == want.Host && server.Host != want.Host:
		return next.instead(stay, causeLeaked, "it was evacuated to %s, and nova frees its allocation here when nova-compute next starts", latest.To)
	case server.Task != "" || server.VMState == "building" || server.Host == want.Host:
		// nova makes an allocation just before it lists the server on the host.
		return next.instead(await, causeAllocation, "it holds an allocation, and may be on its way to this host")
	}
	return next.leak(want, fmt.Sprintf("it is %s on another host, and still holds an allocation on this one", server.Status))
}

// leak is for an allocation that only allow_leaked_allocations lets pass.
func (s step) leak(want *options, reason string) step {
	if want.AllowLeakedAllocations {
		return s.instead(stay, causeLeaked, "%s", reason)
	}
	return s.instead(await, causeAllocation, "%s. To let it stay, set allow_leaked_allocations", reason)
}
