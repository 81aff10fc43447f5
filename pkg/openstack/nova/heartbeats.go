package nova

import "settle/pkg/openstack/heartbeat"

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
