package vmwareguestnetwork

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/nic"
)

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
