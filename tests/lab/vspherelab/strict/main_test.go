package strict_test

import (
	"context"
	"errors"
	"go/build"
	"reflect"
	"strings"
	"testing"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/task"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

type (
	configSpec = types.VirtualMachineConfigSpec
	cloneSpec  = types.VirtualMachineCloneSpec
	grant      = vspherelab.Grant
)

const (
	web      = "/DC0/vm/team/web"
	cluster  = "/DC0/host/DC0_C0"
	rootPool = cluster + "/Resources"
)

var ctx = context.Background()

// site is a simulator with one VM, and a plain govmomi client that the rules apply to.
type site struct {
	*vspherelab.Server
	t      *testing.T
	client *govmomi.Client
	web    vspherelab.Machine
}

func start(t *testing.T, options vspherelab.Options) *site {
	t.Parallel()
	server := vspherelab.Start(t, options)
	return &site{server, t, server.Login(t, vspherelab.User), server.AddVM(t, web)}
}

func vcenter(t *testing.T) *site {
	return start(t, vspherelab.Options{})
}

func (s *site) as(grants ...grant) *site {
	s.AddUser(s.t, "limited", grants...)
	return &site{s.Server, s.t, s.Login(s.t, "limited"), s.web}
}

func (s *site) ref(path string) *vspherelab.Ref {
	return new(s.Ref(s.t, path))
}

func (s *site) vm(path string) *object.VirtualMachine {
	return object.NewVirtualMachine(s.client.Client, *s.ref(path))
}

// finish gives the fault of a call, or of its task.
func finish(started *object.Task, err error) error {
	if err != nil {
		return err
	}
	return started.Wait(ctx)
}

func (s *site) reconfigure(spec configSpec) error {
	return finish(s.vm(web).Reconfigure(ctx, spec))
}

// clone makes a VM beside web.
func (s *site) clone(name string, spec cloneSpec) error {
	return finish(s.vm(web).Clone(ctx, s.Folder(s.t, "/DC0/vm/team"), name, spec))
}

func (s *site) cloned(name string, spec cloneSpec) vspherelab.Machine {
	s.t.Helper()
	s.expect("", s.clone(name, spec))
	return s.VM(s.t, "/DC0/vm/team/"+name)
}

func newVM(name string) configSpec {
	return configSpec{Name: name, GuestId: "otherGuest", Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"}}
}

func (s *site) create(spec configSpec, pool string, host *object.HostSystem) error {
	return finish(object.NewFolder(s.client.Client, *s.ref("/DC0/vm/team")).CreateVM(ctx, spec, object.NewResourcePool(s.client.Client, *s.ref(pool)), host))
}

func faultOf(err error) any {
	if failed, ok := errors.AsType[task.Error](err); ok {
		return reflect.ValueOf(failed.Fault()).Elem().Interface()
	}
	if err != nil && soap.IsSoapFault(err) {
		return soap.ToSoapFault(err).VimFault()
	}
	return err
}

// expect takes the type of a fault, or "" for success.
func (s *site) expect(fault string, err error) {
	s.t.Helper()
	got := ""
	if err != nil {
		got = reflect.Indirect(reflect.ValueOf(faultOf(err))).Type().Name()
	}
	if got != fault {
		s.t.Errorf("got the fault %q, want %q: %v", got, fault, err)
	}
}

func (s *site) devices() object.VirtualDeviceList {
	devices, err := s.web.Device(ctx)
	lab.Must(s.t, err)
	return devices
}

func (s *site) disk() *types.VirtualDisk {
	return s.devices().SelectByType(&types.VirtualDisk{})[0].(*types.VirtualDisk)
}

func (s *site) nic() *types.VirtualVmxnet3 {
	return s.devices().FindByKey(4000).(*types.VirtualVmxnet3)
}

func change(operation types.VirtualDeviceConfigSpecOperation, file types.VirtualDeviceConfigSpecFileOperation, devices ...types.BaseVirtualDevice) (spec configSpec) {
	for _, device := range devices {
		spec.DeviceChange = append(spec.DeviceChange, &types.VirtualDeviceConfigSpec{Operation: operation, FileOperation: file, Device: device})
	}
	return spec
}

func (s *site) newDisk(key, unit int32, file string) *types.VirtualDisk {
	backing := &types.VirtualDiskFlatVer2BackingInfo{DiskMode: "persistent"}
	backing.FileName = file
	return &types.VirtualDisk{CapacityInKB: 1024, VirtualDevice: types.VirtualDevice{Key: key, ControllerKey: s.disk().ControllerKey, UnitNumber: &unit, Backing: backing}}
}

func (s *site) grownDisk() configSpec {
	disk := s.disk()
	disk.CapacityInKB, disk.CapacityInBytes = 2*disk.CapacityInKB, 2*disk.CapacityInBytes
	return change("edit", "", disk)
}

func newNIC(key int32) *types.VirtualVmxnet3 {
	nic, backing := &types.VirtualVmxnet3{}, &types.VirtualEthernetCardNetworkBackingInfo{}
	nic.Key, nic.Backing, backing.DeviceName = key, backing, "VM Network"
	return nic
}

// Paths into what Machine.Read gives.
const (
	firstDisk = `config.hardware.device.#(_vimtype=="VirtualDisk")`
	firstNIC  = `config.hardware.device.#(key==4000)`
)

func TestItImportsNoneOfTheProduct(t *testing.T) {
	layer, err := build.ImportDir(".", 0)
	lab.Must(t, err)
	for _, imported := range layer.Imports {
		if strings.HasPrefix(imported, "settle/") {
			t.Errorf("it imports %s", imported)
		}
	}
}
