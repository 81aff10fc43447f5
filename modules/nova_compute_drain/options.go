package novacomputedrain

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
)

type options struct {
	nova.Target
	MaxParallel            int      `option:"max_parallel" default:"1" min:"1" doc:"How many migrations off the host may be under way at once, counting those that others started. nova queues live migrations beyond its max_concurrent_live_migrations."`
	TargetHost             string   `option:"target_host" doc:"The host to move every server to. The scheduler still checks that each fits. Left out, the scheduler chooses."`
	StoppedServers         string   `option:"stopped_servers" default:"migrate" choices:"migrate,leave" doc:"Whether stopped servers are migrated too, or stay on the host."`
	LeaveStatuses          []string `option:"leave_statuses" choices:"ERROR,SUSPENDED,RESCUE,SHELVED,SHUTOFF,PAUSED" doc:"Servers with these statuses stay on the host, and do not fail the task. One that is PAUSED, in RESCUE or in ERROR may still be running there. It never covers a server that goes into ERROR while this task moves it."`
	LeaveServers           []string `option:"leave_servers" doc:"The ids or exact names of servers that stay on the host, and do not fail the task. Those that are not on this host are passed over. A name that several servers on the host have is refused."`
	AllowLeakedAllocations bool     `option:"allow_leaked_allocations" default:"false" doc:"Whether any allocation in placement with no server on the host is only a warning. That of a failed or stale migration, or of an evacuated server, always is."`
	ColdFallback           string   `option:"cold_fallback" default:"never" choices:"never,if_refused,if_failed" doc:"When a running server is migrated cold, which restarts it. if_refused is for one that nova cannot migrate live, as with a PCI device. if_failed is also for one whose last attempt failed or was aborted."`
	MaxAttempts            int      `option:"max_attempts" default:"1" min:"1" doc:"How often a server's migration is tried, if it fails or is aborted and leaves the server as it was. The other servers have their turn first."`
	OnServerTimeout        string   `option:"on_server_timeout" default:"leave" choices:"leave,force_complete,abort" doc:"What happens to a live migration off the host at server_timeout, whoever started it. With leave it goes on. force_complete pauses the server or switches to post-copy, as nova is configured. abort keeps the server running on this host."`
	ServerTimeout          float64  `option:"server_timeout" default:"1800" min:"1" doc:"The seconds to wait for one migration, or for a server that is busy with something else. A migration that takes longer keeps its place among max_parallel."`
	WaitTimeout            float64  `option:"wait_timeout" default:"14400" min:"1" doc:"The seconds that the whole drain may take."`
	PollInterval           float64  `option:"poll_interval" default:"2" min:"0.01" doc:"The seconds between two looks at the migrations."`
	openstack.Connection
}

// Validate also trims the names.
func (o *options) Validate() error {
	if err := cmp.Or(o.Check(), nova.CheckNames("leave_servers", o.LeaveServers)); err != nil {
		return err
	}
	o.TargetHost = strings.TrimSpace(o.TargetHost)
	if o.TargetHost == o.Host {
		return errors.New("target_host is the host to drain; give another, or leave it out")
	}
	return nil
}

// Subject names the host in warnings and in the log.
func (o *options) Subject() string { return o.Host }

// names reports whether leave_servers has the server.
func (o *options) names(server nova.Server) bool {
	return slices.ContainsFunc(o.LeaveServers, func(given string) bool { return given == server.Name || strings.EqualFold(given, server.ID) })
}

// mayGoCold reports whether cold_fallback covers a server that nova cannot migrate live. nova migrates no paused one cold.
func (o *options) mayGoCold(server nova.Server) bool {
	return o.ColdFallback != "never" && canGoCold(server)
}

// settleTime is how long nova's records get to agree with each other, or an unconfirmed move to the host to go away.
const settleTime = 20 * time.Second

func (o *options) settleLimit() time.Duration { return min(settleTime, clock.Seconds(o.ServerTimeout)) }
