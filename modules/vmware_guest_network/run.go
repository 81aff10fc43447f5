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

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	found, err := observe(ctx, run, client, want)
	if ansible.IsMissing(err) && !want.Gather {
		return run.Predict(change.OpReconfig, vm.Label(&want.Identity), err)
	}
	if err != nil {
		return err
	}
	if want.Gather {
		return gather(run, found, result)
	}
	runner := apply.For(run, client, found, want.TaskTimeout)
	err = runner.ChangeReading(ctx, needs.Reader{Networks: true, VLANs: want.VLAN != nil},
		func(target change.Target) change.Set { return plan(want, runner.Untouched, target) })
	readErr := runner.ReadForResult(ctx, err)
	switch config := runner.VM.Config; {
	case readErr != nil || config == nil:
	case run.CheckMode:
		result.Info = nic.FactsOf(found.Inventory, devicesAfter(config, runner.Done))
	default:
		result.Info = nic.FactsOf(found.Inventory, config.Hardware.Device)
	}
	return cmp.Or(err, readErr)
}

// observe finds the VM, and reads the standard networks of its host.
func observe(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options) (vm.Found, error) {
	place := vm.Place{Cluster: want.Cluster, Host: want.Host}
	found, err := vm.RequireAt(ctx, client, want.Identity, place, run.Warn)
	if err != nil || found.VM.Runtime.Host == nil {
		return found, err
	}
	// A standalone host has no cluster, and need not know itself by the name that we reach it by.
	if found.VCenter && !place.Holds(found.Inventory, found.VM) {
		run.Warn("The VM runs %s, which is not what cluster and esxi_hostname say. Its own host's networks are used.", vm.PlaceWords(found.Inventory, found.VM))
	}
	return found, client.ReadStandardNetworks(ctx, found.Inventory, *found.VM.Runtime.Host)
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
