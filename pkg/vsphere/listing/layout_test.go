package listing

import (
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/tests/lab/inventorytest"
)

func TestHolders(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC")
	inv.Add(vsphere.KindFolder, "/DC/vm/prod", "/DC/vm/test")
	inv.Add(vsphere.KindCluster, "/DC/host/C")
	inv.Add(vsphere.KindHost, "/DC/host/C/esx")
	inv.Add(vsphere.KindPool, "/DC/host/C/top")
	inv.Add(vsphere.KindVApp, "/DC/host/C/top/app", "/DC/host/C/top/app/inner")
	inv.At("/DC/host/C/top/app").Folder = inv.At("/DC/vm/prod").Ref
	inv.Order = inv.All(vsphere.KindHost, vsphere.KindPool, vsphere.KindVApp)
	layout := Layout{Inventory: inv.Inventory}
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
			for _, holder := range layout.Holders([]*inventory.Entity{inv.At(row.container)}) {
				got = append(got, holder.Value)
			}
			if strings.Join(got, " ") != row.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
