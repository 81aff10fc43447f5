package rookosds

import (
	"testing"

	"settle/modules/rook_osds/inventory"
)

func TestSelections(t *testing.T) {
	const (
		listed    = `nodes: [{name: a, devices: [{name: sdb}]}]`
		all       = `useAllDevices: true, `
		everyDisk = "every empty disk"
	)
	for _, c := range []struct{ name, before, task, refusal, warning string }{
		{"an emptied list", all + listed, oneNode(`{name: a, devices: []}`), everyDisk, ""},
		{"the cluster's word is not the node's", all + listed, `{UseAllDevices: true, Nodes: [{name: a, devices: []}]}`, everyDisk, ""},
		{"the node's word", all + listed, oneNode(`{name: a, devices: [], useAllDevices: true}`), "", ""},
		{"the node's no", all + listed, oneNode(`{name: a, devices: [], useAllDevices: false}`), "", ""},
		{"nothing to fall back on", listed, oneNode(`{name: a, devices: []}`), "", ""},
		{"the node's dormant setting", `nodes: [{name: a, useAllDevices: true, deviceFilter: b}]`, oneNode(`{name: a, deviceFilter: ""}`), everyDisk, ""},
		{"the cluster's filter", `deviceFilter: sd, ` + listed, oneNode(`{name: a, devices: []}`), "fall back on the cluster's deviceFilter", ""},
		{"the cluster's filter, given", `deviceFilter: sd, ` + listed, `{DeviceFilter: sd, Nodes: [{name: a, devices: []}]}`, "", ""},
		{"the same filter", `deviceFilter: sd, nodes: [{name: a, deviceFilter: sd}]`, oneNode(`{name: a, deviceFilter: ""}`), "", ""},
		{"the last filter of all nodes", all + `useAllNodes: true, deviceFilter: sd`, `{DeviceFilter: ""}`, everyDisk, ""},
		{"the last filter of a listed node", all + `devicePathFilter: sd, nodes: [{name: a}]`, `{DevicePathFilter: ""}`, everyDisk, ""},
		{"the last filter, on purpose", all + `deviceFilter: sd, nodes: [{name: a}]`, `{DeviceFilter: "", UseAllDevices: true}`, "", ""},
		{"a filter that no node inherits", all + `deviceFilter: sd, ` + listed, `{DeviceFilter: ""}`, "", ""},
		{"all nodes", all, `{UseAllNodes: true}`, "", ""},
		{"all nodes with an empty filter", all, `{UseAllNodes: true, DeviceFilter: ""}`, everyDisk, ""},
		{"a new node", all, oneNode(`{name: a}`), "", ""},
		{"a new node with an empty filter to inherit", all, `{DeviceFilter: "", Nodes: [{name: a}]}`, everyDisk, ""},
		{"an empty list in place of all nodes", all + `useAllNodes: true`, `{UseAllNodes: false, Nodes: [{name: a, devices: []}]}`, everyDisk, ""},
		{"a bare node in place of all nodes", all + `useAllNodes: true`, `{UseAllNodes: false, Nodes: [{name: a}]}`, "", ""},
		{"a rerun", all + `nodes: [{name: a, devices: []}]`, oneNode(`{name: a, devices: []}`), "", ""},

		{"a filter under a list", listed, oneNode(`{name: a, deviceFilter: sd}`), `Rook goes by the devices of node "a"`, ""},
		{"the cluster's filter under every list", listed, `{DeviceFilter: sd}`, `Rook goes by the devices of node "a"`, ""},
		{"the cluster's filter for one node", listed, `{DeviceFilter: sd, Nodes: [{name: b}]}`, "", ""},
		{"all devices under a filter", `deviceFilter: sd`, `{UseAllDevices: true}`, "Rook goes by the cluster's deviceFilter", ""},
		{"a node's path filter under the cluster's filter", `deviceFilter: sd`, oneNode(`{name: a, devicePathFilter: x}`), "the cluster's deviceFilter", ""},
		{"both filters at once", ``, `{DeviceFilter: sd, DevicePathFilter: x}`, "devicePathFilter would do nothing", ""},
		{"a filter over a path filter", `devicePathFilter: x`, `{DeviceFilter: sd}`, "would turn off the cluster's devicePathFilter", ""},
		{"a list over a filter", `nodes: [{name: a, deviceFilter: sd}]`, oneNode(`{name: a, devices: [{name: sdb}]}`), "would turn off", ""},
		{"one filter for the other", `devicePathFilter: x`, `{DeviceFilter: sd, DevicePathFilter: ""}`, "", ""},
		{"a filter narrows all devices", all + `useAllNodes: true`, `{DeviceFilter: sd}`, "", ""},
		{"a node overrides the cluster", `deviceFilter: sd, nodes: [{name: a}]`, oneNode(`{name: a, devices: [{name: sdb}]}`), "", ""},
		{"what the spec has already", all + `deviceFilter: sd`, `{UseAllDevices: true, DeviceFilter: sd}`, "", "useAllDevices would do nothing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, err := propose(task(t, c.task), clusterWith(spec(t, `{`+c.before+`}`)), inventory.Inventory{})
			expectPlan(t, p, err, c.refusal, c.warning)
		})
	}
}

func TestAListIsNotLostToUseAllNodes(t *testing.T) {
	options := &options{UseAllNodes: new(true), Nodes: []storageNode{{Name: "a", State: "absent"}}}
	cluster := clusterWith(spec(t, `{useAllDevices: true, nodes: [{name: a, devices: [{name: sdb}]}]}`))
	p, err := propose(options, cluster, inventory.Inventory{})
	expectPlan(t, p, err, "give use_all_devices: true", "")
	options.UseAllDevices = new(true)
	p, err = propose(options, cluster, inventory.Inventory{})
	expectPlan(t, p, err, "", "")
}

func TestANullSelectionTakesNoMoreThanAFilter(t *testing.T) {
	options := &options{Nodes: []storageNode{{Name: "a", nullSelection: true}}}
	for before, refusal := range map[string]string{`{useAllDevices: true}`: "every empty disk", `{deviceFilter: sd}`: ""} {
		p, err := propose(options, clusterWith(spec(t, before)), inventory.Inventory{})
		expectPlan(t, p, err, refusal, "")
	}
}
