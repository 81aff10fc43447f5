package strict_test

import (
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const childDisk = "createNewChildDiskBacking"

// linked is a linked clone from web's snapshot "base".
func (s *site) linked() cloneSpec {
	snapshot, err := s.web.FindSnapshot(ctx, "base")
	lab.Must(s.t, err)
	return cloneSpec{Snapshot: snapshot, Location: types.VirtualMachineRelocateSpec{DiskMoveType: childDisk}}
}

func (s *site) host(path string) *object.HostSystem {
	return object.NewHostSystem(s.client.Client, *s.ref(path))
}

func TestLocatorsWithoutAMoveTypeCopyAll(t *testing.T) {
	s := vcenter(t)
	s.web.Snapshot("base")
	const parent = firstDisk + ".backing.parent.fileName"
	spec, source := s.linked(), s.web.Read().Get(firstDisk+".backing.fileName").String()
	s.cloned("plain", spec).Read().Expect(t, lab.Args{parent: source})
	spec.Location.Disk = []types.VirtualMachineRelocateSpecDiskLocator{{DiskId: s.disk().Key, Datastore: *s.ref("/DC0/datastore/LocalDS_1")}}
	s.cloned("copy", spec).Read().Expect(t, lab.Args{parent: nil, firstDisk + ".backing.fileName": "[LocalDS_1] copy/copy.vmdk"})
	spec.Location.Disk[0].DiskMoveType = childDisk
	s.cloned("child", spec).Read().Expect(t, lab.Args{parent: source})
}

func TestDeployingNeedsAPool(t *testing.T) {
	s := vcenter(t)
	s.web.Template()
	s.expect("InvalidArgument", s.clone("new", cloneSpec{}))
	s.expect("", s.clone("image", cloneSpec{Template: true}))
	s.expect("", s.clone("new", cloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: s.ref(rootPool)}}))
}

func TestHostsBelongToThePool(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Cluster = 2 }})
	const other = "/DC0/host/DC0_C1"
	s.expect("InvalidArgument", s.create(newVM("new"), rootPool, s.host(other+"/DC0_C1_H0")))
	s.cloned("new", cloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: s.ref(other + "/Resources")}}).Read().
		Expect(t, lab.Args{"runtime.host": "vim." + s.ref(other+"/DC0_C1_H0").String()})
}

func TestWithoutDRSAHostIsNeeded(t *testing.T) {
	s := vcenter(t)
	s.TurnDRSOff(t, cluster)
	s.expect("InvalidArgument", s.create(newVM("new"), rootPool, nil))
	s.expect("", s.create(newVM("new"), rootPool, s.host(cluster+"/DC0_C0_H1")))
	s.expect("", s.clone("copy", cloneSpec{Location: types.VirtualMachineRelocateSpec{Pool: s.ref(rootPool)}}))
	s.web.Template()
	s.expect("InvalidArgument", s.vm(web).MarkAsVirtualMachine(ctx, *object.NewResourcePool(s.client.Client, *s.ref(rootPool)), nil))
}

func TestHostsMustBeUsable(t *testing.T) {
	s := vcenter(t)
	s.web.Template()
	own, pool := s.host(cluster+"/DC0_C0_H0"), *object.NewResourcePool(s.client.Client, *s.ref(rootPool))
	s.Set(own.Reference(), "runtime.inMaintenanceMode", true)
	s.expect("InvalidHostState", s.vm(web).MarkAsVirtualMachine(ctx, pool, own))
	s.expect("", s.vm(web).MarkAsVirtualMachine(ctx, pool, nil))
	s.expect("", finish(s.vm(web).PowerOn(ctx)))
}

func TestVAppsMakeTheirOwnVMs(t *testing.T) {
	s := vcenter(t)
	const app = rootPool + "/app"
	s.AddVApp(t, app, "/DC0/vm/team")
	s.expect("NotSupported", s.create(newVM("new"), app, nil))
	s.expect("", finish(object.NewVirtualApp(s.client.Client, *s.ref(app)).CreateChildVM(ctx, newVM("new"), nil)))
	s.expectRead(app+"/new", map[string]string{"parent": "unset", "parentVApp": "set"})
}

func TestClonesHaveTheirOwnDisksAndAddresses(t *testing.T) {
	s := vcenter(t)
	first := s.cloned("first", cloneSpec{Config: new(s.grownDisk())})
	first.Read().Expect(t, lab.Args{firstDisk + ".[backing.fileName,capacityInKB]": []any{"[LocalDS_0] first/first.vmdk", 2 << 20}})
	if mac := first.Read().Get(firstNIC + ".macAddress").String(); mac == "" || mac == s.nic().MacAddress {
		t.Errorf("the clone's MAC address is %q", mac)
	}
	s.expect("", finish(s.vm("/DC0/vm/team/first").Destroy(ctx)))
	s.expect("", s.reconfigure(s.grownDisk()))
	s.expect("", s.clone("second", cloneSpec{Config: new(s.grownDisk())}))
}

func TestClonesInheritSettingsAndMayTakeTheWholeSpec(t *testing.T) {
	for annotation, whole := range map[string]bool{"the source's": false, "its own": true} {
		t.Run(annotation, func(t *testing.T) {
			s := start(t, vspherelab.Options{WholeSpecs: whole})
			s.web.Configure(configSpec{Annotation: "the source's", Firmware: "efi"})
			s.cloned("new", cloneSpec{Config: &configSpec{Annotation: "its own", NumCPUs: 2}}).Read().
				Expect(t, lab.Args{"config.annotation": annotation, "config.firmware": "efi", "config.hardware.numCPU": 2})
		})
	}
}
