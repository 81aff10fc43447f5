package nova

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
)

// Server is what a drain needs of a server. One that was deleted has only its ID.
type Server struct {
	ID, Name, ProjectID, Host string
	// Node is its hypervisor's name.
	Node string
	// Status is the API's word, such as SHUTOFF. VMState, such as stopped, stays the same during a task.
	Status, VMState string
	// Task is what nova is doing to it, or "".
	Task string
	// Fault is why it is in ERROR.
	Fault   string
	Device  Device
	Deleted bool
}

const hostField = "OS-EXT-SRV-ATTR:host"

func parseServer(record gjson.Result) Server {
	text := func(path string) string { return openstack.Text(record, path) }
	return Server{
		ID: text("id"), Name: text("name"), ProjectID: text("tenant_id"), Host: text(hostField),
		Node: text("OS-EXT-SRV-ATTR:hypervisor_hostname"), Device: deviceOf(record.Get("flavor.extra_specs")),
		Status: text("status"), VMState: text("OS-EXT-STS:vm_state"), Task: text("OS-EXT-STS:task_state"), Fault: text("fault.message"),
	}
}

// Label names a server in a message.
func (s Server) Label() string {
	if s.Name == "" {
		return s.ID
	}
	return s.Name + " (" + s.ID + ")"
}

// ServerPath is a server's path, to which a subresource can be added.
func ServerPath(id string) string { return "servers/" + url.PathEscape(id) }

// ServersOn lists the servers of every project on a host, by name. An unknown host has none.
func ServersOn(ctx context.Context, cloud *openstack.Client, host string) ([]Server, error) {
	list := ListOf("servers/detail", "servers", openstack.ByMarker, url.Values{"all_tenants": {"1"}, "host": {host}})
	var servers []Server
	hostsShown := true
	err := cloud.List(ctx, list, func(record gjson.Result) bool {
		hostsShown = record.Get(hostField).Exists()
		// nova silently ignores the filter if its policy does not allow it.
		if record.Get(hostField).Str == host {
			servers = append(servers, parseServer(record))
		}
		return hostsShown
	})
	if !hostsShown {
		return nil, ansible.Diagnose(errors.New("nova does not show this user the hosts of servers; "+
			"that needs the policy os_compute_api:os-extended-server-attributes"), "forbidden", nil)
	}
	slices.SortFunc(servers, func(a, b Server) int { return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID)) })
	return servers, err
}

// GetServer reads one server, wherever it is.
func GetServer(ctx context.Context, cloud *openstack.Client, id string) (Server, error) {
	reply, err := cloud.Read(ctx, Get(ServerPath(id)))
	if openstack.NotFound(err) {
		return Server{ID: id, Deleted: true}, nil
	}
	return parseServer(reply.Get("server")), err
}

// Device is what a server's flavor asks for that may keep nova from migrating it. Most servers have none.
type Device struct {
	Name  string
	Limit Limit
}

// Limit is how far a device keeps a server from moving.
type Limit int

// MayNotGoLive depends on nova's configuration, which its API does not show.
const (
	NoLimit Limit = iota
	MayNotGoLive
	NeverLive
	NeverMigrates
)

func deviceOf(specs gjson.Result) Device {
	// These are the words that nova takes for true.
	encrypted := slices.Contains([]string{"1", "t", "true", "on", "y", "yes"}, strings.ToLower(specs.Get("hw:mem_encryption").String()))
	switch {
	case specs.Get("accel:device_profile").Exists():
		return Device{"an accelerator", NeverMigrates}
	case specs.Get("hw:tpm_version").Exists() && specs.Get("hw:tpm_secret_security").Str != "host":
		return Device{"a virtual TPM", NeverLive}
	case encrypted:
		return Device{"encrypted memory", NeverLive}
	case specs.Get("hw:pmem").Exists():
		return Device{"persistent memory", NeverLive}
	case specs.Get("pci_passthrough:alias").Exists():
		return Device{"a PCI device", MayNotGoLive}
	case specs.Get("resources:VGPU").Int() > 0:
		return Device{"a virtual GPU", MayNotGoLive}
	}
	return Device{}
}
