package conformance

import (
	"fmt"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	vcenter := lab.Shared(func(t lab.T) *vspherelab.Server { return vspherelab.Start(t, vspherelab.Options{}) })
	join(
		imageCase("vmware_resource_pool", "create", vcenter, preparePool(false, "present")),
		imageCase("vmware_resource_pool", "update", vcenter, preparePool(true, "present")),
		imageCase("vmware_resource_pool", "remove", vcenter, preparePool(true, "absent")),
	)
}

func preparePool(exists bool, state string) func(*testing.T, *vspherelab.Server, string) (lab.Args, func() string) {
	return func(t *testing.T, server *vspherelab.Server, id string) (lab.Args, func() string) {
		path := "/DC0/host/DC0_C0/Resources/" + id
		if exists {
			server.AddPool(t, path)
		}
		return lab.Args{"cluster": "DC0_C0", "resource_pool": id, "cpu_shares": "high", "mem_limit": 512, "state": state}, func() string {
			found := server.Find(t, path)
			if found == nil {
				return "no pool"
			}
			var pool mo.ResourcePool
			lab.Must(t, server.Client.RetrieveOne(t.Context(), found.Reference(), []string{"config"}, &pool))
			return fmt.Sprint(pool.Config.CpuAllocation.Shares.Level, " shares, and a limit of ", *pool.Config.MemoryAllocation.Limit)
		}
	}
}
