package rook

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

var unchecked = args{"allow_unchecked_nodes": true}

func TestDocumentedPrivilegesSuffice(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	user := func(rules string) args {
		return args{"api_key": site.User(t, `[`+rules+`, {apiGroups: [""], resources: [pods], verbs: [list]}, {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}]`)}
	}
	const all = `apiGroups: ["", apps, ceph.rook.io]`
	reader := user(`{` + all + `, resources: [cephclusters, deployments, persistentvolumeclaims], verbs: [list]}`)
	runInfo(t, site, reader, args{"ok_to_stop_node": "node0", "settle": 0}).Expect(t, args{"ok_to_stop": true})
	runRestart(t, site, reader, args{"all": true}, unchecked).Failed(t, "wait", "forbidden").Expect(t, args{"changed": false})

	runOSDs(t, site, sets(rooklab.Set("set", 1)), user(`{`+all+`, resources: [cephclusters, deployments, configmaps, persistentvolumeclaims], verbs: [list, watch]},
		{`+all+`, resources: [cephclusters], verbs: [get, patch]}`)).Changed(t).Expect(t, args{"warnings": nil})
	const restarts = `{` + all + `, resources: [cephclusters], verbs: [get, list, patch]},
		{` + all + `, resources: [deployments], verbs: [list]}, {` + all + `, resources: [pods], verbs: [get, delete]}`
	blind := user(restarts)
	for _, mode := range []args{{}, lab.CheckMode} {
		runRestart(t, site, args{"nodes": "node0"}, blind, mode).Failed(t, "validate", "list nodes", "allow_unchecked_nodes: true").
			Expect(t, args{"changed": false, "diagnosis.cause": "permission_missing"})
	}
	expectRestarts(t, site)
	expectWarning(t, runRestart(t, site, args{"nodes": "node0"}, blind, unchecked).Changed(t), "Without `list` on nodes")
	runRestart(t, site, args{"nodes": "node0"}, blind).Unchanged(t)
	runRestart(t, site, args{"nodes": "node1"}, user(restarts+`, {`+all+`, resources: [nodes], verbs: [list]}`)).Changed(t).Expect(t, args{"warnings": nil})
}

func TestAPlacementIsNotChangedUnchecked(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, setStorage(t, rooklab.Set("set", 1)))
	blind, placement := leastUser(t, site.Plane), args{"placement": args{"tolerations": []args{{"operator": "Exists"}}}}
	move := sets(placement.With(args{"name": "set"}))
	for _, mode := range []args{{}, lab.CheckMode} {
		runOSDs(t, site, blind, move, mode).Failed(t, "validate", "list nodes", "allow_unchecked_nodes: true").
			Expect(t, args{"changed": false, "diagnosis.cause": "permission_missing"})
	}
	runOSDs(t, site, move, lab.CheckMode).Changed(t)
	runOSDs(t, site, blind, sets(rooklab.Set("new", 1).With(placement)), lab.CheckMode).Changed(t)
	runOSDs(t, site, blind, move, unchecked, args{"wait": false}).Changed(t)
}
