package openstacklab

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// ModelServer is a server of a Model. By default it is ACTIVE on the first host.
type ModelServer struct {
	Name, Status, Host string
	// Specs are its flavor's extra specs. nova refuses to migrate some devices.
	Specs map[string]string
	// Pinned keeps it in its host's zone.
	Pinned bool
	// Outcomes are what its next live migrations do. After the last, they succeed.
	Outcomes []Outcome
}

type modelServer struct {
	ModelServer
	id, fault string
	// statusBefore is the status to which a migration returns it.
	statusBefore string
	actions      []modelAction
}

// modelAction is an instance action. failure is the details of its event that failed.
type modelAction struct{ name, failure string }

type modelGroup struct {
	name, policy string
	members      []string
}

// AddServer returns the new server's id.
func (m *Model) AddServer(server ModelServer) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	number := len(m.servers)
	server.Name = cmp.Or(server.Name, fmt.Sprintf("server%04d", number))
	server.Status, server.Host = cmp.Or(server.Status, "ACTIVE"), cmp.Or(server.Host, m.Hosts[0])
	m.servers = append(m.servers, &modelServer{ModelServer: server, id: modelID(serverIDs, number), statusBefore: "ACTIVE"})
	return m.servers[number].id
}

// AddServers puts servers with a status such as ACTIVE or SHUTOFF on the first host.
func (m *Model) AddServers(count int, status string) {
	for range count {
		m.AddServer(ModelServer{Status: status})
	}
}

// AddStuckServer puts a running server on the first host, whose live migration never ends.
func (m *Model) AddStuckServer() { m.AddServer(ModelServer{Outcomes: []Outcome{NeverEnds}}) }

// AddGroup makes a server group with a policy such as affinity.
func (m *Model) AddGroup(name, policy string, members ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.groups = append(m.groups, &modelGroup{name, policy, members})
}

// ResetState is os-resetState to active, which leaves the server's migration as it is.
func (m *Model) ResetState(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.server(id).Status = "ACTIVE"
}

// UseOldRelease makes it a nova from before 2024.1, which does not say whether a server is pinned to a zone.
func (m *Model) UseOldRelease() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.oldRelease = true
}

// server is nil for an unknown id.
func (m *Model) server(id string) *modelServer {
	if at := slices.IndexFunc(m.servers, func(s *modelServer) bool { return s.id == id }); at >= 0 {
		return m.servers[at]
	}
	return nil
}

func (m *Model) serverRecord(s *modelServer) lab.Args {
	states := map[string]string{"MIGRATING": "active", "SHUTOFF": "stopped", "VERIFY_RESIZE": "resized", "RESCUE": "rescued", "SOFT_DELETED": "soft-delete"}
	record := lab.Args{
		"id": s.id, "name": s.Name, "tenant_id": "2", "status": s.Status, "flavor": lab.Args{"extra_specs": s.Specs},
		"OS-EXT-SRV-ATTR:host": s.Host, "OS-EXT-SRV-ATTR:hypervisor_hostname": m.service(s.Host).node(),
		"OS-EXT-STS:vm_state": cmp.Or(states[s.Status], strings.ToLower(s.Status)), "OS-EXT-STS:task_state": nil,
		// An admin's list has each server's user data.
		"OS-EXT-SRV-ATTR:user_data": strings.Repeat("I2Nsb3Vk", 1024),
	}
	switch s.Status {
	case "MIGRATING":
		record["OS-EXT-STS:task_state"] = "migrating"
	case "ERROR":
		record["fault"] = lab.Args{"message": s.fault}
	}
	return record
}

func (m *Model) listServers(r *http.Request, _ gjson.Result) (int, any) {
	records := []lab.Args{}
	for _, server := range m.servers {
		if server.Host == r.FormValue("host") && server.Status != "SOFT_DELETED" {
			records = append(records, m.serverRecord(server))
		}
	}
	return page(r, "servers", "id", records)
}

func (m *Model) showServer(r *http.Request, _ gjson.Result) (int, any) {
	server := m.server(r.PathValue("id"))
	if server == nil {
		return fault(http.StatusNotFound, "Instance could not be found.")
	}
	record := m.serverRecord(server)
	if r.Header.Get("OpenStack-API-Version") == "compute 2.96" {
		if m.oldRelease {
			return fault(http.StatusNotAcceptable, "Version 2.96 is not supported by the API.")
		}
		record["pinned_availability_zone"] = nil
		if server.Pinned {
			record["pinned_availability_zone"] = m.service(server.Host).zone()
		}
	}
	return http.StatusOK, lab.Args{"server": record}
}

// listGroups has no markers and no links, as in nova.
func (m *Model) listGroups(r *http.Request, _ gjson.Result) (int, any) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	records := []lab.Args{}
	for i, group := range m.groups {
		if i >= offset {
			records = append(records, lab.Args{
				"id": modelID(groupIDs, i), "name": group.name, "policy": group.policy, "rules": lab.Args{}, "members": group.members,
			})
		}
	}
	return http.StatusOK, lab.Args{"server_groups": records}
}

func (m *Model) listActions(r *http.Request, _ gjson.Result) (int, any) {
	records := []lab.Args{}
	for i, action := range slices.Backward(m.server(r.PathValue("id")).actions) {
		records = append(records, lab.Args{"action": action.name, "request_id": fmt.Sprint("req-", i)})
	}
	return http.StatusOK, lab.Args{"instanceActions": records}
}

func (m *Model) showAction(r *http.Request, _ gjson.Result) (int, any) {
	number, _ := strconv.Atoi(strings.TrimPrefix(r.PathValue("request"), "req-"))
	event := lab.Args{"result": "Success"}
	if failure := m.server(r.PathValue("id")).actions[number].failure; failure != "" {
		event = lab.Args{"result": "Error", "details": failure}
	}
	return http.StatusOK, lab.Args{"instanceAction": lab.Args{"events": []lab.Args{event}}}
}
