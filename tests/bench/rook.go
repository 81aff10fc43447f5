package main

import (
	"path/filepath"
	"strings"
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

// rookRound starts a module, and once its log has the phrase, times it from the end of release.
func rookRound(t lab.T, module string, args lab.Args, phrase string, release func()) time.Duration {
	log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	binary := lab.Spawn(t, module, args.With(lab.Args{"log_file": log, "_ansible_verbosity": 3}))
	lab.Eventually(t, "the module waits", func() bool { return strings.Contains(lab.ReadFile(t, log), phrase) })
	release()
	ready := time.Now()
	result := binary.Result(t)
	delay := time.Since(ready)
	result.Expect(t, lab.Args{"failed": false})
	return delay
}

func operatorWait(t lab.T) func() time.Duration {
	site, operator := rooklab.Start(t).Running(t, rooklab.NewModel(), rooklab.Disks(2))
	operator.Stop()
	return func() time.Duration {
		site.Progress("True", "Configuring Ceph OSDs")
		return rookRound(t, "rook_osds", site.Args(), "watch=true", func() { site.Finish(1) })
	}
}

func osdWait(t lab.T) func() time.Duration {
	site, _ := rooklab.Start(t).Running(t, rooklab.NewModel(), rooklab.Disks(1))
	return func() time.Duration {
		site.Break(rooklab.Fault{Kind: rooklab.NeverBoots, Target: ceph.Name(0)})
		return rookRound(t, "rook_osd_restart", site.Args().With(lab.Args{"osds": 0, "settle": 0}), "has not seen it boot", func() {
			site.Break()
			lab.Eventually(t, "the OSD is up", func() bool { return site.OSDMap(t).OSDs[0].Up })
		})
	}
}

func manyOSDs(t lab.T) lab.Args {
	site := rooklab.Start(t).NewSite(t, rooklab.NewModel(), `{}`)
	site.StopControllers()
	site.Fill(t, 1000)
	return site.Args()
}
