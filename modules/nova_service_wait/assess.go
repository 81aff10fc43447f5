package novaservicewait

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/openstack/nova"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// assessment is what one list of services says. Each missing host is in one of the three lists of reasons.
type assessment struct {
	result       `json:"-"`
	Unregistered []string `json:"unregistered"`
	DownCell     []string `json:"down_cell"`
	NotUp        []string `json:"not_up"`
	// anyCellDown matters to every unlisted host: nova lists only the mapped hosts of a down cell.
	anyCellDown bool
	// NotUp is made of down, and of silent: the hosts that nova still calls up.
	down, silent []string
}

// assess sorts the hosts into registered and missing. With no isUp, any record counts.
// Its time grows only linearly with the hosts and the services.
func assess(hosts []string, isUp func(nova.Service) bool, services []nova.Service) assessment {
	found := assessment{
		result: result{NearMisses: map[string][]string{}}, Unregistered: []string{}, DownCell: []string{}, NotUp: []string{},
		anyCellDown: nova.AnyInDownCell(services),
	}
	records := make(map[string][]nova.Service, len(hosts))
	for _, host := range hosts {
		records[strings.TrimSpace(host)] = nil
	}
	others := nova.NameIndex{}
	for _, service := range services {
		if own, wanted := records[service.Host]; wanted {
			records[service.Host] = append(own, service)
		} else {
			others.Add(service.Host)
		}
	}
	for _, host := range nova.DistinctHosts(hosts) {
		name := strings.TrimSpace(host)
		found.add(host, records[name], isUp)
		if len(records[name]) > 0 {
			continue
		}
		if near := others.Near(name); len(near) > 0 {
			found.NearMisses[host] = near
		}
	}
	return found
}

func (a *assessment) add(host string, records []nova.Service, isUp func(nova.Service) bool) {
	a.Services = append(a.Services, records...)
	switch {
	case len(records) == 0:
		a.Unregistered = append(a.Unregistered, host)
	case nova.AnyInDownCell(records):
		a.DownCell = append(a.DownCell, host)
	case isUp != nil && !slices.ContainsFunc(records, isUp):
		a.NotUp = append(a.NotUp, host)
		if slices.ContainsFunc(records, nova.Service.SendsHeartbeats) {
			a.silent = append(a.silent, host)
		} else {
			a.down = append(a.down, host)
		}
	default:
		a.Registered = append(a.Registered, host)
		return
	}
	a.Missing = append(a.Missing, host)
}

// verdict is never Failed, since any missing host may still come.
func (a assessment) verdict(binary string) wait.Verdict {
	cause := "services_down"
	switch {
	case len(a.Missing) == 0:
		return wait.Done
	case len(a.DownCell) > 0:
		cause = "cell_down"
	case len(a.Unregistered) > 0:
		cause = "hosts_missing"
	}
	return wait.NotYet(cause, "%s", a.describe(binary))
}

// describe says why each missing host is missing.
func (a assessment) describe(binary string) string {
	// Hosts with a near miss come first, so that abridging the list keeps them.
	var withNearMiss, others, reasons []string
	for _, host := range a.Unregistered {
		if near := a.NearMisses[host]; near != nil {
			withNearMiss = append(withNearMiss, host+nova.Aside("nova", near))
		} else {
			others = append(others, host)
		}
	}
	note := func(format string, hosts []string) {
		if len(hosts) > 0 {
			reasons = append(reasons, fmt.Sprintf(format, binary, phrase.List(hosts)))
		}
	}
	note("%s is not registered on %s", append(withNearMiss, others...))
	if a.anyCellDown && len(a.Unregistered) > 0 {
		reasons = append(reasons, "a cell is down, and nova cannot list that cell's new hosts")
	}
	note("the state of %s is unknown on %s, whose cell is down", a.DownCell)
	note("%s is registered but down, or has sent no heartbeat, on %s", a.down)
	note("%s has sent no heartbeat during the wait on %s", a.silent)
	return strings.Join(reasons, "; ")
}
