package rook

import (
	"net/http"
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

func TestAThousandOSDs(t *testing.T) {
	t.Parallel()
	own := rooklab.Start(t)
	small, large := own.NewSite(t, rooklab.NewModel(), `{}`), own.NewSite(t, rooklab.NewModel(), `{}`)
	own.StopControllers()
	small.Fill(t, 3)
	large.Fill(t, 1000)
	measure := func(site *rooklab.Site, module string, task args, want string) (requests int) {
		proxy := lab.NewProxy(t)
		// The operator finishes its pass once the module is waiting.
		proxy.Reset(func(request lab.Request) lab.Fault {
			if request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, rook.ConfigMaps.Plural) {
				site.Finish(site.Get(t, site.Ref).Get("metadata.generation").Int())
			}
			return lab.Pass
		})
		result, peak := lab.PeakMemory(t, module, site.Through(t, proxy).With(task))
		result.Expect(t, args{"failed": false, want: len(site.List(t, kube.Claims, ""))})
		if peak > 150e6 {
			t.Errorf("%s used %d MB", module, peak/1e6)
		}
		t.Logf("%s %v on %d OSDs: %d requests, %d MB", module, task, result.Get(want).Int(), len(proxy.Requests()), peak/1e6)
		return count(proxy.Requests(), http.MethodGet)
	}
	for _, c := range []struct {
		module string
		task   args
		want   string
	}{{"rook_osds", nil, "unchanged.#"}, {"rook_osds", disks(1), "unchanged.#"}, {"rook_osd_info", nil, "osds.#"}} {
		if few, many := measure(small, c.module, c.task, c.want), measure(large, c.module, c.task, c.want); few != many {
			t.Errorf("%s makes %d reads for 3 OSDs and %d for 1,000", c.module, few, many)
		}
	}
}
