package rook

import (
	"testing"

	"settle/pkg/kube"
)

func deploymentWith(podSpec string) kube.Object {
	return kube.Parse(`{"spec":{"template":{"spec":` + podSpec + `}}}`)
}

func TestOSDHost(t *testing.T) {
	for _, c := range []struct{ name, podSpec, label, host string }{
		{name: "the usual label", podSpec: `{"nodeSelector":{"kubernetes.io/hostname":"node1"}}`, label: "kubernetes.io/hostname", host: "node1"},
		{name: "a custom label", podSpec: `{"nodeSelector":{"example.com/host":"node1"}}`, label: "example.com/host", host: "node1"},
		{name: "a webhook's entry too", podSpec: `{"nodeSelector":{"a":"b","kubernetes.io/hostname":"node1"}}`, label: "kubernetes.io/hostname", host: "node1"},
		{name: "portable", podSpec: `{}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if osd := ParseOSD(deploymentWith(c.podSpec)); osd.HostLabel != c.label || osd.Host != c.host {
				t.Errorf("it is pinned by %q to %q", osd.HostLabel, osd.Host)
			}
		})
	}
}

func TestFSIDArgument(t *testing.T) {
	for _, c := range []struct{ name, arguments, want string }{
		{name: "two words", arguments: `["--foreground","--id","3","--fsid","d82e","--setuser","ceph"]`, want: "d82e"},
		{name: "one word", arguments: `["--fsid=d82e"]`, want: "d82e"},
		{name: "no value", arguments: `["--id","3","--fsid"]`},
		{name: "no arguments", arguments: `null`},
	} {
		t.Run(c.name, func(t *testing.T) {
			podSpec := `{"containers":[{"name":"log-collector","args":["--fsid","other"]},{"name":"osd","args":` + c.arguments + `}]}`
			if got := fsidArgument(deploymentWith(podSpec)); got != c.want {
				t.Errorf("the fsid is %q", got)
			}
		})
	}
}

func TestAHugeQuantityDoesNotStopADecode(t *testing.T) {
	const huge = `"resources":{"requests":{"memory":"1e999999999"}}`
	if osd := ParseOSD(deploymentWith(`{"containers":[{"name":"osd",` + huge + `,"image":"ceph"}]}`)); osd.Image != "ceph" {
		t.Errorf("the OSD is %+v", osd)
	}
	if pod := ParsePod(kube.Parse(`{"spec":{"containers":[{` + huge + `}],"nodeName":"a"}}`)); pod.Node != "a" {
		t.Errorf("the pod is %+v", pod)
	}
	if claim := ParseClaim(kube.Parse(`{"spec":{` + huge + `},"status":{"phase":"Bound"}}`)); claim.Phase != "Bound" {
		t.Errorf("the claim is %+v", claim)
	}
}

func TestACopyOfADeploymentIsTheSameOSD(t *testing.T) {
	original, duplicate := OSD{ID: 1, UID: "original", ScaledDown: true}, OSD{ID: 1, UID: "copy", Fenced: true, RolledOut: true, copied: true}
	want := OSD{ID: 1, UID: "original", ScaledDown: true, Fenced: true}
	for _, deployments := range [][]OSD{{original, {}, duplicate}, {duplicate, original, {}}} {
		if osds := Distinct(deployments); len(osds) != 2 || osds[1] != want {
			t.Errorf("the OSDs are %+v", osds)
		}
	}
}

func TestAMigrationKeepsTheOperatorAtWork(t *testing.T) {
	for storage, want := range map[string]string{
		`{"migration":{"confirmation":"yes-really-migrate-osds"}}`: Progressing,
		`{"store":{"updateStore":"yes-really-update-store"}}`:      Progressing,
		`{"migration":{}}`: Ready,
	} {
		cluster := Cluster{kube.Parse(`{"spec":{"storage":` + storage + `},"status":{"storage":{"osd":{"migrationStatus":{"pending":1}}}}}`)}
		if got := cluster.Reconcile().State; got != want {
			t.Errorf("with %s the state is %s", storage, got)
		}
	}
}

func TestAPassThatEndsOnPurposeHasNotFailed(t *testing.T) {
	for message, want := range map[string]string{
		"cephx key rotation re-enablement requires the current cluster reconcile to restart": Progressing,
		"triggering a new reconcile to restart the mon daemons after mon cephx key rotation": Progressing,
		"failed to rotate mon cephx keys": Failed,
	} {
		cluster := Cluster{kube.Parse(`{"status":{"conditions":[{"type":"Progressing","status":"False","message":"` + message + `"}]}}`)}
		if got := cluster.Reconcile().State; got != want {
			t.Errorf("%q gives %s, want %s", message, got, want)
		}
	}
}
