package openstacklab

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// Model is a stand-in for the calls of host maintenance, where a test needs a new cloud for each of hundreds of trials,
// or a very large one. Its records have the fields and about the sizes of Cloud's. Every migration goes to the last host,
// and ends within its request.
type Model struct {
	// Connection is a module's connection options.
	Connection lab.Args
	// Hosts are the compute hosts' names.
	Hosts []string

	mu         sync.Mutex
	services   []*modelService
	servers    []*modelServer
	migrations []*modelMigration
}

type modelService struct {
	number         int
	host           string
	status, reason string
	stopped        bool
	deleted        bool
	agentDeleted   bool
}

type modelServer struct {
	id, name, host, status string
	// stuck makes its live migration run for ever.
	stuck bool
}

type modelMigration struct {
	id, kind, status, from, to string
	server                     *modelServer
}

// The kinds of record, which keep their ids apart.
const (
	serviceIDs = iota
	nodeIDs
	agentIDs
	serverIDs
	migrationIDs
)

func modelID(kind, number int) string { return fmt.Sprintf("%08d-0000-4000-8000-%012d", kind, number) }

// NewModel starts a cloud of hosts that are well. Each has a neutron agent and a volume service.
func NewModel(t lab.T, hosts int) *Model {
	t.Helper()
	m := &Model{}
	for i := range hosts {
		m.Hosts = append(m.Hosts, fmt.Sprintf("compute%04d.cloud.example.org", i))
		m.services = append(m.services, &modelService{number: i, host: m.Hosts[i], status: "enabled"})
	}
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*http.Request, gjson.Result) (int, any){
		"GET /v2.1/os-services":                              m.listServices,
		"PUT /v2.1/os-services/{id}":                         m.changeService,
		"DELETE /v2.1/os-services/{id}":                      m.changeService,
		"GET /v2.1/os-hypervisors/detail":                    m.listHypervisors,
		"GET /v2.1/os-migrations":                            m.listMigrations,
		"GET /v2.1/servers/detail":                           m.listServers,
		"GET /v2.1/servers/{id}":                             m.showServer,
		"POST /v2.1/servers/{id}/action":                     m.act,
		"GET /placement/resource_providers":                  m.listProviders,
		"GET /placement/resource_providers/{id}/allocations": m.listAllocations,
		"GET /network/v2.0/agents":                           m.listAgents,
		"/network/v2.0/agents/{id}":                          m.agent,
		"GET /volume/v3/os-services":                         m.listVolumeServices,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			m.mu.Lock()
			status, reply := handle(r, gjson.ParseBytes(body))
			m.mu.Unlock()
			w.WriteHeader(status)
			if reply != nil {
				_ = json.NewEncoder(w).Encode(reply)
			}
		})
	}
	m.Connection = StandIn(t, mux.ServeHTTP)
	return m
}

// Through is Connection by way of an https front of the proxy.
func (m *Model) Through(t lab.T, proxy *lab.Proxy) lab.Args {
	t.Helper()
	auth := m.Connection["auth"].(lab.Args)
	front := interpose(t, proxy, auth["auth_url"].(string))
	// The catalog repeats the Host header, which names the front.
	proxy.Rename(strings.Replace(front, "https:", "http:", 1), front)
	return lab.Args{"auth": auth.With(lab.Args{"auth_url": front}), "ca_cert": proxy.CA.CertFile}
}

// AddServers puts servers with a status such as ACTIVE or SHUTOFF on the first host.
func (m *Model) AddServers(count int, status string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for range count {
		number := len(m.servers)
		m.servers = append(m.servers, &modelServer{id: modelID(serverIDs, number), name: fmt.Sprintf("server%04d", number), host: m.Hosts[0], status: status})
	}
}

// AddStuckServer puts a running server on the first host, whose live migration never ends.
func (m *Model) AddStuckServer() {
	m.AddServers(1, "ACTIVE")
	m.mu.Lock()
	defer m.mu.Unlock()
	m.servers[len(m.servers)-1].stuck = true
}

// SwitchOff makes the first host's service down, and its agent dead.
func (m *Model) SwitchOff() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.services[0].stopped = true
}

// State describes all that a module can change.
func (m *Model) State() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lines []string
	for _, service := range m.services {
		lines = append(lines, fmt.Sprintf("%+v", *service))
	}
	for _, server := range m.servers {
		lines = append(lines, server.name+" is "+server.status+" on "+server.host)
	}
	for _, migration := range m.migrations {
		if migration.status != "error" {
			lines = append(lines, migration.kind+" of "+migration.server.name+" is "+migration.status)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func fault(status int, message string) (int, any) {
	return status, lab.Args{"fault": lab.Args{"code": status, "message": message}}
}

// page cuts a list as nova does: after the marker, at the limit, and with a link if the page is full.
func page(r *http.Request, key, markerField string, records []lab.Args) (int, any) {
	if marker := r.FormValue("marker"); marker != "" {
		records = records[slices.IndexFunc(records, func(record lab.Args) bool { return record[markerField] == marker })+1:]
	}
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil {
		limit = 1000
	}
	if len(records) < limit {
		return http.StatusOK, lab.Args{key: records}
	}
	return http.StatusOK, lab.Args{key: records[:limit], key + "_links": []lab.Args{{"rel": "next", "href": "http://127.0.0.1:1"}}}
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

func (s *modelService) record() lab.Args {
	state, heartbeat := "up", time.Now().UTC().Format("2006-01-02T15:04:05.000000")
	if s.stopped {
		state, heartbeat = "down", "2020-01-01T00:00:00.000000"
	}
	return lab.Args{
		"id": modelID(serviceIDs, s.number), "host": s.host, "binary": "nova-compute", "zone": "nova",
		"status": s.status, "state": state, "updated_at": heartbeat, "disabled_reason": s.reason, "forced_down": false,
	}
}

func (m *Model) listServices(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"services": m.eachService((*modelService).record)}
}

func (m *Model) changeService(r *http.Request, body gjson.Result) (int, any) {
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

func (m *Model) listHypervisors(r *http.Request, _ gjson.Result) (int, any) {
	cpu := lab.Args{"arch": "x86_64", "features": slices.Repeat([]string{"avx512vnni"}, 120)}
	return page(r, "hypervisors", "id", m.eachService(func(s *modelService) lab.Args {
		if !strings.Contains(s.host, r.FormValue("hypervisor_hostname_pattern")) {
			return nil
		}
		return lab.Args{
			"id": modelID(nodeIDs, s.number), "hypervisor_hostname": s.host, "hypervisor_type": "QEMU", "status": s.status, "cpu_info": cpu,
			"service": lab.Args{"id": modelID(serviceIDs, s.number), "host": s.host},
		}
	}))
}

func (m *Model) listProviders(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"resource_providers": m.eachService(func(s *modelService) lab.Args {
		id := modelID(nodeIDs, s.number)
		links := slices.Repeat([]lab.Args{{"rel": "inventories", "href": "/resource_providers/" + id + "/inventories"}}, 3)
		return lab.Args{"uuid": id, "name": s.host, "generation": 1, "links": links}
	})}
}

func (m *Model) listAllocations(r *http.Request, _ gjson.Result) (int, any) {
	host := m.Hosts[slices.IndexFunc(m.services, func(s *modelService) bool { return modelID(nodeIDs, s.number) == r.PathValue("id") })]
	allocations, share := lab.Args{}, lab.Args{"resources": lab.Args{"VCPU": 1, "MEMORY_MB": 64, "DISK_GB": 1}}
	for _, server := range m.servers {
		if server.host == host && server.status != "MIGRATING" {
			allocations[server.id] = share
		}
	}
	// During a move, the migration holds the place on the source.
	for _, migration := range m.migrations {
		if migration.from == host && (migration.status == "running" || migration.status == "finished") {
			allocations[migration.id] = share
		}
	}
	return http.StatusOK, lab.Args{"allocations": allocations}
}

func (m *Model) listAgents(r *http.Request, _ gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"agents": m.eachHost(func(s *modelService) lab.Args {
		if host := r.FormValue("host"); s.agentDeleted || host != "" && host != s.host {
			return nil
		}
		return lab.Args{
			"id": modelID(agentIDs, s.number), "host": s.host, "binary": "neutron-openvswitch-agent", "agent_type": "Open vSwitch agent",
			"alive": !s.stopped, "admin_state_up": true,
		}
	})}
}

func (m *Model) agent(r *http.Request, _ gjson.Result) (int, any) {
	at := slices.IndexFunc(m.services, func(s *modelService) bool { return !s.agentDeleted && modelID(agentIDs, s.number) == r.PathValue("id") })
	switch {
	case at < 0:
		return fault(http.StatusNotFound, "Agent could not be found.")
	case r.Method == http.MethodDelete:
		m.services[at].agentDeleted = true
		return http.StatusNoContent, nil
	}
	return http.StatusOK, lab.Args{"agent": lab.Args{"id": r.PathValue("id")}}
}

func (m *Model) listVolumeServices(*http.Request, gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"services": m.eachHost(func(s *modelService) lab.Args {
		return lab.Args{"host": s.host + "@lvm", "binary": "cinder-volume", "zone": "nova", "status": "enabled", "state": "up"}
	})}
}

func (s *modelServer) record() lab.Args {
	states := map[string]string{"ACTIVE": "active", "MIGRATING": "active", "SHUTOFF": "stopped", "VERIFY_RESIZE": "resized"}
	record := lab.Args{
		"id": s.id, "name": s.name, "tenant_id": "2", "status": s.status,
		"OS-EXT-SRV-ATTR:host": s.host, "OS-EXT-STS:vm_state": states[s.status], "OS-EXT-STS:task_state": nil,
		// An admin's list has each server's user data.
		"OS-EXT-SRV-ATTR:user_data": strings.Repeat("I2Nsb3Vk", 1024),
	}
	if s.status == "MIGRATING" {
		record["OS-EXT-STS:task_state"] = "migrating"
	}
	return record
}

func (m *Model) listServers(r *http.Request, _ gjson.Result) (int, any) {
	records := []lab.Args{}
	for _, server := range m.servers {
		if server.host == r.FormValue("host") {
			records = append(records, server.record())
		}
	}
	return page(r, "servers", "id", records)
}

func (m *Model) server(r *http.Request) *modelServer {
	return m.servers[slices.IndexFunc(m.servers, func(s *modelServer) bool { return s.id == r.PathValue("id") })]
}

func (m *Model) showServer(r *http.Request, _ gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"server": m.server(r).record()}
}

func (m *Model) listMigrations(r *http.Request, _ gjson.Result) (int, any) {
	records := []lab.Args{}
	for i, migration := range slices.Backward(m.migrations) {
		if host := r.FormValue("host"); migration.from == host || migration.to == host {
			records = append(records, lab.Args{
				"uuid": migration.id, "instance_uuid": migration.server.id, "migration_type": migration.kind, "status": migration.status,
				"source_compute": migration.from, "dest_compute": migration.to, "created_at": time.Unix(int64(i), 0).UTC().Format("2006-01-02T15:04:05.000000"),
			})
		}
	}
	return page(r, "migrations", "uuid", records)
}

func (m *Model) act(r *http.Request, body gjson.Result) (int, any) {
	server := m.server(r)
	switch {
	case body.Get("os-migrateLive").Exists() && server.status == "ACTIVE" && server.stuck:
		m.record(server, "live-migration", "running")
		server.status = "MIGRATING"
	case body.Get("os-migrateLive").Exists() && server.status == "ACTIVE":
		if migration := m.record(server, "live-migration", "completed"); migration.status != "error" {
			server.host = migration.to
		}
	case body.Get("migrate").Exists() && server.status == "SHUTOFF":
		if migration := m.record(server, "migration", "finished"); migration.status != "error" {
			server.host, server.status = migration.to, "VERIFY_RESIZE"
		}
	case body.Get("confirmResize").Exists() && server.status == "VERIFY_RESIZE":
		at := slices.IndexFunc(m.migrations, func(one *modelMigration) bool { return one.server == server && one.status == "finished" })
		m.migrations[at].status, server.status = "confirmed", "SHUTOFF"
		return http.StatusNoContent, nil
	default:
		return fault(http.StatusConflict, "Cannot do that to an instance while it is "+server.status)
	}
	return http.StatusAccepted, nil
}

// record adds a migration, which fails if the server is on the last host already.
func (m *Model) record(server *modelServer, kind, status string) *modelMigration {
	migration := &modelMigration{id: modelID(migrationIDs, len(m.migrations)), kind: kind, status: status, from: server.host, to: m.Hosts[len(m.Hosts)-1], server: server}
	if migration.from == migration.to {
		migration.status, migration.to = "error", ""
	}
	m.migrations = append(m.migrations, migration)
	return migration
}
