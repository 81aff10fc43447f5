package servicewait

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"settle/pkg/phrase"
)

const mostNearMisses = 5

// assessment is what one list of services says. Each missing host is in one of the three lists of reasons.
type assessment struct {
	Result       `json:"-"`
	Unregistered []string `json:"unregistered"`
	DownCell     []string `json:"down_cell"`
	NotUp        []string `json:"not_up"`
	// anyCellDown matters to every unlisted host: nova lists only the mapped hosts of a down cell.
	anyCellDown bool
}

// assess sorts the hosts, in time linear in the hosts and the services.
func assess(hosts []string, needHeartbeat bool, services []Service) assessment {
	found := assessment{
		Result: Result{NearMisses: map[string][]string{}}, Unregistered: []string{}, DownCell: []string{}, NotUp: []string{},
		anyCellDown: slices.ContainsFunc(services, Service.inDownCell),
	}
	records := make(map[string][]Service, len(hosts))
	for _, host := range hosts {
		records[strings.TrimSpace(host)] = nil
	}
	others := nameIndex{}
	for _, service := range services {
		if own, wanted := records[service.Host]; wanted {
			records[service.Host] = append(own, service)
		} else {
			others.add(service.Host)
		}
	}
	for _, host := range hosts {
		name := strings.TrimSpace(host)
		own, pending := records[name]
		if !pending {
			continue
		}
		delete(records, name)
		found.add(host, own, needHeartbeat)
		if len(own) > 0 {
			continue
		}
		if near := others.near(name); len(near) > 0 {
			found.NearMisses[host] = near
		}
	}
	return found
}

func (a *assessment) add(host string, records []Service, needHeartbeat bool) {
	a.Services = append(a.Services, records...)
	switch {
	case len(records) == 0:
		a.Unregistered = append(a.Unregistered, host)
	case slices.ContainsFunc(records, Service.inDownCell):
		a.DownCell = append(a.DownCell, host)
	case needHeartbeat && !slices.ContainsFunc(records, Service.beating):
		a.NotUp = append(a.NotUp, host)
	default:
		a.Registered = append(a.Registered, host)
		return
	}
	a.Missing = append(a.Missing, host)
}

func (a assessment) cause() string {
	switch {
	case len(a.DownCell) > 0:
		return "cell_down"
	case len(a.Unregistered) > 0:
		return "hosts_missing"
	}
	return "services_down"
}

// describe says why each missing host is missing.
func (a assessment) describe(binary string) string {
	var unregistered, plain, reasons []string
	for _, host := range a.Unregistered {
		if near := a.NearMisses[host]; near != nil {
			unregistered = append(unregistered, fmt.Sprintf("%s (nova has %s; names must match exactly)", host, strings.Join(near, ", ")))
		} else {
			plain = append(plain, host)
		}
	}
	note := func(format string, hosts []string) {
		if len(hosts) > 0 {
			reasons = append(reasons, fmt.Sprintf(format, binary, phrase.List(hosts)))
		}
	}
	note("%s is not registered on %s", append(unregistered, plain...))
	if a.anyCellDown && len(a.Unregistered) > 0 {
		reasons = append(reasons, "a cell is down, and nova cannot list that cell's new hosts")
	}
	note("the state of %s is unknown on %s, whose cell is down", a.DownCell)
	note("%s is registered but down, or has sent no heartbeat, on %s", a.NotUp)
	return strings.Join(reasons, "; ")
}

// nameIndex finds the listed names that were probably meant. Each bucket is capped, to keep look-ups constant.
type nameIndex map[nameKey][]string

type nameKey struct {
	folded string
	short  bool
}

// nameKeys gives the closest kind of match first.
func nameKeys(name string) []nameKey {
	folded := strings.ToLower(name)
	if _, err := netip.ParseAddr(name); err == nil {
		return []nameKey{{folded, false}}
	}
	short, _, _ := strings.Cut(folded, ".")
	return []nameKey{{folded, false}, {short, true}}
}

func (n nameIndex) add(name string) {
	for _, key := range nameKeys(name) {
		if len(n[key]) < mostNearMisses {
			n[key] = append(n[key], name)
		}
	}
}

func (n nameIndex) near(name string) []string {
	var near []string
	for _, key := range nameKeys(name) {
		for _, candidate := range n[key] {
			if len(near) < mostNearMisses && !slices.Contains(near, candidate) {
				near = append(near, candidate)
			}
		}
	}
	return near
}
