package openstack_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"settle/pkg/openstack/drain"
	"settle/tests/lab"
)

func TestDrainListsOnAfterItsMarkerIsDeleted(t *testing.T) {
	t.Parallel()
	z := newZone(t, "marker")
	// nova lists the newest first, so b ends the first page.
	a, b, c, d := z.boot("a"), z.boot("b"), z.boot("c"), z.boot("d")
	proxy, atSecondPage, deleted := lab.NewProxy(t), make(chan struct{}), make(chan struct{})
	pause := sync.OnceFunc(func() {
		close(atSecondPage)
		<-deleted
	})
	proxy.Reset(func(r lab.Request) lab.Fault {
		if r.URL.Query().Get("marker") == b {
			pause()
		}
		return lab.Pass
	})
	finish := lab.Background(t, drain.Module, z.args(z.Through(t, proxy), lab.CheckMode))
	<-atSecondPage
	z.Compute(t, http.MethodDelete, "servers/"+b, nil)
	lab.Eventually(t, "the server is gone", func() bool {
		return !strings.Contains(z.Compute(t, http.MethodGet, "servers?host="+z.source, nil).Get("servers.#.id").Raw, b)
	})
	close(deleted)
	finish().Changed(t).Expect(t, lab.Args{"moved.#.id": []string{a, b, c, d}})
}
