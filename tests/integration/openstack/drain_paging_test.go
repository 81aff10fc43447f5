package openstack_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"settle/modules/nova_compute_drain"
	"settle/tests/lab"
)

func TestDrainListsOnAfterItsMarkerIsDeleted(t *testing.T) {
	t.Parallel()
	z := newZone(t, "marker")
	// nova sorts by the second of creation and then by id, so the order of booting does not say which ends the first page.
	ids := []string{z.boot("a"), z.boot("b"), z.boot("c"), z.boot("d")}
	var marker string
	var first sync.Once
	proxy, atSecondPage, deleted := lab.NewProxy(t), make(chan struct{}), make(chan struct{})
	proxy.Reset(func(r lab.Request) lab.Fault {
		if given := r.URL.Query().Get("marker"); slices.Contains(ids, given) {
			first.Do(func() {
				marker = given
				close(atSecondPage)
				<-deleted
			})
		}
		return lab.Pass
	})
	finish := lab.Background(t, novacomputedrain.Module, z.args(z.Through(t, proxy), lab.CheckMode))
	select {
	case <-atSecondPage:
	case <-time.After(time.Minute):
		close(deleted)
		t.Fatalf("no page starts after one of the servers: %s", finish().Raw)
	}
	z.Compute(t, http.MethodDelete, "servers/"+marker, nil)
	lab.Eventually(t, "the server is gone", func() bool {
		return !strings.Contains(z.Compute(t, http.MethodGet, "servers?host="+z.source, nil).Get("servers.#.id").Raw, marker)
	})
	close(deleted)
	finish().Changed(t).Expect(t, lab.Args{"moved.#.id": ids})
}
