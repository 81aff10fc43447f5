package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/simulator"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	listingLatency = 20 * time.Millisecond
	// listingRounds bounds -rounds, since one listing takes the simulator seconds.
	listingRounds = 3
	// slowPeer ends the name of a case whose peer takes half an hour. That peer runs only if -only has these words.
	slowPeer = "slow peer"
)

// listing is a read of a whole inventory. command prepares one collection's run of it.
type listing struct {
	name            string
	vms, datastores int
	command         func(t lab.T, collection string, connection lab.Args) *exec.Cmd
}

func init() {
	tables = append(tables, func(each eachCase) {
		header("A whole Ansible command, 20 ms added per request", "Settle, ms", "Peer, ms", "Faster", "Requests (peer)")
		for _, l := range []listing{
			{"vmware_datastore_info, 50 datastores", 20, 50, listingTask("vmware_datastore_info")},
			{"vmware_vm_info, 20 VMs", 20, 2, listingTask("vmware_vm_info")},
			{"vmware_vm_info, 2,000 VMs, " + slowPeer, 2000, 2, listingTask("vmware_vm_info")},
			{"vmware_vm_inventory, 2,000 VMs", 2000, 2, inventoryGraph},
		} {
			each(l.name, l.measure)
		}
		header("A listing's growth", "VMs", "Process, ms", "Of that the server, ms", "µs for each VM", "Requests", "Peak memory, MB")
		for _, program := range []string{"vmware_vm_info", "vmware_vm_inventory"} {
			each(program+", growth", func(t lab.T) {
				measureGrowth(t, program, 2000)
				measureGrowth(t, program, 20_000)
			})
		}
	})
}

func fleetOf(t lab.T, options vspherelab.Options, vms int) *vspherelab.Server {
	server := vspherelab.Start(t, options)
	server.AddFleet(t)
	server.Multiply(t, server.VM(t, "/DC0/vm/prod/web"), "/DC0/vm/prod", vms-vspherelab.FleetSize)
	return server
}

func listingTask(module string) func(lab.T, string, lab.Args) *exec.Cmd {
	return func(t lab.T, collection string, connection lab.Args) *exec.Cmd {
		return lab.PeerAnsible(t).PlaybookCommand(t, lab.Playbook{
			Text: lab.JSON(t, []lab.Args{{"hosts": "localhost", "gather_facts": false, "tasks": []lab.Args{{collection + "." + module: connection}}}}),
			Vars: lab.Args{"ansible_python_interpreter": vspherelab.PeerPython(t)},
		})
	}
}

// inventoryGraph builds the whole inventory, and prints no variables, which would be Ansible's work and not the plugin's.
func inventoryGraph(t lab.T, collection string, connection lab.Args) *exec.Cmd {
	command := vspherelab.PeerInventoryCommand(t, vspherelab.InventoryFile(t, collection, connection))
	command.Args[slices.Index(command.Args, "--list")] = "--graph"
	return command
}

// measure runs the peer once, since its time is nearly all the added latency.
func (l listing) measure(t lab.T) {
	server := fleetOf(t, vspherelab.Options{ForPeer: true, Shape: func(model *simulator.Model) { model.Datastore = l.datastores }}, l.vms)
	proxy := lab.NewProxy(t)
	connection := vspherelab.ForPeer(server.Through(t, proxy))
	run := func(collection string) (time.Duration, int) {
		command := l.command(t, collection, connection)
		proxy.Reset(func(lab.Request) lab.Fault {
			time.Sleep(listingLatency)
			return lab.Pass
		})
		started := time.Now()
		lab.Output(t, command)
		return time.Since(started), len(proxy.Requests())
	}
	// The first run fills the launcher's cache.
	_, requests := run("settle.infra")
	ours := make(sample, min(*rounds, listingRounds))
	for i := range ours {
		ours[i], _ = run("settle.infra")
	}
	if strings.HasSuffix(l.name, slowPeer) && !strings.Contains(*only, slowPeer) {
		row(l.name, ours.String(), "not run", "", fmt.Sprint(requests))
		return
	}
	took, peerRequests := run("community.vmware")
	peer := sample{took}.median()
	row(l.name, ours.String(), fmt.Sprintf("%.0f", peer), fmt.Sprintf("%.1f×", peer/ours.median()), fmt.Sprintf("%d (%d)", requests, peerRequests))
}

// pluginDefaults are the properties that the inventory plugin asks its executable for by default.
const pluginDefaults = `name config.cpuHotAddEnabled config.cpuHotRemoveEnabled config.instanceUuid config.hardware.numCPU config.template config.name
	config.uuid guest.hostName guest.ipAddress guest.guestId guest.guestState runtime.maxMemoryUsage customValue summary.runtime.powerState config.guestId`

// measureGrowth runs the executable alone, once.
func measureGrowth(t lab.T, program string, vms int) {
	proxy := lab.NewProxy(t)
	args, key := fleetOf(t, vspherelab.Options{}, vms).Through(t, proxy), "virtual_machines.#"
	if program == "vmware_vm_inventory" {
		args, key = args.With(lab.Args{"properties": strings.Fields(pluginDefaults)}), "vms.#"
	} else {
		args = args.With(lab.Args{"show_attribute": true, "show_allocated": true})
	}
	lab.Bundle(t)
	started := time.Now()
	result, peak := lab.PeakMemory(t, program, args)
	took := time.Since(started)
	result.Unchanged(t).Expect(t, lab.Args{key: vms})
	row(program+", growth", fmt.Sprint(vms), fmt.Sprint(took.Milliseconds()), fmt.Sprint(proxy.ServerTime().Milliseconds()),
		fmt.Sprint(took.Microseconds()/int64(vms)), fmt.Sprint(len(proxy.Requests())), megabytes(peak))
}
