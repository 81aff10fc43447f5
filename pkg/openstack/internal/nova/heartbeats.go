package nova

// Heartbeats finds the services whose heartbeat arrives during a wait. A stopped process stays up in nova for a minute,
// so only an updated_at that advances proves that it runs. No clock but the server's is compared.
type Heartbeats map[recordKey]pulse

// recordKey has the host too, since before microversion 2.53 an id repeats across cells.
type recordKey struct{ host, id string }

type pulse struct {
	latest Service
	heard  bool
}

// Note takes in the latest list.
func (h Heartbeats) Note(services []Service) {
	for _, service := range services {
		key := recordKey{service.Host, service.ID}
		before, known := h[key]
		// An operator's change also sets updated_at. The format sorts as time does.
		edited := service.Status != before.latest.Status || service.DisabledReason != before.latest.DisabledReason || service.ForcedDown != before.latest.ForcedDown
		beat := known && !edited && service.UpdatedAt > before.latest.UpdatedAt
		h[key] = pulse{latest: service, heard: before.heard || beat}
	}
}

// Heard reports that the service is up, and has sent a heartbeat since it was first noted.
func (h Heartbeats) Heard(service Service) bool {
	return service.SendsHeartbeats() && h[recordKey{service.Host, service.ID}].heard
}
