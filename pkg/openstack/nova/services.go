// Package nova reads nova's services, hypervisors, servers and migrations, and enables or disables a service.
package nova

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/heartbeat"
	"settle/pkg/plan"
)

// Request is a call at microversion 2.84 (Ussuri), the first that says why an action failed.
// From 2.88 a list of hypervisors would ask each of them for its uptime.
func Request(method, path string, body any) openstack.Request {
	return openstack.Request{Service: openstack.Compute, Microversion: "2.84", Method: method, Path: path, Body: body}
}

// Get is the request that reads a path.
func Get(path string) openstack.Request { return Request(http.MethodGet, path, nil) }

// ListOf is a list for which nova asks each cell. Its time-out outlasts the 60 s for which nova waits on a cell's
// database, before it answers for the other cells.
func ListOf(path, key string, paging openstack.Paging, query url.Values) openstack.List {
	list := openstack.List{Request: Get(path), Query: query, Key: key, Paging: paging}
	list.Timeout = 75 * time.Second
	return list
}

// Service is one of nova's service records. One from a down cell has only its host, binary and status.
type Service struct {
	ID             string `json:"id" doc:"The record's id. Empty in a down cell."`
	Host           string `json:"host" doc:"The host's name."`
	Binary         string `json:"binary" doc:"The service's name."`
	Zone           string `json:"zone" doc:"Its availability zone."`
	Status         string `json:"status" doc:"One of enabled and disabled, or UNKNOWN in a down cell."`
	State          string `json:"state" doc:"One of up and down. Empty in a down cell."`
	UpdatedAt      string `json:"updated_at" doc:"When the record last changed, in UTC. Empty before the first heartbeat."`
	ForcedDown     bool   `json:"forced_down" doc:"Whether an operator has marked it down."`
	DisabledReason string `json:"disabled_reason" masked:"true" doc:"Why it is disabled."`
	// BesideDownCell says that the list showed a cell that is down. nova then fails calls that search the cells in turn.
	BesideDownCell bool `json:"-"`
}

// InDownCell reports that nova could not read the record.
func (s Service) InDownCell() bool { return s.Status == "UNKNOWN" }

// AnyInDownCell reports that nova could not read one of the records.
func AnyInDownCell(services []Service) bool { return slices.ContainsFunc(services, Service.InDownCell) }

// Disabled reports that the scheduler puts no servers on the host.
func (s Service) Disabled() bool { return s.Status == "disabled" }

// DisabledByNova reports that the libvirt driver has disabled the host. It enables the host again as soon as libvirt
// answers, unless the reason has been replaced by then. So such a disable is nobody's claim, and holds no host.
func (s Service) DisabledByNova() bool {
	return s.Disabled() && strings.HasPrefix(s.DisabledReason, automaticPrefix)
}

// HoldsHost reports a disable that nova will not undo by itself.
func (s Service) HoldsHost() bool { return s.Disabled() && !s.DisabledByNova() }

// WhyDisabled words the reason that stands, to follow the word "disabled".
func (s Service) WhyDisabled() string {
	if s.DisabledReason == "" {
		return "with no reason"
	}
	return fmt.Sprintf("with the reason %q", s.DisabledReason)
}

// SendsHeartbeats is stricter than nova's state, which is up for a new record too.
func (s Service) SendsHeartbeats() bool { return s.State == "up" && s.UpdatedAt != "" && !s.ForcedDown }

// Services lists the services of one binary. Below microversion 2.69, the hosts of a down cell are silently left out.
// It does not use gophercloud's type, which fails the whole list on a down cell's record.
func Services(ctx context.Context, cloud *openstack.Client, binary, microversion string) ([]Service, error) {
	list := ListOf("os-services", "services", openstack.OnePage, url.Values{"binary": {binary}})
	list.Microversion = microversion
	services, err := openstack.All(ctx, cloud, list, func(record gjson.Result) Service {
		text := func(key string) string { return record.Get(key).String() }
		return Service{
			ID: text("id"), Host: text("host"), Binary: text("binary"), Zone: text("zone"), Status: text("status"), State: text("state"),
			UpdatedAt: text("updated_at"), ForcedDown: record.Get("forced_down").Bool(), DisabledReason: text("disabled_reason"),
		}
	})
	return slices.DeleteFunc(services, func(s Service) bool { return s.Binary != binary }), err
}

// ComputeServices lists the nova-compute services.
func ComputeServices(ctx context.Context, cloud *openstack.Client) ([]Service, error) {
	return Services(ctx, cloud, "nova-compute", "2.69")
}

// HasHost reports whether a host has a service.
func HasHost(services []Service, host string) bool {
	return slices.ContainsFunc(services, func(s Service) bool { return s.Host == host })
}

// Find returns a host's one service, or says why there is none to work with. A host with no service is ansible.Missing.
func Find(services []Service, host string) (Service, error) {
	own := lists.Keep(services, func(s Service) bool { return s.Host == host })
	switch {
	case len(own) == 0:
		return Service{}, ansible.Missing(unknownHost(services, host))
	case AnyInDownCell(own):
		return Service{}, ansible.Diagnose(fmt.Errorf("the cell of %s is down: nova cannot read its database", host), "cell_down", nil)
	case len(own) > 1:
		return Service{}, fmt.Errorf("%s has a nova-compute service in several cells, with the ids %s and %s; delete the one that is out of date",
			host, own[0].ID, own[1].ID)
	}
	own[0].BesideDownCell = AnyInDownCell(services)
	return own[0], nil
}

// StatusOp names the write that gives a service a status.
func StatusOp(status string) string {
	if status == "disabled" {
		return "disable"
	}
	return "enable"
}

// HowToMap is advice for a host that has no mapping. A removed host that returns keeps a mark that plain discovery skips.
const HowToMap = "to map it, run nova-manage cell_v2 discover_hosts --by-service"

// SetStatus is the write that gives a service the status and the reason of want.
func SetStatus(cloud *openstack.Client, want Service) plan.Write {
	done := func(ctx context.Context) (bool, error) {
		services, err := ComputeServices(ctx, cloud)
		if err != nil {
			return false, err
		}
		now, err := Find(services, want.Host)
		return now.Status == want.Status && now.DisabledReason == want.DisabledReason, err
	}
	write := cloud.Write(StatusOp(want.Status), want.Host, &openstack.Change{Request: statusRequest(want), Done: done})
	write.Recover = func(_ context.Context, err error) error {
		if strings.Contains(err.Error(), "is not mapped to any cell") {
			return fmt.Errorf("%w; %s", err, HowToMap)
		}
		return err
	}
	return write
}

// StatusDifferences are the rows of a service's status and reason, also where one of them stays.
func StatusDifferences(before, after Service) (rows plan.Differences) {
	rows.Add("status", before.Status, after.Status)
	rows.Add("disabled_reason", before.DisabledReason, after.DisabledReason)
	return rows
}

// statusRequest names the service by its id, for which nova searches the cells in turn, and fails at one that is down.
// Then it uses the older call, which goes by the host's mapping straight to its cell.
func statusRequest(want Service) openstack.Request {
	body, action := map[string]string{}, "enable"
	if want.Disabled() {
		body["disabled_reason"], action = want.DisabledReason, "disable-log-reason"
	}
	if !want.BesideDownCell {
		body["status"] = want.Status
		return Request(http.MethodPut, "os-services/"+url.PathEscape(want.ID), body)
	}
	body["host"], body["binary"] = want.Host, want.Binary
	request := Request(http.MethodPut, "os-services/"+action, body)
	request.Microversion = "2.52"
	return request
}

// Heartbeats finds the services whose heartbeat arrives during a wait.
type Heartbeats heartbeat.Log

// Note takes in the latest list.
func (h Heartbeats) Note(services []Service) {
	for _, service := range services {
		settings := Service{Status: service.Status, DisabledReason: service.DisabledReason, ForcedDown: service.ForcedDown}
		heartbeat.Log(h).Note(service.key(), service.UpdatedAt, settings)
	}
}

// Heard reports that the service is up, and has sent a heartbeat since it was first noted.
func (h Heartbeats) Heard(service Service) bool {
	return service.SendsHeartbeats() && heartbeat.Log(h).Heard(service.key())
}

func (s Service) key() heartbeat.Key { return heartbeat.Key{Host: s.Host, ID: s.ID} }
