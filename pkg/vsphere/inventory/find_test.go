package inventory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/tests/lab"
	"settle/tests/lab/inventorytest"
	"settle/tests/lab/vspherelab/sessiontest"
)

func TestPick(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/east", "/west", "/old/east")
	inv.Add(vsphere.KindCluster, "/east/host/prod", "/west/host/prod", "/west/host/test", "/old/east/host/prod")
	inv.Add(vsphere.KindPool, "/west/host/prod/Resources", "/west/host/prod/Resources/gold", "/west/host/test/Resources")
	inv.Add(vsphere.KindPortgroup, "/west/network/a%2fb")
	type sought = inventory.Sought
	const cluster, pool = vsphere.KindCluster, vsphere.KindPool
	for name, row := range map[string]struct {
		sought  sought
		want    string
		missing bool
	}{
		"a name":                                  {sought{Kind: cluster, Name: "test"}, "/west/host/test", false},
		"the end of a path":                       {sought{Kind: pool, Name: "test/Resources"}, "/west/host/test/Resources", false},
		"a whole path that ends another":          {sought{Kind: cluster, Name: "/east/host/prod"}, "/east/host/prod", false},
		"in a datacenter":                         {sought{Kind: cluster, Name: "prod", Datacenter: "west"}, "/west/host/prod", false},
		"in a datacenter whose path ends another": {sought{Kind: cluster, Name: "prod", Datacenter: "/east"}, "/east/host/prod", false},
		"a type that extends the kind":            {sought{Kind: vsphere.KindNetwork, Name: "a/b"}, "/west/network/a%2fb", false},
		"two of a name": {
			sought{Kind: pool, Name: "Resources"},
			"the resource pool Resources could be any of /west/host/prod/Resources, /west/host/test/Resources; give more of its path", false,
		},
		"a slip": {sought{Kind: cluster, Name: "tesst"}, "the cluster tesst was not found; the nearest is test; the choices here are prod, test", true},
		"in another cluster": {
			sought{Kind: pool, Name: "gold", Datacenter: "west", Within: inv.At("/west/host/test")},
			"the resource pool gold was not found in /west/host/test; the choices here are Resources", true,
		},
		"no such datacenter": {
			sought{Kind: cluster, Name: "prod", Datacenter: "north"}, "the datacenter north was not found; the choices here are east, west", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := inv.Pick(row.sought)
			got := inventorytest.PathOf(found)
			if err != nil {
				got = err.Error()
			}
			if got != row.want || ansible.IsMissing(err) != row.missing {
				t.Errorf("got %q, missing: %v", got, ansible.IsMissing(err))
			}
		})
	}
}

func TestWhatCouldNotBeReadIsNamedAndNotTakenAsMissing(t *testing.T) {
	s, _ := sessiontest.Connect(t)
	for fault, missing := range map[types.BaseMethodFault]bool{&types.NoPermission{}: true, &types.SystemError{}: false} {
		inv := inventory.New()
		inv.Load(s, types.ObjectContent{
			Obj:        vsphere.Ref{Type: vsphere.KindHost, Value: "host-1"},
			MissingSet: []types.MissingProperty{{Path: "name", Fault: types.LocalizedMethodFault{Fault: fault}}},
		})
		_, err := inv.Pick(inventory.Sought{Kind: vsphere.KindHost, Name: "esx1"})
		if ansible.IsMissing(err) != missing || !strings.Contains(fmt.Sprint(err), "cannot read name of host-1: "+vsphere.TypeName(fault)) {
			t.Errorf("got %v, missing: %v", err, ansible.IsMissing(err))
		}
	}
}

func TestEachKindIsFoundInOneRequest(t *testing.T) {
	s, proxy := sessiontest.Connect(t)
	folder, err := inventory.AtPath(t.Context(), s, "/DC0/vm")
	lab.Must(t, err)
	pool, err := inventory.AtPath(t.Context(), s, "/DC0/host/DC0_C0/Resources")
	lab.Must(t, err)
	spec := types.VirtualMachineConfigSpec{Name: "web", GuestId: "otherGuest", Files: &types.VirtualMachineFileInfo{VmPathName: "[LocalDS_0]"}}
	creation, err := object.NewFolder(s.Writes(), *folder).CreateVM(t.Context(), spec, object.NewResourcePool(s.Reads(), *pool), nil)
	lab.Must(t, err)
	lab.Must(t, object.NewTask(s.Reads(), creation.Reference()).Wait(t.Context()))
	for kind, want := range map[string]string{
		vsphere.KindDatacenter: "/DC0", vsphere.KindFolder: "/DC0/network", vsphere.KindVM: "/DC0/vm/web",
		vsphere.KindCluster: "/DC0/host/DC0_C0", vsphere.KindCompute: "/DC0/host/DC0_C0", vsphere.KindHost: "/DC0/host/DC0_C0/DC0_C0_H0",
		vsphere.KindPool: "/DC0/host/DC0_C0/Resources", vsphere.KindDatastore: "/DC0/datastore/LocalDS_0",
		vsphere.KindNetwork: "/DC0/network/VM Network", vsphere.KindPortgroup: "/DC0/network/DC0_DVPG0", vsphere.KindSwitch: "/DC0/network/DVS0",
	} {
		proxy.Reset(nil)
		inv := inventory.New()
		found, err := inventory.Find(t.Context(), s, inv, inventory.Sought{Kind: kind, Name: want})
		if got := inv.Path(found); err != nil || got != want || len(proxy.Requests()) != 1 {
			t.Errorf("%s: got %s, %v in %d requests", kind, got, err, len(proxy.Requests()))
		}
	}
}
