package main

import (
	"time"

	"settle/pkg/ceph"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// Ceph is the lab's model here, so the figures leave out the start of the ceph command.
func init() {
	waits = append(waits,
		Wait{Name: "rook_osds: the operator has finished", Start: operatorWait},
		Wait{Name: "rook_osd_restart: the OSD is back", Start: osdWait, Rounds: 10},
	)
	for _, module := range []string{"rook_osds", "rook_osd_info"} {
		scales = append(scales, Scale{Name: module + ", 1,000 OSDs", Module: module, Start: manyOSDs})
	}
}

func operatorWait(t lab.T) func() time.Duration {
	site, operator := rooklab.Start(t).Running(t, rooklab.NewModel(), rooklab.Disks(2))
	operator.Stop()
	generation := site.Generation(t)
	return func() time.Duration {
		site.Progress("True", "Configuring Ceph OSDs")
		finish := startWaiting(t, "rook_osds", site.Args(), "watch=true", 1)
		site.Finish(generation)
		return finish()
	}
}

func osdWait(t lab.T) func() time.Duration {
	site, _ := rooklab.Start(t).Running(t, rooklab.NewModel(), rooklab.Disks(1))
	return func() time.Duration {
		site.Break(rooklab.Fault{Kind: rooklab.NeverBoots, Target: ceph.Name(0)})
		finish := startWaiting(t, "rook_osd_restart", site.Args().With(lab.Args{"osds": 0, "settle": 0}), "has not seen it boot", 1)
		site.Break()
		lab.Eventually(t, "the OSD is up", func() bool { return site.OSDMap(t).OSDs[0].Up })
		return finish()
	}
}

func manyOSDs(t lab.T) lab.Args {
	site := rooklab.Start(t).NewSite(t, rooklab.NewModel(), `{}`)
	site.StopControllers()
	site.Fill(t, 1000)
	return site.Args()
}
