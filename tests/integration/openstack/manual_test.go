package openstack_test

import (
	"testing"

	"settle/tests/lab"
)

func TestTheGuideOnDeploying(t *testing.T) {
	t.Parallel()
	k := cloud(t).Keystone
	guide := lab.Guide(t, "openstack-deploy", k.Connection())
	guide.Vars["barbican_password"] = "barbican-pw-1"
	lab.KollaAnsible(t).PlayTwice(t, guide)
	equal(t, "the user logs in", k.Token(t, "barbican", "barbican-pw-1", "service") != "", true)
}

func TestTheGuideOnMaintenance(t *testing.T) {
	t.Parallel()
	z := zone{Cloud: cloud(t), t: t, name: "guide", source: "compute7", target: "compute8"}
	z.AddZone(t, z.name, z.source, z.target)
	server := z.boot("web")
	lab.KollaAnsible(t).PlayTwice(t, lab.Guide(t, "openstack-maintenance", z.Connection()))
	equal(t, "the server", z.Where(t, server), "ACTIVE on compute8")
}
