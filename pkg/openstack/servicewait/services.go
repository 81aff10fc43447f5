package servicewait

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/openstack"
)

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
}

func (s Service) inDownCell() bool { return s.Status == "UNKNOWN" }

func (s Service) sendsHeartbeats() bool { return s.State == "up" && s.UpdatedAt != "" && !s.ForcedDown }

// listTimeout outlasts the 60 s for which nova waits on a cell's database, before it answers for the other cells.
const listTimeout = 75 * time.Second

// lister asks nova for the services of one binary.
type lister struct {
	client *openstack.Client
	binary string
	// beforeStein is set once nova has refused microversion 2.69.
	beforeStein bool
}

func (l *lister) list(ctx context.Context) ([]Service, error) {
	request := openstack.Request{
		Service: openstack.Compute, Method: http.MethodGet, Path: "os-services?binary=" + url.QueryEscape(l.binary), Timeout: listTimeout,
	}
	if !l.beforeStein {
		// Below 2.69, the hosts of a down cell are silently left out.
		request.Microversion = "2.69"
	}
	reply, err := l.client.Do(ctx, request)
	if openstack.Status(err) == http.StatusNotAcceptable && !l.beforeStein {
		l.beforeStein = true
		return l.list(ctx)
	}
	if err != nil {
		return nil, err
	}
	return parseServices(reply, l.binary)
}

// parseServices does not use gophercloud's type, which fails the whole list on a down cell's record.
func parseServices(reply gjson.Result, binary string) ([]Service, error) {
	records := reply.Get("services")
	if !records.IsArray() {
		return nil, errors.New("the reply from the compute endpoint has no list of services; check its URL in the catalog")
	}
	var services []Service
	for record := range records.Values() {
		text := func(key string) string { return record.Get(key).String() }
		if text("binary") == binary {
			services = append(services, Service{
				ID: text("id"), Host: text("host"), Binary: binary, Zone: text("zone"), Status: text("status"), State: text("state"),
				UpdatedAt: text("updated_at"), ForcedDown: record.Get("forced_down").Bool(), DisabledReason: text("disabled_reason"),
			})
		}
	}
	return services, nil
}
