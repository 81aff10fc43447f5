package rook

import (
	"testing"

	"settle/tests/lab/rooklab"
)

func TestDocumentedPrivilegesSuffice(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	user := func(rules string) args {
		return args{"api_key": site.User(t, `[`+rules+`, {apiGroups: [""], resources: [pods], verbs: [list]}, {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}]`)}
	}
	const all = `apiGroups: ["", apps, ceph.rook.io]`
	reader := user(`{` + all + `, resources: [cephclusters, deployments, persistentvolumeclaims], verbs: [list]}`)
	runInfo(t, site, reader, args{"ok_to_stop_node": "node0", "settle": 0}).Expect(t, args{"ok_to_stop": true})
	runRestart(t, site, reader, args{"all": true}).Failed(t, "wait", "forbidden").Expect(t, args{"changed": false})

	runOSDs(t, site, sets(rooklab.Set("set", 1)), user(`{`+all+`, resources: [cephclusters, deployments, configmaps, persistentvolumeclaims], verbs: [list, watch]},
		{`+all+`, resources: [cephclusters], verbs: [get, patch]}`)).Changed(t).Expect(t, args{"warnings": nil})
	restarted := runRestart(t, site, args{"nodes": "node0"}, user(`{`+all+`, resources: [cephclusters], verbs: [get, list, patch]},
		{`+all+`, resources: [deployments], verbs: [list]}, {`+all+`, resources: [pods], verbs: [get, delete]}`)).Changed(t)
	expectWarning(t, restarted, "Without `list` on nodes")
}
