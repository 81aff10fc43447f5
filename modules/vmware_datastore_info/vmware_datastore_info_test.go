package vmwaredatastoreinfo

import (
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/tests/lab/inventorytest"
)

func TestChoose(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/east", "/west")
	inv.Add(vsphere.KindCluster, "/east/host/prod", "/west/host/prod", "/west/host/test")
	inv.Add(vsphere.KindDatastore, "/east/datastore/fast", "/west/datastore/fast", "/west/datastore/a%2fb")
	inventory.Datastores.Set(inv.At("/west/host/prod"), inv.Refs("/west/datastore/fast"))
	inv.Order = inv.All(vsphere.KindDatastore)
	for name, row := range map[string]struct {
		want   options
		chosen string
	}{
		"a name in two datacenters": {options{Name: "fast"}, "/east/datastore/fast, /west/datastore/fast"},
		"a name with a slash":       {options{Name: "a/b"}, "/west/datastore/a%2fb"},
		"a datacenter":              {options{Datacenter: "east"}, "/east/datastore/fast"},
		"a datacenter's cluster":    {options{Datacenter: "west", Cluster: "prod"}, "/west/datastore/fast"},
		"two clusters of one name":  {options{Cluster: "prod"}, "the cluster prod could be any of /east/host/prod, /west/host/prod; give datacenter, or its path"},
		"a cluster elsewhere":       {options{Datacenter: "east", Cluster: "test"}, "the datacenter east has no cluster named test; there is /west/host/test"},
	} {
		t.Run(name, func(t *testing.T) {
			chosen, err := choose(&row.want, inv.Inventory)
			got := inventory.Listed(chosen, inv.Path)
			if err != nil {
				got = err.Error()
			}
			if got != row.chosen {
				t.Errorf("got %s", got)
			}
		})
	}
}
