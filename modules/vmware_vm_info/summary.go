package vmwarevminfo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/settings"
)

// summary is one VM, with community.vmware's keys and formats.
type summary struct {
	Name          *string          `json:"guest_name" doc:"The name, as vSphere stores it."`
	GuestFullName *string          `json:"guest_fullname" doc:"The guest's system, as the VM is configured."`
	PowerState    *string          `json:"power_state" doc:"poweredOn, poweredOff or suspended."`
	IPAddress     string           `json:"ip_address" doc:"The guest's main address, or an empty text."`
	MACAddresses  []*string        `json:"mac_address" doc:"Those of its NICs."`
	UUID          *string          `json:"uuid" doc:"The BIOS UUID."`
	InstanceUUID  *string          `json:"instance_uuid" doc:"vCenter's UUID."`
	MOID          string           `json:"moid" doc:"The managed object id."`
	Network       dict             `json:"vm_network" doc:"Under each MAC address that the guest reports, the lists ipv4 and ipv6, of addresses with their prefix lengths."`
	Host          *string          `json:"esxi_hostname" doc:"Its host. It is given with show_cluster too."`
	Datacenter    *string          `json:"datacenter" doc:"Its datacenter."`
	Cluster       *string          `json:"cluster" doc:"Its cluster, or null on a host that is in none."`
	Pool          *string          `json:"resource_pool" doc:"Its pool or vApp, or null in the top pool of a cluster or host."`
	Folder        *string          `json:"folder" doc:"Its folder's path, or null in a vApp."`
	Attributes    dict             `json:"attributes" masked:"true" doc:"Custom attributes, by name. One whose name speaks of a secret is masked."`
	Tags          []tagging.Detail `json:"tags" doc:"Its tags."`
	Datastores    []datastore      `json:"datastore_url" doc:"The datastores that hold its files."`
	Allocated     dict             `json:"allocated" doc:"cpu, memory in MiB, and the disks' storage in bytes."`

	// The layout names these once the listing is done.
	parent     vsphere.Ref
	host, pool *vsphere.Ref
}

type addresses struct {
	IPv4 []string `json:"ipv4"`
	IPv6 []string `json:"ipv6"`
}

type datastore struct {
	Name string `json:"name" doc:"The datastore's name."`
	URL  string `json:"url" doc:"Its URL."`
}

// dict is a small map that is kept encoded, in a fraction of the memory.
type dict struct{ encoded []byte }

func dictOf[V any](members map[string]V) dict {
	encoded, _ := json.Marshal(members) // Texts and numbers always encode.
	return dict{encoded}
}

// MarshalJSON writes the map.
func (d dict) MarshalJSON() ([]byte, error) { return d.encoded, nil }

// summarize takes what it needs from a VM that has only the wanted properties, so that the page it came in can be freed.
func summarize(want *options, screen *settings.Screen, found *vsphere.VM) *summary {
	about, config := found.Summary.Config, optional.ValueOr(found.Config, types.VirtualMachineConfigInfo{})
	s := &summary{
		Name: optional.Given(cmp.Or(about.Name, found.Name)), GuestFullName: optional.Given(about.GuestFullName), MOID: found.Self.Value,
		UUID: optional.Given(about.Uuid), InstanceUUID: optional.Given(about.InstanceUuid),
		PowerState:   optional.Given(string(found.Summary.Runtime.PowerState)),
		IPAddress:    optional.ValueOr(found.Summary.Guest, types.VirtualMachineGuestSummary{}).IpAddress,
		Network:      dictOf(addressesOf(optional.ValueOr(found.Guest, types.GuestInfo{}).Net)),
		MACAddresses: []*string{}, Datastores: []datastore{},
		Tags:   tagging.Details(nil),
		parent: listing.ParentOf(found), host: found.Summary.Runtime.Host, pool: found.ResourcePool,
	}
	if want.ShowMAC {
		for _, card := range device.OfType[device.NIC](config.Hardware.Device) {
			s.MACAddresses = append(s.MACAddresses, optional.Given(card.GetVirtualEthernetCard().MacAddress))
		}
	}
	allocated := map[string]int64{}
	if want.ShowAllocated && found.Config != nil {
		allocated = map[string]int64{"cpu": int64(config.Hardware.NumCPU), "memory": int64(config.Hardware.MemoryMB), "storage": 0}
		for _, disk := range device.OfType[*types.VirtualDisk](config.Hardware.Device) {
			allocated["storage"] += disk.CapacityInBytes
		}
	}
	s.Allocated, s.Attributes = dictOf(allocated), dictOf(screen.Attributes(found))
	for _, pair := range config.DatastoreUrl {
		s.Datastores = append(s.Datastores, datastore{pair.Name, pair.Url})
	}
	return s
}

func addressesOf(cards []types.GuestNicInfo) map[string]addresses {
	byMAC := map[string]addresses{}
	for _, card := range cards {
		found := addresses{IPv4: []string{}, IPv6: []string{}}
		for _, address := range optional.ValueOr(card.IpConfig, types.NetIpConfigInfo{}).IpAddress {
			text := fmt.Sprintf("%s/%d", address.IpAddress, address.PrefixLength)
			if strings.Contains(text, ":") {
				found.IPv6 = append(found.IPv6, text)
			} else {
				found.IPv4 = append(found.IPv4, text)
			}
		}
		// That is how Python writes a missing key in JSON.
		byMAC[cmp.Or(card.MacAddress, "null")] = found
	}
	return byMAC
}

// place names the VM's surroundings, and lists the keys that stay null because the layout lacks something.
func (s *summary) place(want *options, layout listing.Layout) (unknown []string) {
	name := func(key string, entity *inventory.Entity) *string {
		if entity == nil {
			unknown = append(unknown, key)
			return nil
		}
		return &entity.Name
	}
	if want.ShowFolder && s.parent.Type != vsphere.KindVApp {
		if folder := layout.Placed(s.parent); name("folder", folder) != nil {
			s.Folder = new(layout.Path(folder))
		}
	}
	if want.ShowDatacenter {
		s.Datacenter = name("datacenter", layout.Enclosing(layout.Get(&s.parent), vsphere.KindDatacenter))
	}
	host, pool := layout.Get(s.host), layout.Get(s.pool)
	if s.host != nil && name("esxi_hostname", host) != nil {
		s.Host = new(cmp.Or(inventory.OwnName.Of(host), host.Name))
	}
	// A tenant who may not see the host still sees the cluster above the pool.
	compute := cmp.Or(layout.Parent(host), layout.Enclosing(pool, vsphere.KindCluster, vsphere.KindCompute))
	if want.ShowCluster && s.host != nil && !compute.Is(vsphere.KindCompute) {
		s.Cluster = name("cluster", compute)
	}
	if s.pool != nil && !layout.Parent(pool).Is(vsphere.KindCluster, vsphere.KindCompute) {
		s.Pool = name("resource_pool", pool)
	}
	return unknown
}

func (s *summary) label() string {
	return listing.Label(*cmp.Or(s.Name, new("")), s.MOID)
}
