package rook

import (
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// currentSite runs the current release of Rook on a spec, which prepare may write once it has added nodes.
func currentSite(t *testing.T, prepare func(*rooklab.Site)) *rooklab.Site {
	t.Helper()
	site := newModelSite(t, `{}`)
	prepare(site)
	site.StartOperator(rooklab.Current)
	site.AwaitRest(t)
	return site
}

func withSpec(t *testing.T, spec string) func(*rooklab.Site) {
	return func(site *rooklab.Site) { site.Patch(t, site.Ref, `{spec: %s}`, spec) }
}

func expectRefusal(t *testing.T, site *rooklab.Site, task args, phrases ...string) {
	t.Helper()
	for _, mode := range []args{lab.CheckMode, {"wait": false}} {
		runOSDs(t, site, task, mode).Failed(t, "validate", phrases...).Expect(t, args{"changed": false})
	}
}

func devices(names ...string) []args {
	list := []args{}
	for _, name := range names {
		list = append(list, args{"name": name})
	}
	return list
}

func TestOSDsJoinsPlacementsAsRookDoes(t *testing.T) {
	t.Parallel()
	const role = "lab.example/role"
	var east, west string
	var home kube.Ref
	tolerant := args{"tolerations": []args{{"key": "storage", "operator": "Exists"}}}
	site := currentSite(t, func(site *rooklab.Site) {
		east, west, home = site.Namespace+"-east", site.Namespace+"-west", site.AddNode(t)
		label := func(node kube.Ref, zone, value string) {
			site.Patch(t, node, `{metadata: {labels: {%s: %s, %s: %s}}}`, rooklab.ZoneLabel, zone, role, value)
		}
		label(home, east, "storage")
		label(site.AddNode(t), east, "compute")
		label(site.AddNode(t), west, "storage")
		site.Patch(t, home, `{spec: {taints: [{key: storage, effect: NoSchedule}]}}`)
		set := rooklab.Set("set", 1).With(args{"portable": true, "placement": rooklab.Requiring(rooklab.ZoneLabel, east).With(tolerant)})
		withSpec(t, lab.JSON(t, args{
			"placement": args{"all": rooklab.Requiring(role, "storage").With(tolerant)}, "storage": args{"storageClassDeviceSets": []args{set}},
		}))(site)
	})
	move := func(placement args) args { return sets(args{"name": "set", "placement": placement}) }
	const stranded = "no node on which osd.0 can run"
	t.Run("the OSD's own zone", func(t *testing.T) {
		expectRefusal(t, site, move(rooklab.Requiring(rooklab.ZoneLabel, west)), stranded, rooklab.ZoneLabel+"="+east)
	})
	t.Run("the affinity of all daemons", func(t *testing.T) {
		expectRefusal(t, site, move(rooklab.Requiring(role, "compute")), stranded, "spec.placement.all")
	})
	t.Run("the tolerations of all daemons", func(t *testing.T) {
		pinned := rooklab.Requiring("kubernetes.io/hostname", home.Name)
		runOSDs(t, site, move(pinned)).Changed(t).Expect(t, args{"updated": []int{0}})
		intolerant := move(args{"tolerations": []args{}})
		runOSDs(t, site, intolerant, lab.CheckMode).Changed(t)
		site.Patch(t, site.Ref, `{spec: {storage: {onlyApplyOSDPlacement: true}}}`)
		expectRefusal(t, site, intolerant, stranded)
	})
}

func TestOSDsChecksTheSelectionThatApplies(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{storage: {useAllDevices: true,
		nodes: [{name: node0, devices: [{name: vda}]}, {name: node1, devicePathFilter: /dev/vda}]}}`))
	t.Run("an emptied selection", func(t *testing.T) {
		for _, node := range []args{
			{"name": "node0", "devices": devices()}, {"name": "node1", "devicePathFilter": ""},
			{"name": "node2", "devices": devices()}, {"name": "node2", "devices": nil},
		} {
			expectRefusal(t, site, nodes(node), "every empty disk", "useAllDevices")
		}
		runOSDs(t, site, nodes(args{"name": "node0", "devices": devices(), "useAllDevices": true}), lab.CheckMode).Changed(t)
		runOSDs(t, site, nodes(args{"name": "node2"}), lab.CheckMode).Changed(t)
	})
	t.Run("two selections", func(t *testing.T) {
		expectRefusal(t, site, nodes(args{"name": "node0", "deviceFilter": "vdb"}), `the devices of node "node0"`)
		expectRefusal(t, site, args{"device_filter": "vdb"}, `turn off the devicePathFilter of node "node1"`)
		runOSDs(t, site, nodes(args{"name": "node0", "devices": devices(), "deviceFilter": "vd[ab]"})).Changed(t).
			Expect(t, args{"created": []int{2}, "warnings": nil})
	})
}

func TestOSDsResolvesANodesSettingsAsRookDoes(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{resources: {osd: {requests: {cpu: 1, memory: 4Gi}, limits: {memory: 4Gi}}},
		storage: {allowDeviceClassUpdate: true, nodes: [{name: node0, devices: [{name: vda}, {name: vdb}]}]}}`))
	expectForeseen := func(t *testing.T, task args, ids ...int) {
		runOSDs(t, site, task, lab.CheckMode).Changed(t).Expect(t, args{"will_restart": ids})
		runOSDs(t, site, task).Changed(t).Expect(t, args{"updated": ids})
	}
	t.Run("an inherited limit", func(t *testing.T) {
		expectRefusal(t, site, memoryOfNode0("8Gi"), "the memory limit 4Gi is below the request 8Gi", "spec.resources.osd")
	})
	t.Run("requests replace the cluster's", func(t *testing.T) { expectForeseen(t, memoryOfNode0("4Gi"), 0, 1) })
	t.Run("a device's class", func(t *testing.T) {
		classed := []args{{"name": "vda"}, {"name": "vdb", "config": args{"deviceClass": "nvme"}}}
		expectForeseen(t, nodes(args{"name": "node0", "devices": classed}), 1)
	})
}

func TestOSDsRefusesAClassBesideTheNodesLabel(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{storage: {deviceFilter: vda}}`))
	node := site.AddNode(t)
	site.Patch(t, node, `{metadata: {labels: {%s: fast}}}`, rooklab.ClassLabel)
	classed := nodes(args{"name": node.Name, "config": args{"deviceClass": "ssd"}})
	expectRefusal(t, site, classed, rooklab.ClassLabel)
	runOSDs(t, site, classed, leastUser(t, site.Plane)).Failed(t, "wait", rooklab.ClassLabel).Expect(t, args{"diagnosis.cause": "node_skipped"})
	runOSDs(t, site, nodes(args{"name": node.Name, "config": args{"deviceClass": nil}})).Changed(t).Expect(t, args{"created": []int{0}})
	runInfo(t, site).Expect(t, args{"osds.0.class": "fast"})
}

func TestOSDsKnowsANodeByEitherName(t *testing.T) {
	withEachUser(t, func(t *testing.T, user args) {
		site := currentSite(t, withSpec(t, `{storage: {nodes: [{name: node2}]}}`))
		byName := func(fields args) args { return nodes(fields.With(args{"name": rooklab.LongNode})) }
		runOSDs(t, site, user, byName(args{"state": "absent"}), lab.CheckMode, lab.DiffMode).Changed(t).
			Expect(t, args{"diff.after.storage.nodes": none})
		grow := byName(args{"devices": devices("vda")})
		runOSDs(t, site, user, grow).Changed(t).Expect(t, args{"created": []int{0}})
		lab.Result{Result: site.Get(t, site.Ref).Result}.Expect(t, args{"spec.storage.nodes.#.name": []string{"node2"}})
		runOSDs(t, site, user, grow).Unchanged(t)
		runOSDs(t, site, user, byName(args{"state": "absent"})).Failed(t, "validate", "still has osd.0")
	})
}

func TestOSDsSaysWhyANodeGotNoOSD(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{storage: {nodes: [{name: node0, devices: [{name: vda}]}]}}`))
	const reason = `skipping device "sdx" because it contains a filesystem`
	dirty := func(node string) args { return nodes(args{"name": node, "devices": devices(rooklab.DirtyDisk)}) }
	runOSDs(t, site, dirty("node1")).Failed(t, "wait", `node "node1"`, reason).
		Expect(t, args{"changed": true, "diagnosis.cause": "node_without_osd", "pending.#.target": []string{"node1"}})
	expectWarning(t, runOSDs(t, site, dirty("node1")).Unchanged(t), "contains a filesystem")
	runOSDs(t, site, dirty(rooklab.LongNode), leastUser(t, site.Plane)).Failed(t, "wait", rooklab.LongNode, "rook-ceph-osd-prepare-node2", "pods/log").
		Expect(t, args{"diagnosis.cause": "node_without_osd"})

	oneMore := nodes(
		args{"name": "node0", "devices": devices("vda", rooklab.DirtyDisk)},
		args{"name": "node1", "state": "absent"}, args{"name": rooklab.LongNode, "state": "absent"})
	expectWarning(t, runOSDs(t, site, oneMore).Changed(t), "fewer OSDs (1) than devices (2)")
}
