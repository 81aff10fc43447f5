package drain

import (
	"errors"
	"strings"

	"settle/pkg/openstack"
	"settle/pkg/openstack/internal/nova"
)

type options struct {
	nova.Target
	MaxParallel    int     `option:"max_parallel" default:"1" min:"1" doc:"How many migrations off the host may be under way at once, counting those that others started. nova queues live migrations beyond its max_concurrent_live_migrations."`
	TargetHost     string  `option:"target_host" doc:"The host to move every server to. The scheduler still checks that each fits. Left out, the scheduler chooses."`
	StoppedServers string  `option:"stopped_servers" default:"migrate" choices:"migrate,leave" doc:"Whether stopped servers are migrated too, or stay on the host."`
	ServerTimeout  float64 `option:"server_timeout" default:"1800" min:"1" doc:"The seconds to wait for one migration, or for a server that is busy with something else. A migration that takes longer keeps its place among max_parallel."`
	WaitTimeout    float64 `option:"wait_timeout" default:"14400" min:"1" doc:"The seconds that the whole drain may take."`
	PollInterval   float64 `option:"poll_interval" default:"2" min:"0.01" doc:"The seconds between two looks at the migrations."`
	openstack.Connection
}

// Validate also trims the names.
func (o *options) Validate() error {
	if err := o.Check(); err != nil {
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
