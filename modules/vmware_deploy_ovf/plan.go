package vmwaredeployovf

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/placement"
	"settle/pkg/vsphere/vm/power"
)

// importPlan says where a new VM goes, and how vSphere is to read its descriptor.
type importPlan struct {
	change.Set
	place  change.Placement
	params types.OvfCreateImportSpecParams
}

// planImport holds only if it has neither problems nor needs.
func planImport(want *options, image appliance.Descriptor, found vm.Found) (planned importPlan) {
	if id := want.DeploymentOption; id != "" && !slices.Contains(image.DeploymentOptions, id) {
		planned.Refuse("deployment_option", "%s is not in the image, which has %s", id, listed(image.DeploymentOptions))
	}
	folder, problem := vm.NewVMFolder(&found.Identity, found.Inventory)
	if folder == nil {
		planned.Refuse("folder", "%s", problem)
		return planned
	}
	target := unmadeVM(found.Server)
	target.Placement = change.Placement{Folder: folder, Datacenter: found.Inventory.Enclosing(folder, vsphere.KindDatacenter)}
	for _, choose := range []func(placement.Options, change.Target) (change.Placement, change.Set, bool){placement.ChoosePool, placement.ChooseHome} {
		place, set, chosen := choose(want.placement(), target)
		planned.Include(set)
		if !chosen {
			return planned
		}
		target.Placement = place
	}
	networks, set := mapNetworks(want, image.Networks, target)
	planned.Include(set)
	planned.place = target.Placement
	planned.params = types.OvfCreateImportSpecParams{
		EntityName: vsphere.Escape(want.Name), HostSystem: change.RefOf(planned.place.Host), NetworkMapping: networks, DiskProvisioning: want.DiskProvisioning,
	}
	planned.params.DeploymentOption = want.DeploymentOption
	for _, key := range slices.Sorted(maps.Keys(want.Properties)) {
		planned.params.PropertyMapping = append(planned.params.PropertyMapping, types.KeyValue{Key: key, Value: want.Properties[key]})
	}
	return planned
}

// unmadeVM stands for the VM before its import.
func unmadeVM(server *change.Server) change.Target {
	blank := &vsphere.VM{Config: &types.VirtualMachineConfigInfo{}}
	return change.Target{Server: server, Origin: change.Blank, VM: blank, Config: blank.Config, Power: change.Off}
}

func listed(names []string) string {
	return cmp.Or(phrase.List(names), "none")
}

// importRequest completes the spec that vSphere made of the descriptor.
func importRequest(want *options, place change.Placement, spec *types.VirtualMachineImportSpec) *types.ImportVApp {
	if config := spec.ConfigSpec.VAppConfig; config != nil && want.EnableHiddenProperties {
		for _, property := range config.GetVmConfigSpec().Property {
			if property.Info != nil {
				property.Info.UserConfigurable = new(true)
			}
		}
	}
	// An image that was exported from an appliance may list that one's environment, which would pass for the new VM's own.
	spec.ConfigSpec.ExtraConfig = slices.DeleteFunc(spec.ConfigSpec.ExtraConfig, func(setting types.BaseOptionValue) bool {
		return isEnvironment(setting) && (want.InjectOVFEnv || setting.GetOptionValue().Value == "")
	})
	mark(&spec.ConfigSpec)
	request := &types.ImportVApp{This: place.Pool.Ref, Spec: spec, Host: change.RefOf(place.Host)}
	// A vApp is its VMs' folder as well as their pool.
	if !place.Pool.Is(vsphere.KindVApp) {
		request.Folder = &place.Folder.Ref
	}
	return request
}

// newVM gives a planned VM's path, and its part of the diff.
func (p importPlan) newVM(want *options, inv *inventory.Inventory, storedName string) change.Write {
	rows := plan.Creation(map[string]any{
		"name": vsphere.Unescape(storedName), "folder": inv.Path(p.place.Folder), "resource_pool": inv.Path(p.place.Pool),
		"datastore": p.place.Datastore.Label(), "disk_provisioning": want.DiskProvisioning,
	})
	parent := p.place.Folder
	if p.place.Pool.Is(vsphere.KindVApp) {
		parent = p.place.Pool
	}
	return change.Write{Op: opImport, Target: inv.Path(parent) + "/" + storedName, Differences: append(rows, p.Differences...)}
}

// planStart plans what follows the import. A marked VM that was there already gets the same, so a rerun finishes the work.
func planStart(want *options, target change.Target, server types.AboutInfo) (set change.Set) {
	switch {
	case target.StaysTemplate && want.PowerOn.Value && (want.PowerOn.Given || want.WaitForIP):
		set.Refuse("", "%s is a template, so it cannot be powered on. Give power_on: false to leave it so", target.Path)
		return set
	case target.StaysTemplate && want.PowerOn.Value:
		set.Warn("%s is a template, so it is not powered on.", target.Path)
		return set
	case target.StaysTemplate:
		return set
	case target.Power == change.Suspended && want.PowerOn.Value:
		set.Refuse("power_on", "does not wake %s, which is suspended", target.Path)
		return set
	}
	if want.InjectOVFEnv && target.Power == change.Off && target.Config != nil && !hasEnvironment(target.Config) {
		document := environment(server, target.VM.Self.Value, want.Properties)
		// The diff has only the keys, since the values may be secrets.
		set.Differ("inject_ovf_env", nil, append([]string{}, slices.Sorted(maps.Keys(want.Properties))...))
		set.Add(change.Write{Op: change.OpReconfig, Request: &types.ReconfigVM_Task{This: target.VM.Self, Spec: types.VirtualMachineConfigSpec{
			ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: environmentKey, Value: document}},
		}}})
	}
	if want.PowerOn.Value && target.Power == change.Off {
		set.Include(power.On(target))
	}
	if want.WaitForIP && !want.PowerOn.Value {
		set.Warn("wait_for_ip_address has no effect without power_on.")
	}
	return set
}

// waits are those after the writes. own says that the VM has the mark, or that this run has imported it.
func waits(want *options, machine *vsphere.VM, own bool) []change.Goal {
	if !want.WaitForIP || !want.PowerOn.Value || !own && machine.Runtime.PowerState != change.On {
		return nil
	}
	return []change.Goal{{Op: ansible.OpWait, Until: change.HasAddress, Limit: clock.Seconds(want.WaitForIPTimeout)}}
}
