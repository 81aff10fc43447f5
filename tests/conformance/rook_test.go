package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// These cases run on the model of Ceph, since each trial needs a cluster of its own.
var (
	rookPlane = lab.Shared(rooklab.Start)
	// rookReadOnlySite is shared, since nothing writes to it.
	rookReadOnlySite = lab.Shared(func(t lab.T) *rooklab.Site { return rookPlane(t).OneOSD(t) })
)

func init() {
	join(
		rookCase("rook_osds", "add a node", lab.Args{"nodes": []lab.Args{{"name": "node0", "deviceFilter": "vda"}}}, func(t *testing.T) *rooklab.Site {
			site, _ := rookPlane(t).Running(t, rooklab.NewModel(), `{}`)
			return site
		}),
		rookCase("rook_osd_restart", "one OSD", lab.Args{
			"osds": 0, "settle": 0, "lease_duration": 4, "started_before": time.Now().Add(-time.Minute).Format(time.RFC3339),
		}, func(t *testing.T) *rooklab.Site { return rookPlane(t).OneOSD(t) }),
		rookCase("rook_osd_info", "gate", lab.Args{"ok_to_stop_node": "node0", "settle": 0}, func(t *testing.T) *rooklab.Site { return rookReadOnlySite(t) }),
	)
	limit := waitLimit.Seconds()
	restart := lab.Args{"osds": 0, "settle": 0, "osd_timeout": limit}
	joinWaits(
		Wait{Cause: "not_observed", Lost: "api_unreachable",
			Case: stuckRook("rook_osds", "the operator", lab.Args{"nodes": []lab.Args{{"name": "node1"}}, "wait_timeout": limit}, func(*rooklab.Site) {})},
		Wait{Cause: "operator_busy", Lost: "unreachable", Logged: "operator",
			Case: stuckRook("rook_osd_restart", "its turn", restart, func(site *rooklab.Site) { site.Progress("True", rooklab.AtMonitors) })},
		Wait{Cause: "osd_not_back", Lost: "unreachable", Logged: "to return",
			Case: stuckRook("rook_osd_restart", "the OSD", restart, func(site *rooklab.Site) { site.Break(rooklab.Fault{Kind: rooklab.Crashes, Target: "osd.0"}) })},
	)
}

// stuckRook is a case on a site that never comes to rest.
func stuckRook(module, name string, args lab.Args, jam func(*rooklab.Site)) Case {
	c := rookCase(module, name, args, nil)
	c.Prepare = func(t *testing.T, proxy *lab.Proxy) Trial {
		site := rookPlane(t).OneOSD(t)
		jam(site)
		return Trial{
			Args: site.Through(t, proxy).With(args), Secrets: []string{site.Token},
			State: func() string { return site.Get(t, site.Ref).ResourceVersion() },
		}
	}
	return c
}

func rookCase(module, name string, args lab.Args, prepare func(*testing.T) *rooklab.Site) Case {
	return Case{
		Module: module, Name: name, ViaProxy: kubeViaProxy, AtOnce: 16, StallLimit: 5 * time.Second,
		IsWrite: func(request lab.Request) bool {
			return request.Method != http.MethodGet || slices.Contains(request.URL.Query()["command"], "noout")
		},
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			site := prepare(t)
			return Trial{
				Args: site.Through(t, proxy).With(args), Secrets: []string{site.Token},
				State: func() string {
					site.AwaitRest(t)
					cluster := site.Get(t, site.Ref)
					return fmt.Sprintf("storage %s, annotations %s, boots %v, noout %v",
						cluster.Get("spec.storage").Raw, cluster.Get("metadata.annotations").Raw, site.Boots(), site.Noout(t))
				},
				// A lease that was taken and released leaves no other trace.
				Revision: func() string { return site.Get(t, site.Ref).ResourceVersion() },
			}
		},
	}
}
