package openstacklab

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// ModelHost is how a host differs from one that is well.
type ModelHost struct {
	// Zone is nova by default, HypervisorType QEMU, and Node, its hypervisor's name, the host's.
	Zone, HypervisorType, Node string
	// DisabledReason disables it.
	DisabledReason string
	// InDownCell puts it in a cell whose database nova cannot read.
	InDownCell bool
	// Silent stops its heartbeat a minute ago, while nova still calls it up.
	Silent bool
}

type modelService struct {
	ModelHost
	number         int
	host           string
	status, reason string
	silentSince    time.Time
	stopped        bool
	deleted        bool
	agentDeleted   bool
}

// SetHost changes the host with that index in Hosts.
func (m *Model) SetHost(index int, host ModelHost) {
	m.mu.Lock()
	defer m.mu.Unlock()
	service := m.services[index]
	service.ModelHost = host
	if host.DisabledReason != "" {
		service.status, service.reason = "disabled", host.DisabledReason
	}
	if host.Silent {
		service.silentSince = time.Now().Add(-time.Minute)
	}
}

// SwitchOff makes the first host's service down, and its agent dead.
func (m *Model) SwitchOff() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.services[0].stopped = true
}

// eachHost gives a record for each host, but none for nil.
func (m *Model) eachHost(record func(*modelService) lab.Args) []lab.Args {
	records := []lab.Args{}
	for _, service := range m.services {
		if one := record(service); one != nil {
			records = append(records, one)
		}
	}
	return records
}

func (m *Model) eachService(record func(*modelService) lab.Args) []lab.Args {
	return m.eachHost(func(s *modelService) lab.Args {
		if s.deleted {
			return nil
		}
		return record(s)
	})
}

func (m *Model) service(host string) *modelService { return m.services[slices.Index(m.Hosts, host)] }

func (m *Model) hasDownCell() bool {
	return slices.ContainsFunc(m.services, func(s *modelService) bool { return s.InDownCell })
}

func (s *modelService) zone() string { return cmp.Or(s.Zone, "nova") }

func (s *modelService) node() string {
	if s.HypervisorType == "ironic" {
		return modelID(nodeIDs, s.number)
	}
	return cmp.Or(s.Node, s.host)
}

func (s *modelService) heartbeat() time.Time {
	switch {
	case s.stopped:
		return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	case s.Silent:
		return s.silentSince.UTC()
	}
	return time.Now().UTC()
}

func (s *modelService) record() lab.Args {
	if s.InDownCell {
		return lab.Args{"host": s.host, "binary": "nova-compute", "status": "UNKNOWN"}
	}
	state := "up"
	if s.stopped {
		state = "down"
	}
	return lab.Args{
		"id": modelID(serviceIDs, s.number), "host": s.host, "binary": "nova-compute", "zone": s.zone(), "forced_down": false,
		"status": s.status, "state": state, "updated_at": s.heartbeat().Format(novaTime), "disabled_reason": s.reason,
	}
}

func (m *Model) listServices(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"services": m.eachService((*modelService).record)}
}

func (m *Model) changeService(r *http.Request, body gjson.Result) (int, any) {
	if m.hasDownCell() {
		return unexpectedError()
	}
	at := slices.IndexFunc(m.services, func(s *modelService) bool { return !s.deleted && modelID(serviceIDs, s.number) == r.PathValue("id") })
	if at < 0 {
		return fault(http.StatusNotFound, "Service not found.")
	}
	service := m.services[at]
	if r.Method == http.MethodDelete {
		service.deleted = true
		return http.StatusNoContent, nil
	}
	service.status, service.reason = body.Get("status").Str, body.Get("disabled_reason").Str
	return http.StatusOK, lab.Args{"service": service.record()}
}

// setStatusByHost is the call from before microversion 2.53, which goes straight to the host's cell.
func (m *Model) setStatusByHost(r *http.Request, body gjson.Result) (int, any) {
	service := m.service(body.Get("host").Str)
	service.status, service.reason = "disabled", body.Get("disabled_reason").Str
	if strings.HasSuffix(r.URL.Path, "/enable") {
		service.status = "enabled"
	}
	return http.StatusOK, lab.Args{"service": service.record()}
}

func (m *Model) listAggregates(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"aggregates": []lab.Args{}}
}

func (m *Model) listHypervisors(r *http.Request, _ gjson.Result) (int, any) {
	if m.hasDownCell() {
		return unexpectedError()
	}
	cpu := lab.Args{"arch": "x86_64", "features": slices.Repeat([]string{"avx512vnni"}, 120)}
	return page(r, "hypervisors", "id", m.eachService(func(s *modelService) lab.Args {
		if !strings.Contains(s.node(), r.FormValue("hypervisor_hostname_pattern")) {
			return nil
		}
		return lab.Args{
			"id": modelID(nodeIDs, s.number), "hypervisor_hostname": s.node(), "hypervisor_type": cmp.Or(s.HypervisorType, "QEMU"),
			"status": s.status, "cpu_info": cpu, "service": lab.Args{"id": modelID(serviceIDs, s.number), "host": s.host},
		}
	}))
}

func (m *Model) listProviders(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"resource_providers": m.eachService(func(s *modelService) lab.Args {
		id := modelID(nodeIDs, s.number)
		links := slices.Repeat([]lab.Args{{"rel": "inventories", "href": "/resource_providers/" + id + "/inventories"}}, 3)
		return lab.Args{"uuid": id, "name": s.node(), "generation": 1, "links": links}
	})}
}

// LeakAllocation gives a consumer an allocation on the first host.
func (m *Model) LeakAllocation(consumer string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.leaks = append(m.leaks, consumer)
}

func (m *Model) listAllocations(r *http.Request, _ gjson.Result) (int, any) {
	host := m.Hosts[slices.IndexFunc(m.services, func(s *modelService) bool { return modelID(nodeIDs, s.number) == r.PathValue("id") })]
	allocations, share := lab.Args{}, lab.Args{"resources": lab.Args{"VCPU": 1, "MEMORY_MB": 64, "DISK_GB": 1}}
	for _, server := range m.servers {
		if server.Host == host && server.Status != "MIGRATING" {
			allocations[server.id] = share
		}
	}
	// During a move, the migration holds the place on the source.
	for _, migration := range m.migrations {
		if migration.From == host && migration.holdsPlace {
			allocations[migration.id] = share
		}
	}
	if host == m.Hosts[0] {
		for _, consumer := range m.leaks {
			allocations[consumer] = share
		}
	}
	return http.StatusOK, lab.Args{"allocations": allocations}
}
