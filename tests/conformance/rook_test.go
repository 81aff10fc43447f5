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
	noOperator := rookCase("rook_osds", "no operator", lab.Args{"nodes": []lab.Args{{"name": "node1"}}, "wait_timeout": waitLimit.Seconds()},
		func(t *testing.T) *rooklab.Site { return rookPlane(t).OneOSD(t) })
	unsettled := rookCase("rook_osd_restart", "its turn", lab.Args{"osds": 0, "settle": 600, "osd_timeout": waitLimit.Seconds()},
		func(t *testing.T) *rooklab.Site { return rookPlane(t).OneOSD(t) })
	joinWaits(Wait{Case: noOperator, Cause: "not_observed", Lost: "api_unreachable"}, Wait{Case: unsettled, Cause: "settling", Lost: "unreachable"})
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
