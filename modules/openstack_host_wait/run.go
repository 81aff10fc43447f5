package openstackhostwait

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/heartbeat"
	"settle/pkg/openstack/neutron"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/placement"
	"settle/pkg/openstack/polling"
	"settle/pkg/openstack/rest"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

func run(ctx context.Context, run *ansible.Run, want *options, latest *result) error {
	*latest = result{Ready: []string{}, NotReady: []notReady{}}
	for _, host := range distinct(want.Hosts) {
		latest.NotReady = append(latest.NotReady, notReady{Host: host, Checks: []string{}, Reasons: []string{}})
	}
	if len(want.Hosts) == 0 {
		return nil
	}
	client, err := openstack.NewClient(&want.Connection, run)
	if err != nil {
		return err
	}
	r := &reader{cloud: rest.Cloud{Client: client}, want: want, inventory: inventory{
		heartbeats: nova.Heartbeats{}, reports: heartbeat.Log{}, hypervisors: map[string][]string{},
	}}
	// The result has each host's checks.
	evidence := func(sighting wait.Sighting) any {
		return struct {
			Summary string `json:"summary"`
			wait.Sighting
		}{latest.progress(), sighting}
	}
	run.Step(ansible.OpWait)
	verdict, err := polling.Wait{
		Timeout: clock.Seconds(want.WaitTimeout), Interval: clock.Seconds(want.PollInterval), What: "the hosts' records", Evidence: evidence,
		Look: func(ctx context.Context) (wait.Verdict, error) {
			if err := r.read(ctx); err != nil {
				return wait.Verdict{}, err
			}
			*latest = assess(want, r.inventory)
			runlog.State(ctx, latest.progress())
			if run.CheckMode && latest.onlyUnregistered() {
				run.WarnUnvalidated(errors.New(latest.verdict().Message))
				return wait.Done, nil
			}
			return latest.verdict(), nil
		},
	}.Until(ctx)
	if err != nil || verdict.Status == wait.Ready {
		return err
	}
	return ansible.Diagnose(fmt.Errorf("after %g seconds, %s", want.WaitTimeout, verdict.Message), verdict.Cause, evidence(wait.Sighting{}))
}

// reader keeps the inventory up to date.
type reader struct {
	cloud rest.Cloud
	want  *options
	inventory
}

func (r *reader) read(ctx context.Context) error {
	if err := r.readCompute(ctx); err != nil {
		return err
	}
	if len(r.want.NeutronAgents) > 0 {
		agents, err := neutron.Agents(ctx, r.cloud, "")
		if err != nil {
			return err
		}
		r.agents = byHost(agents, func(a neutron.Agent) string { return a.Host })
		for _, agent := range agents {
			r.reports.Note(agentKey(agent), agent.HeartbeatAt, nil)
		}
	}
	if r.want.CinderVolume {
		volumes, err := volumeServices(ctx, r.cloud)
		if err != nil {
			return err
		}
		r.volumes = byHost(volumes, volumeService.host)
		for _, volume := range volumes {
			r.reports.Note(volume.key(), volume.updatedAt, volume.enabled)
		}
	}
	return nil
}

func (r *reader) readCompute(ctx context.Context) error {
	services, err := nova.ComputeServices(ctx, r.cloud)
	if err != nil {
		return err
	}
	r.heartbeats.Note(services)
	r.services = byHost(services, func(s nova.Service) string { return s.Host })
	providers, err := placement.Providers(ctx, r.cloud)
	if err != nil {
		return err
	}
	r.providers = map[string]bool{}
	for _, provider := range providers {
		r.providers[provider.ID] = true
	}
	return r.readHypervisors(ctx, services, providers)
}

func volumeServices(ctx context.Context, cloud rest.Cloud) ([]volumeService, error) {
	list := rest.List{Request: openstack.Request{Service: openstack.BlockStorage, Path: "os-services"}, Query: url.Values{"binary": {"cinder-volume"}}, Key: "services"}
	return rest.All(ctx, cloud, list, func(record gjson.Result) volumeService {
		return volumeService{
			name: rest.Text(record, "host"), updatedAt: rest.Text(record, "updated_at"),
			up: record.Get("state").Str == "up", enabled: record.Get("status").Str == "enabled",
		}
	})
}

func byHost[T any](records []T, host func(T) string) map[string][]T {
	grouped := map[string][]T{}
	for _, record := range records {
		grouped[host(record)] = append(grouped[host(record)], record)
	}
	return grouped
}
