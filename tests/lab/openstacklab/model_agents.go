package openstacklab

import (
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

func (m *Model) listAgents(r *http.Request, _ gjson.Result) (int, any) {
	return http.StatusOK, lab.Args{"agents": m.eachHost(func(s *modelService) lab.Args {
		if host := r.FormValue("host"); s.agentDeleted || host != "" && host != s.host {
			return nil
		}
		return lab.Args{
			"id": modelID(agentIDs, s.number), "host": s.host, "binary": "neutron-openvswitch-agent", "agent_type": "Open vSwitch agent",
			"alive": !s.stopped, "admin_state_up": true, "heartbeat_timestamp": s.heartbeat().Format("2006-01-02 15:04:05.000000"),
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
		return lab.Args{
			"host": s.host + "@lvm", "binary": "cinder-volume", "zone": "nova", "status": "enabled", "state": "up",
			"updated_at": time.Now().UTC().Format(novaTime),
		}
	})}
}
