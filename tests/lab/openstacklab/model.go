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

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// Model is a stand-in for the calls of host maintenance, where a test needs a new cloud for each of hundreds of trials,
// or a very large one. Its records have the fields and about the sizes of Cloud's. Every migration goes to the last host,
// and ends within its request unless its server's Outcomes say otherwise.
type Model struct {
	// Connection is a module's connection options.
	Connection lab.Args
	// Hosts are the compute hosts' names.
	Hosts []string

	mu         sync.Mutex
	services   []*modelService
	servers    []*modelServer
	migrations []*modelMigration
	groups     []*modelGroup
	leaks      []string
	// oldRelease refuses microversions from 2.96, which say where a server is pinned.
	oldRelease bool
}

// The kinds of record, which keep their ids apart.
const (
	serviceIDs = iota
	nodeIDs
	agentIDs
	serverIDs
	migrationIDs
	groupIDs
)

const novaTime = "2006-01-02T15:04:05.000000"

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
		"GET /v2.1/os-services":                                m.listServices,
		"PUT /v2.1/os-services/{id}":                           m.changeService,
		"DELETE /v2.1/os-services/{id}":                        m.changeService,
		"PUT /v2.1/os-services/enable":                         m.setStatusByHost,
		"PUT /v2.1/os-services/disable-log-reason":             m.setStatusByHost,
		"GET /v2.1/os-aggregates":                              m.listAggregates,
		"GET /v2.1/os-server-groups":                           m.listGroups,
		"GET /v2.1/servers/{id}/os-instance-actions":           m.listActions,
		"GET /v2.1/servers/{id}/os-instance-actions/{request}": m.showAction,
		"POST /v2.1/servers/{id}/migrations/{number}/action":   m.endMigration,
		"DELETE /v2.1/servers/{id}/migrations/{number}":        m.endMigration,
		"GET /v2.1/os-hypervisors/detail":                      m.listHypervisors,
		"GET /v2.1/os-migrations":                              m.listMigrations,
		"GET /v2.1/servers/detail":                             m.listServers,
		"GET /v2.1/servers/{id}":                               m.showServer,
		"POST /v2.1/servers/{id}/action":                       m.act,
		"GET /placement/resource_providers":                    m.listProviders,
		"GET /placement/resource_providers/{id}/allocations":   m.listAllocations,
		"GET /network/v2.0/agents":                             m.listAgents,
		"/network/v2.0/agents/{id}":                            m.agent,
		"GET /volume/v3/os-services":                           m.listVolumeServices,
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

// State describes all that a module can change.
func (m *Model) State() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lines []string
	for _, service := range m.services {
		lines = append(lines, fmt.Sprintf("%+v", *service))
	}
	for _, server := range m.servers {
		lines = append(lines, server.Name+" is "+server.Status+" on "+server.Host)
	}
	for _, migration := range m.migrations {
		if migration.Status != "error" {
			lines = append(lines, migration.Type+" of "+m.server(migration.Server).Name+" is "+migration.Status)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func fault(status int, message string) (int, any) {
	return status, lab.Args{"fault": lab.Args{"code": status, "message": message}}
}

func unexpectedError() (int, any) {
	return fault(http.StatusInternalServerError, "Unexpected API Error.")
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
