package vspherelab

import (
	"context"
	"os"
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

// GuestPassword is that of root in every guest.
const GuestPassword = strict.GuestPassword

// HasFile reports whether a file, such as "[LocalDS_0] web/web.vmdk", is on a datastore of DC0.
func (s *Server) HasFile(t lab.T, datastorePath string) bool {
	var file object.DatastorePath
	file.FromString(datastorePath)
	_, err := os.Stat(s.LocalPath(s.Ref(t, "/DC0"), file))
	return err == nil
}

// AddStandardNetwork puts a portgroup with that VLAN on vSwitch0 of the VM's host.
func (m Machine) AddStandardNetwork(name string, vlan int32) Machine {
	ctx, registry := context.Background(), m.server.model.Map()
	host, err := m.HostSystem(ctx)
	lab.Must(m.t, err)
	system, err := host.ConfigManager().NetworkSystem(ctx)
	lab.Must(m.t, err)
	spec := types.HostPortGroupSpec{Name: name, VlanId: vlan, VswitchName: "vSwitch0"}
	lab.Must(m.t, system.AddPortGroup(ctx, spec))
	// The simulator makes the network, and tells neither the host nor the datacenter.
	simulated, network := registry.Get(host.Reference()).(*simulator.HostSystem), m.server.Ref(m.t, "/DC0/network/"+name)
	datacenter := registry.Get(m.server.Ref(m.t, "/DC0")).(*simulator.Datacenter)
	registry.AddReference(&simulator.Context{}, simulated, &simulated.Network, network)
	registry.AddReference(&simulator.Context{}, datacenter, &datacenter.Network, network)
	registry.Get(network).(*mo.Network).Host = []Ref{host.Reference()}
	info := *simulated.Config.Network
	info.Portgroup = append(slices.Clone(info.Portgroup), types.HostPortGroup{Spec: spec})
	simulated.Config.Network = &info
	return m
}

// WithHostForPeer keeps only the networks of the host's configuration. The peer reads all of it to list NICs, and its pyVmomi cannot parse the rest.
func (m Machine) WithHostForPeer() Machine {
	host, err := m.HostSystem(context.Background())
	lab.Must(m.t, err)
	simulated := m.server.model.Map().Get(host.Reference()).(*simulator.HostSystem)
	simulated.Config = &types.HostConfigInfo{Host: host.Reference(), Product: simulated.Config.Product, Network: simulated.Config.Network}
	// The peer reaches a VLAN id through the network's hosts, which the simulator leaves empty.
	m.server.model.Map().Get(m.server.Ref(m.t, "/DC0/network/VM Network")).(*mo.Network).Host = []Ref{host.Reference()}
	return m
}
