package placement

import (
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/inventorytest"
)

// The paths in the fixture. The clusters are blue, where the VM web is, and green.
const (
	blue, green           = "/DC/host/blue", "/DC/host/green"
	blue1, blue2, green1  = blue + "/blue1", blue + "/blue2", green + "/green1"
	bluePool, greenPool   = blue + "/Resources", green + "/Resources"
	small, large, pmem    = "/DC/datastore/small", "/DC/datastore/large", "/DC/datastore/pmem"
	pod, inPod1, inPod2   = "/DC/datastore/pod", pod + "/member1", pod + "/member2"
	web, template, backup = "/DC/vm/web", "/DC/vm/golden/debian", "/DC/network/backup"
)

// fixture is a VM that is off, with all its surroundings read.
type fixture struct {
	inventorytest.Inventory
	target change.Target
}

func newFixture(edit func(*fixture)) *fixture {
	f := &fixture{Inventory: inventorytest.New()}
	f.Add(vsphere.KindDatacenter, "/DC", "/Other")
	f.Add(vsphere.KindCluster, blue, green)
	f.Add(vsphere.KindHost, blue1, blue2, green1)
	f.Add(vsphere.KindPool, bluePool, greenPool, bluePool+"/batch", greenPool+"/batch", greenPool+"/test")
	f.Add(vsphere.KindPod, pod)
	f.Add(vsphere.KindDatastore, small, large, pmem, inPod1, inPod2)
	f.Add(vsphere.KindNetwork, backup)
	f.Add(vsphere.KindVM, web, template, "/Other/vm/debian")
	inventory.TopPool.Set(f.At(blue), f.At(bluePool).Ref)
	inventory.TopPool.Set(f.At(green), f.At(greenPool).Ref)
	inventory.FileSystem.Set(f.At(pmem), "PMEM")
	for i, datastore := range []string{small, inPod1, inPod2, large, pmem} {
		inventory.FreeSpace.Set(f.At(datastore), int64(i))
		for _, reacher := range []string{blue, blue1, blue2, green1} {
			inventory.Datastores.Set(f.At(reacher), append(inventory.Datastores.Of(f.At(reacher)), f.At(datastore).Ref))
		}
	}
	machine := &vsphere.VM{
		Config:  &types.VirtualMachineConfigInfo{Files: types.VirtualMachineFileInfo{VmPathName: "[small] web/web.vmx"}},
		Runtime: types.VirtualMachineRuntimeInfo{Host: &f.At(blue1).Ref, PowerState: change.Off}, ResourcePool: &f.At(bluePool).Ref, Datastore: f.Refs(small),
	}
	machine.Self = f.At(web).Ref
	f.target = change.TargetOf(&change.Server{VCenter: true, Inventory: f.Inventory.Inventory, ComputeRead: true, HostsRead: true, Reach: f.At(blue)}, machine)
	f.target.Placement.Datastore, f.target.ReadOnlyDatastores = HomeDatastore(f.target), map[vsphere.Ref]bool{}
	if edit != nil {
		edit(f)
	}
	return f
}

func blank(f *fixture) {
	f.target.Origin, f.target.Placement = change.Blank, change.Placement{Datacenter: f.At("/DC")}
}

// outcome is what a change set should hold: a part of its problems, a part of its warnings, and whether it needs a read.
type outcome struct {
	problem, warning string
	reads            bool
}

func (o outcome) check(t *testing.T, set change.Set) {
	t.Helper()
	var problems []string
	for _, problem := range set.Problems {
		problems = append(problems, problem.Sentence())
	}
	holds := func(texts []string, part string) bool {
		return strings.Contains(strings.Join(texts, "\n"), part) && (len(texts) == 0) == (part == "")
	}
	if !holds(problems, o.problem) || !holds(set.Warnings, o.warning) || set.Needs.None() == o.reads {
		t.Errorf("problems %q, warnings %q, needs %+v; want %+v", problems, set.Warnings, set.Needs, o)
	}
}

func checkPath(t *testing.T, got *inventory.Entity, want string) {
	t.Helper()
	if inventorytest.PathOf(got) != want {
		t.Errorf("got %q, want %q", inventorytest.PathOf(got), want)
	}
}
