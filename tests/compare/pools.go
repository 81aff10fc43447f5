package main

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/vim25/mo"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	const config = "resource_pool_config."
	scenes["pools"] = scene{furnish: furnishPools, observe: observePools, resultKeys: []string{
		config + "name", config + "_vimtype", config + "cpuAllocation", config + "memoryAllocation",
	}}
}

func furnishPools(t lab.T, server *vspherelab.Server) placeholders {
	const root = "/DC0/host/DC0_C0/Resources/"
	for _, path := range []string{"shop", "shop/deep", "shop/deeper", "outer", "shop/twin", "outer/twin", "held"} {
		server.AddPool(t, root+path)
	}
	server.AddVApp(t, root+"app", "/DC0/vm")
	server.AddVApp(t, root+"held/member", "/DC0/vm")
	return nil
}

// observePools adds the pools that have the name in the task, with what they allocate.
func observePools(t lab.T, server *vspherelab.Server, task task, _ gjson.Result, found facts) {
	ctx := context.Background()
	pools, err := find.NewFinder(server.Client.Client).ResourcePoolList(ctx, "/DC0/host/...")
	lab.Must(t, err)
	for _, pool := range pools {
		if pool.Name() == task.Args["resource_pool"] {
			var read mo.ResourcePool
			lab.Must(t, pool.Properties(ctx, pool.Reference(), []string{"config"}, &read))
			found["pool."+pool.InventoryPath] = fmt.Sprint(lab.JSON(t, read.Config.CpuAllocation), lab.JSON(t, read.Config.MemoryAllocation))
		}
	}
}
