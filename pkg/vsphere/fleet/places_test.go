package fleet

import (
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/vmtest"
)

func TestHolders(t *testing.T) {
	inventory := vmtest.NewInventory()
	inventory.Add(vsphere.KindDatacenter, "/DC")
	inventory.Add(vsphere.KindFolder, "/DC/vm/prod", "/DC/vm/test")
	inventory.Add(vsphere.KindCluster, "/DC/host/C")
	inventory.Add(vsphere.KindHost, "/DC/host/C/esx")
	inventory.Add(vsphere.KindPool, "/DC/host/C/top")
	inventory.Add(vsphere.KindVApp, "/DC/host/C/top/app", "/DC/host/C/top/app/inner")
	inventory.At("/DC/host/C/top/app").Folder = inventory.At("/DC/vm/prod").Ref
	layout := &vsphere.Layout{Inventory: inventory.Inventory, Order: inventory.All(vsphere.KindHost, vsphere.KindPool, vsphere.KindVApp)}
	const apps = " /DC/host/C/top/app /DC/host/C/top/app/inner"
	for name, row := range map[string]struct{ container, want string }{
		"a datacenter needs no hosts": {"/DC", "/DC" + apps},
		"a folder with a vApp":        {"/DC/vm/prod", "/DC/vm/prod" + apps},
		"a folder without":            {"/DC/vm/test", "/DC/vm/test"},
		"a cluster":                   {"/DC/host/C", "/DC/host/C/esx /DC/host/C/top" + apps},
		"a folder of clusters":        {"/DC/host", "/DC/host /DC/host/C/esx /DC/host/C/top" + apps},
		"a host":                      {"/DC/host/C/esx", "/DC/host/C/esx"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, holder := range Holders(layout, []*vsphere.Entity{inventory.At(row.container)}) {
				got = append(got, holder.Value)
			}
			if strings.Join(got, " ") != row.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
