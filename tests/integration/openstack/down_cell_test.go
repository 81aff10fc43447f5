package openstack_test

import (
	"fmt"
	"net/http"
	"path"
	"testing"
	"time"

	"settle/modules/openstack_host_wait"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

// This is not parallel, since a down cell fails every list of hypervisors.
func TestMaintenanceBesideACellThatIsDown(t *testing.T) {
	const dotted, alias, unmapped = "beside.rack1", "beside-alias", "beside-unmapped"
	neutron(t)
	z := newZone(t, "beside", dotted, alias)
	z.BreakCell(t, openstacklab.OtherCell)

	gate(t, lab.Args{"hosts": dotted, "wait_timeout": 30}).Unchanged(t)
	z.WithUnmappedHost(t, unmapped, func() {
		hosts := []string{z.source, z.target, unmapped, alias, openstacklab.OtherHost}
		result := gate(t, lab.Args{"hosts": hosts, "wait_timeout": 8})
		result.Failed(t, "wait", "another cell is down").Expect(t, lab.Args{
			"diagnosis.cause": "cell_down", "ready": hosts[:2], "not_ready.#.checks": [][]string{{"mapped"}, {"cell"}, {"cell"}},
		})
		z.service("disabled", lab.Args{"host": unmapped}).Failed(t, "disable", "discover_hosts --by-service").Expect(t, lab.Args{"changed": false})
	})

	z.service("disabled").Changed(t)
	equal(t, "the service", z.Service(t, z.source).Get("[status,disabled_reason]").Raw, `["disabled","`+defaultReason+`"]`)
	z.service("enabled").Changed(t)
	equal(t, "the service", z.Service(t, z.source).Get("[status,disabled_reason]").Raw, `["enabled",null]`)

	// nova's only call that deletes a service meets the down cell first.
	z.SwitchOff(t, z.source)
	z.service("absent").Failed(t, "delete_service", "another cell is down").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "cell_down"})
	contains(t, z.service("absent", lab.Args{"host": "never-mapped"}).Unchanged(t).Get("warnings").Raw, "A cell is down")
}

// nova lists only the mapped hosts of a down cell, so one with none shows only in the failed list of hypervisors.
func TestTheGateBesideADownCellThatHasNoHosts(t *testing.T) {
	t.Parallel()
	connection := openstacklab.StandIn(t, func(w http.ResponseWriter, r *http.Request) {
		if path.Dir(r.URL.Path) == "/v2.1/os-hypervisors" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprintf(w, `{"services": [{"host": "h", "binary": "nova-compute", "state": "up", "updated_at": %q}],
			"resource_providers": [{"uuid": "1", "name": "h.example.org"}]}`, time.Now().UTC().Format("2006-01-02T15:04:05.000000"))
	})
	lab.Execute(t, openstackhostwait.Module, connection.With(lab.Args{"hosts": "h", "poll_interval": 0.01, "wait_timeout": 20})).
		Unchanged(t).Expect(t, lab.Args{"ready": []string{"h"}})
}
