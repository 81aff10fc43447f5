package novacomputeservice

import (
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
)

type options struct {
	nova.Target
	State string `option:"state" default:"enabled" choices:"enabled,disabled,absent" doc:"The state that the service should have."`
	Force bool   `option:"force" default:"false" doc:"Whether to overwrite or undo someone else's disable. Without it, enabled fails on such a host. With absent, whether to remove neutron agents that are still alive; it never removes a service that is up or has servers."`
	openstack.Connection
}

// Validate also trims the host and the reason.
func (o *options) Validate() error { return o.Check() }

// Subject names the host in warnings and in the log.
func (o *options) Subject() string { return o.Host }
