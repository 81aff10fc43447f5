package openstacklab

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"settle/tests/lab"
)

// StandIn answers logins itself, and hands api every other request. It is for the faults and the
// sizes that the real servers cannot give. It returns a module's connection options.
func StandIn(t lab.T, api http.HandlerFunc) lab.Args {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.HandleFunc("POST /v3/auth/tokens", func(w http.ResponseWriter, r *http.Request) {
		service := func(kind, path string) lab.Args {
			return lab.Args{"type": kind, "endpoints": []lab.Args{{"interface": "public", "region_id": Region, "url": "http://" + r.Host + path}}}
		}
		w.Header().Set("X-Subject-Token", "stand-in-token")
		w.WriteHeader(http.StatusCreated)
		_, _ = io.WriteString(w, lab.JSON(t, lab.Args{"token": lab.Args{
			"user":    lab.Args{"id": "1", "name": "admin", "domain": lab.Args{"id": "default", "name": "Default"}},
			"project": lab.Args{"id": "2", "name": "admin"},
			"catalog": []lab.Args{service("identity", "/v3"), service("compute", "/v2.1"), service("placement", "/placement"), service("network", "/network"), service("block-storage", "/volume/v3")},
		}}))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return lab.Args{"auth": lab.Args{"auth_url": server.URL, "username": "admin", "password": Password, "project_name": "admin"}}
}

// ManyHosts is a stand-in for a nova with that many compute services. It returns their hosts too.
func ManyHosts(t lab.T, count int) (connection lab.Args, hosts []string) {
	t.Helper()
	var services []lab.Args
	for i := range count {
		hosts = append(hosts, fmt.Sprintf("compute%05d.cloud.example.org", i))
		services = append(services, lab.Args{
			"id": fmt.Sprintf("00000000-0000-4000-8000-%012d", i), "host": hosts[i], "binary": "nova-compute", "zone": "nova",
			"status": "enabled", "state": "up", "updated_at": "2026-01-01T00:00:00.000000", "disabled_reason": nil, "forced_down": false,
		})
	}
	reply := lab.JSON(t, lab.Args{"services": services})
	return StandIn(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }), hosts
}
