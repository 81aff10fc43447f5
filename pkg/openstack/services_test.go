package openstack

import (
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"settle/pkg/ansible"
	"settle/pkg/openstack/cloudconfig"
)

func TestServiceRoots(t *testing.T) {
	for _, test := range []struct {
		name                   string
		service                Service
		address, project, want string
	}{
		{"Keystone with no version", Identity, "http://h:5000", "p", "http://h:5000/v3/"},
		{"Keystone with v3", Identity, "http://h/identity/v3/", "p", "http://h/identity/v3/"},
		{"Keystone with v2.0", Identity, "http://h/v2.0", "p", "http://h/v3/"},
		{"nova with no version", Compute, "http://h/compute/", "p", "http://h/compute/v2.1/"},
		{"nova with a version", Compute, "http://h/v2.1", "p", "http://h/v2.1/"},
		{"nova with a project", Compute, "http://h/v2.1/%(tenant_id)s", "p", "http://h/v2.1/p/"},
		{"nova on a host named like a version", Compute, "http://v2", "p", "http://v2/v2.1/"},
		{"placement has no version in its path", Placement, "http://h:8780", "p", "http://h:8780/"},
		{"placement below a path", Placement, "http://h/placement/", "p", "http://h/placement/"},
		{"neutron with no version", Network, "http://h:9696/", "p", "http://h:9696/v2.0/"},
		{"neutron with a version", Network, "http://h/networking/v2.0", "p", "http://h/networking/v2.0/"},
		{"cinder with a version", BlockStorage, "http://h/v3", "p", "http://h/v3/"},
		{"cinder with a project", BlockStorage, "http://h/v3/%(project_id)s", "p", "http://h/v3/p/"},
		{"cinder with an older version", BlockStorage, "http://h/volume/v2/p", "p", "http://h/volume/v3/p/"},
		{"cinder with no version", BlockStorage, "http://h/volume", "p", "http://h/volume/v3/p/"},
		{"cinder with no version and no project", BlockStorage, "http://h", "", "http://h/v3/"},
		{"cinder on a host named like a version", BlockStorage, "http://v2", "p", "http://v2/v3/p/"},
		{"cinder under an older type", Service{"volumev3", "volumes"}, "http://h", "p", "http://h/v3/p/"},
		{"a service that is not in the table", Service{"image", "glance"}, "http://h:9292", "p", "http://h:9292/"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := test.service.root(test.address, test.project); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestWhichEndpointIsCalled(t *testing.T) {
	entry := func(serviceType, region, iface, url string) tokens.CatalogEntry {
		return tokens.CatalogEntry{Type: serviceType, Endpoints: []tokens.Endpoint{{RegionID: region, Interface: iface, URL: url}}}
	}
	catalog := []tokens.CatalogEntry{
		entry("volumev2", "Old", "public", "http://older/v2/p"),
		entry("volumev3", "Old", "public", "http://old/v3/p"),
		entry("volumev3", "New", "public", "http://legacy/v3/p"),
		entry("block-storage", "New", "public", "http://new/v3"),
		entry("block-storage", "New", "internal", "http://inside/v3"),
	}
	for _, test := range []struct {
		name     string
		service  Service
		settings cloudconfig.Settings
		want     string
	}{
		{"the official type comes first", BlockStorage, cloudconfig.Settings{"region_name": "New"}, "http://new/v3/"},
		{"a region that has only older types", BlockStorage, cloudconfig.Settings{"region_name": "Old"}, "http://old/v3/p/"},
		{"the service's own region", BlockStorage, cloudconfig.Settings{"region_name": "Old", "block_storage_region_name": "New"}, "http://new/v3/"},
		{"an interface under an older type", BlockStorage, cloudconfig.Settings{"interface": "public", "volumev3_interface": "internal"}, "http://inside/v3/"},
		{"an override", BlockStorage, cloudconfig.Settings{"block_storage_endpoint_override": "http://own/v3/%(project_id)s"}, "http://own/v3/p/"},
		{"an override of what the catalog lacks", Network, cloudconfig.Settings{"network_endpoint_override": "http://own"}, "http://own/v2.0/"},
		{"a missing region", BlockStorage, cloudconfig.Settings{"region_name": "Far"}, `for block-storage in the region "Far"; it has New (internal), New (public), Old (public)`},
		{"several regions", BlockStorage, cloudconfig.Settings{}, "cinder in the regions New, Old; give region_name to choose one"},
		{"one region has the interface", BlockStorage, cloudconfig.Settings{"interface": "internal"}, "http://inside/v3/"},
		{"a missing service", Placement, cloudconfig.Settings{}, "no public endpoint for placement; it has block-storage, volumev2, volumev3"},
	} {
		t.Run(test.name, func(t *testing.T) {
			client := &Client{settings: test.settings, Run: &ansible.Run{}, token: &Token{Project: tokens.Project{ID: "p"}, Catalog: catalog}}
			got, err := client.Endpoint(t.Context(), test.service)
			if err != nil {
				got = err.Error()
			}
			if !strings.HasSuffix(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestMicroversionHeader(t *testing.T) {
	for _, test := range []struct {
		name    string
		request Request
		want    string
	}{
		{"none", Request{Service: Compute}, ""},
		{"nova", Request{Service: Compute, Microversion: "2.69"}, "compute 2.69"},
		{"cinder is not called by its type", Request{Service: BlockStorage, Microversion: "3.7"}, "volume 3.7"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := test.request.headers()["OpenStack-API-Version"]; got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
