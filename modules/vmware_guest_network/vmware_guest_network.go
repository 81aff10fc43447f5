// Package vmwareguestnetwork is vmware_guest_network.
package vmwareguestnetwork

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/nic"
)

type result struct {
	Info []nic.Facts          `json:"network_info,omitzero" returned:"when the VM was found" doc:"The NICs after the task, in the order of their addresses. In check mode, as they would be."`
	Data map[string]nic.Facts `json:"network_data,omitzero" returned:"with gather_network_info" doc:"The same NICs in the order of their units, under '0', '1' and so on."`
}

// Module is vmware_guest_network.
var Module = vm.Define(docs, manage)

type options struct {
	vm.Identity
	Cluster string `option:"cluster" doc:"The VM's cluster. It tells VMs of one name apart. If the only such VM is elsewhere, that is a warning."`
	Host    string `option:"esxi_hostname" doc:"The VM's host, which is used as cluster is."`
	nic.Adapter
	Gather      bool  `option:"gather_network_info" aliases:"gather_network_facts" default:"false" doc:"Only return the NICs, and change nothing."`
	TaskTimeout int64 `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

func (o *options) Validate() error {
	if o.Gather {
		return o.Identity.Validate()
	}
	return errors.Join(o.Identity.Validate(), o.Check(), controlchars.Check(o))
}

// ValidateNulls refuses a null in the options that say which NIC is to be removed.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if o.Gather || !o.Removes() {
		return nil
	}
	return errors.Join(vm.RefuseNullPlace(&o.Identity, nulls), nulls.Refuse("remove another NIC that has the label", "mac_address"))
}

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	if want.Gather {
		return gather(s.Run, found, result)
	}
	runner := apply.For(s, found, want.TaskTimeout)
	runner.Scope = needs.Scope{Networks: true, VLANs: want.VLAN != nil}
	err := runner.Change(ctx, func(target change.Target) change.Set { return plan(want, runner.Untouched, target) })
	readErr := runner.ReadForResult(ctx, err)
	switch config := runner.VM.Config; {
	case readErr != nil || config == nil:
	case s.Run.CheckMode:
		result.Info = nic.FactsOf(found.Inventory, devicesAfter(config, runner.Done))
	default:
		result.Info = nic.FactsOf(found.Inventory, config.Hardware.Device)
	}
	return cmp.Or(err, readErr)
}

// IfMissing predicts the change in check mode, unless the task only gathers.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	if o.Gather {
		return err
	}
	return run.Predict(change.OpReconfig, vm.Label(&o.Identity), err)
}

// Require finds the VM, and reads the standard networks of its host.
func (o *options) Require(ctx context.Context, s *vsphere.Session) (vm.Found, error) {
	place := vm.Place{Cluster: o.Cluster, Host: o.Host}
	found, err := vm.RequireAt(ctx, s, o.Identity, place)
	if err != nil || found.VM.Runtime.Host == nil {
		return found, err
	}
	// A standalone host has no cluster, and need not know itself by the name that we reach it by.
	if found.VCenter && !place.Holds(found.Inventory, found.VM) {
		s.Run.Warn("The VM runs %s, which is not what cluster and esxi_hostname say. Its own host's networks are used.", vm.PlaceWords(found.Inventory, found.VM))
	}
	return found, readStandardNetworks(ctx, s, found.Inventory, *found.VM.Runtime.Host)
}

func gather(run *ansible.Run, found vm.Found, result *result) error {
	devices, err := found.Devices(run.Warn)
	if err != nil {
		return err
	}
	result.Info = nic.FactsOf(found.Inventory, devices)
	for i, card := range result.Info {
		result.Info[i].OlderMAC, result.Info[i].OlderName = card.MAC, card.NetworkName
	}
	result.Data = byPosition(result.Info)
	return nil
}

// plan also takes the VM as it was before the task changed it. That one has a Config whenever the target does.
func plan(want *options, first *vsphere.VM, target change.Target) change.Set {
	return nic.PlanAdapter(&want.Adapter, target, nic.Circumstances{Staged: vm.CustomizationStaged(target), First: first.Config.Hardware.Device})
}

// devicesAfter lists the devices that a VM would have after the writes.
func devicesAfter(config *types.VirtualMachineConfigInfo, writes []change.Write) device.List {
	var changes device.Changes
	for _, write := range writes {
		changes = append(changes, write.Request.(*types.ReconfigVM_Task).Spec.DeviceChange...)
	}
	return device.After(config, changes)
}

// byPosition keys the NICs by the order of their units.
func byPosition(cards []nic.Facts) map[string]nic.Facts {
	cards = slices.Clone(cards)
	slices.SortStableFunc(cards, func(a, b nic.Facts) int { return cmp.Compare(optional.ValueOr(a.Unit, 0), optional.ValueOr(b.Unit, 0)) })
	all := map[string]nic.Facts{}
	for i, card := range cards {
		all[strconv.Itoa(i)] = card
	}
	return all
}

// readStandardNetworks gives the standard networks of a host their VLAN and their switch, which only the host knows.
// For a user who may not read the host, it gives them neither.
func readStandardNetworks(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, host vsphere.Ref) error {
	var portgroups []types.HostPortGroup
	var networks []vsphere.Ref
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		if object.Obj.Type == vsphere.KindNetwork {
			inv.Load(s, object)
			networks = append(networks, object.Obj)
		}
		if listed, ok := vsphere.ValueIn[types.ArrayOfHostPortGroup](object, "config.network.portgroup"); ok {
			portgroups = listed.HostPortGroup
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{host}, inventory.Edge{Kind: vsphere.KindHost, Path: "network"}),
		PropSet:   []types.PropertySpec{vsphere.Properties(vsphere.KindHost, "config.network.portgroup"), vsphere.Properties(vsphere.KindEntity, "name")},
	})
	for _, network := range inv.Resolve(networks) {
		for _, portgroup := range portgroups {
			if spec := portgroup.Spec; vsphere.SameName(spec.Name, network.Name) {
				// A standard switch is no managed object, so its name stands in for a reference and a UUID.
				inventory.VLAN.Set(network, &spec.VlanId)
				inv.Attach(network, vsphere.Ref{Type: "HostVirtualSwitch", Value: spec.VswitchName}, spec.VswitchName, spec.VswitchName)
			}
		}
	}
	return err
}
