package openstack

import (
	"net/url"
	"slices"
	"strings"

	"settle/pkg/openstack/cloudconfig"
)

// Service is an API in the catalog: its type there, and its name in messages.
type Service struct{ Type, Name string }

// The services that the client knows. Any other is called at the catalog's URL as it is.
var (
	Identity     = Service{"identity", "Keystone"}
	Compute      = Service{"compute", "nova"}
	Placement    = Service{"placement", "placement"}
	Network      = Service{"network", "neutron"}
	BlockStorage = Service{"block-storage", "cinder"}
)

// api says how to find and call one service.
type api struct {
	// types are the service's types in a catalog: the official one, then the older ones in order of preference.
	types []string
	// root turns a URL from the catalog into the root of the version that the client speaks. Both end in a slash.
	root func(address, projectID string) string
	// microversionName is the service's name in the header OpenStack-API-Version, if that is not its type.
	microversionName string
	// projectInURL says that many catalogs have a project id in its URL.
	projectInURL bool
	// insistent says that a write is sent again after a 503 too, once a read has shown that it had no effect.
	insistent bool
}

var apis = []api{
	{types: []string{"identity"}, root: func(address, _ string) string { return identityRoot(address) }, insistent: true},
	{types: []string{"compute"}, root: computeRoot, projectInURL: true},
	{types: []string{"placement"}, root: unversionedRoot},
	{types: []string{"network"}, root: networkRoot},
	{
		types: []string{"block-storage", "volumev3", "volumev2", "volume", "block-store"},
		root:  blockStorageRoot, microversionName: "volume", projectInURL: true,
	},
}

func (s Service) api() api {
	for _, known := range apis {
		if slices.Contains(known.types, s.Type) {
			return known
		}
	}
	return api{types: []string{s.Type}, root: unversionedRoot}
}

// Request is a request for a path below the service's root.
func (s Service) Request(path string) Request { return Request{Service: s, Path: path} }

// at names the service in a message.
func (s Service) at(root string) string { return s.Name + " at " + strings.TrimSuffix(root, "/") }

// root is the root of the service's API at an address, with a final slash. Finding it takes no request.
func (s Service) root(address, projectID string) string {
	address = strings.TrimRight(cloudconfig.WithProject(address, projectID), "/") + "/"
	return s.api().root(address, projectID)
}

func unversionedRoot(address, _ string) string { return address }

// identityRoot is the v3 API of a Keystone URL that has any version, or none.
func identityRoot(address string) string {
	address = strings.TrimRight(address, "/")
	return strings.TrimSuffix(strings.TrimSuffix(address, "/v3"), "/v2.0") + "/v3/"
}

func computeRoot(address, _ string) string {
	if parsed, err := url.Parse(address); err == nil && !strings.Contains(parsed.Path, "/v2") {
		return address + "v2.1/"
	}
	return address
}

func networkRoot(address, _ string) string {
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/v2.0") + "/v2.0/"
}

// blockStorageRoot is v3, which cinder serves beside any older version. Before 3.67 it needs the project in the path.
func blockStorageRoot(address, projectID string) string {
	// The first three parts are the scheme, an empty one and the host.
	parts := strings.Split(address, "/")
	for i := len(parts) - 1; i >= 3; i-- {
		if parts[i] == "v1" || parts[i] == "v2" || parts[i] == "v3" {
			parts[i] = "v3"
			return strings.Join(parts, "/")
		}
	}
	if projectID == "" {
		return address + "v3/"
	}
	return address + "v3/" + projectID + "/"
}
