package novaservicewait

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
)

// options are the module's options.
type options struct {
	Hosts         []string `option:"hosts,required" doc:"The host names to wait for, as nova knows them. Names match exactly. An empty list succeeds with no request."`
	Binary        string   `option:"binary" default:"nova-compute" doc:"The service to look for: nova-compute, nova-conductor or nova-scheduler. nova lists neither its API servers nor the services of other projects."`
	Require       string   `option:"require" default:"registered" choices:"registered,up,heartbeat" doc:"With registered, any record counts, even a disabled or down one. With up, the service must also be sending heartbeats; it may be disabled. With heartbeat, one must also arrive during the wait, which proves that the process runs now."`
	WaitTimeout   float64  `option:"wait_timeout" default:"200" min:"0" doc:"The seconds to wait. With 0, nova is asked once."`
	PollInterval  float64  `option:"poll_interval" default:"1" min:"0.01" doc:"The seconds between two requests."`
	FailOnMissing bool     `option:"fail_on_missing" default:"true" doc:"Whether hosts that are still missing at the deadline fail the task. If not, they give a warning. An API that does not answer fails it either way."`
	openstack.Connection
}

// Validate refuses a wait that could not succeed.
func (o *options) Validate() error {
	if o.Require == "heartbeat" && o.WaitTimeout == 0 {
		return errors.New("require: heartbeat needs a wait_timeout above 0, since the heartbeat must arrive during the wait")
	}
	o.Binary = strings.TrimSpace(o.Binary)
	return errors.Join(nova.CheckNames("hosts", o.Hosts), checkBinary(o.Binary))
}

// Subject names the hosts in warnings and in the log.
func (o *options) Subject() string { return phrase.Abridge(o.Hosts, ", ", 3) }

var (
	listedBinaries  = []string{"nova-compute", "nova-conductor", "nova-scheduler"}
	retiredBinaries = []string{"nova-cells", "nova-cert", "nova-console", "nova-consoleauth", "nova-network"}
	// unlistedBinaries send no heartbeats, and nova leaves them out of its list.
	unlistedBinaries = []string{
		"nova-api", "nova-api-metadata", "nova-api-os-compute", "nova-metadata", "nova-osapi_compute",
		"nova-novncproxy", "nova-serialproxy", "nova-spicehtml5proxy",
	}
)

// checkBinary refuses a service that no wait could find. An unknown nova-* one may be a vendor's.
func checkBinary(binary string) error {
	switch {
	case binary == "":
		return errors.New("binary is empty")
	case slices.Contains(listedBinaries, binary), slices.Contains(retiredBinaries, binary):
		return nil
	case !strings.HasPrefix(binary, "nova-"), slices.Contains(unlistedBinaries, binary), binary == "nova-compute-ironic",
		phrase.Misspelt(binary, listedBinaries) != "":
		return fmt.Errorf("nova cannot list the binary %q; it lists only its own services %s", binary, strings.Join(listedBinaries, ", "))
	}
	return nil
}
