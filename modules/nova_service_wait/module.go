// Package novaservicewait is the module nova_service_wait: it waits until nova lists a service on each of some hosts.
package novaservicewait

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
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

// result is what the latest list of services says of the hosts.
type result struct {
	Registered []string            `json:"registered" doc:"The given hosts that meet the requirement, in the given order."`
	Missing    []string            `json:"missing" doc:"The other given hosts. All of them, if nova never answered."`
	NearMisses map[string][]string `json:"near_misses" doc:"For a host with no record, up to five listed names that differ from it only in letter case or domain."`
	Services   []nova.Service      `json:"services" doc:"nova's records for the given hosts."`
}

// Module is nova_service_wait.
var Module = openstack.Define(docs, inform)

// Start counts every host as missing.
func (o *options) Start(out *result) bool {
	*out = assess(o.Hosts, nil, nil).result
	return len(o.Hosts) > 0
}

func inform(ctx context.Context, cloud *openstack.Client, want *options, out *result) error {
	w := &waiter{cloud: cloud, want: want, heartbeats: nova.Heartbeats{}, latest: assessment{result: *out}}
	w.list = w.askNova
	defer func() { *out = w.latest.result }()
	return w.await(ctx)
}

// waiter polls, and keeps what the latest answer said.
type waiter struct {
	cloud      *openstack.Client
	want       *options
	list       func(context.Context) ([]nova.Service, error)
	heartbeats nova.Heartbeats
	latest     assessment
	// beforeStein is set once nova has refused microversion 2.69.
	beforeStein bool
}

func (w *waiter) await(ctx context.Context) error {
	return w.cloud.Await(ctx, openstack.Wait{
		Timeout: clock.Seconds(w.want.WaitTimeout), Interval: clock.Seconds(w.want.PollInterval), Look: w.poll, Unmet: w.unmet,
		What:    "nova's services",
		WhySlow: "One possible cause is a cell's database that hangs, which delays each list by 60 seconds",
		Evidence: func(sighting wait.Sighting) any {
			return struct {
				assessment
				wait.Sighting
			}{w.latest, sighting}
		},
	})
}

func (w *waiter) unmet(verdict wait.Verdict) error {
	err := fmt.Errorf("after %g seconds, %s", w.want.WaitTimeout, verdict.Message)
	if w.want.FailOnMissing {
		return err
	}
	w.cloud.Run.Warn("Hosts are missing: %v.", err)
	return nil
}

func (w *waiter) poll(ctx context.Context) (wait.Verdict, error) {
	services, err := w.list(ctx)
	if err != nil {
		return wait.Verdict{}, err
	}
	w.record(services)
	runlog.State(ctx, fmt.Sprintf("%d registered, %d missing: %s", len(w.latest.Registered), len(w.latest.Missing), phrase.List(w.latest.Missing)))
	verdict := w.latest.verdict(w.want.Binary)
	onlyUnregistered := !verdict.Over() && !w.latest.anyCellDown && len(w.latest.Unregistered) == len(w.latest.Missing)
	// In check mode, the task that would start a service has not done so.
	if onlyUnregistered && w.cloud.Run.CheckMode && w.want.FailOnMissing {
		w.cloud.Run.WarnUnvalidated(errors.New(verdict.Message))
		return wait.Done, nil
	}
	return verdict, nil
}

func (w *waiter) askNova(ctx context.Context) ([]nova.Service, error) {
	if !w.beforeStein {
		services, err := nova.Services(ctx, w.cloud, w.want.Binary, "2.69")
		if web.Status(err) != http.StatusNotAcceptable {
			return services, err
		}
		w.beforeStein = true
	}
	return nova.Services(ctx, w.cloud, w.want.Binary, "")
}

func (w *waiter) record(services []nova.Service) {
	var isUp func(nova.Service) bool
	switch w.want.Require {
	case "up":
		isUp = nova.Service.SendsHeartbeats
	case "heartbeat":
		w.heartbeats.Note(services)
		isUp = w.heartbeats.Heard
	}
	w.latest = assess(w.want.Hosts, isUp, services)
}
