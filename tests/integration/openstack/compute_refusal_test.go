package openstack_test

import (
	"net/http"
	"testing"

	"settle/modules/openstack_host_wait"
	"settle/tests/lab"
)

// This is not parallel, since every token of the cloud shows the second region.
func TestNovaInSeveralRegionsNeedsOneNamed(t *testing.T) {
	z, noRegion := newZone(t, "regions"), lab.Args{"region_name": nil}
	z.service("disabled", noRegion, lab.CheckMode).Changed(t).Expect(t, lab.Args{"warnings": nil})

	z.AddRegion(t, "RegionTwo")
	t.Cleanup(func() {
		for _, endpoint := range z.List(t, "endpoints?region_id=RegionTwo") {
			z.Call(t, http.MethodDelete, "endpoints/"+endpoint.Get("id").Str, nil)
		}
	})
	phrases := []string{"nova in the regions RegionOne, RegionTwo", "give region_name"}
	for _, mode := range []lab.Args{lab.CheckMode, nil} {
		z.service("disabled", noRegion, mode).Failed(t, "lookup", phrases...).Expect(t, nothingWritten)
		z.drain(noRegion, mode).Failed(t, "lookup", phrases...).Expect(t, nothingWritten)
	}
	lab.Execute(t, openstackhostwait.Module, z.Connection().With(noRegion, lab.Args{"hosts": z.source})).Failed(t, "connect", phrases...)
	equal(t, "the status", z.Service(t, z.source).Get("status").Str, "enabled")
	z.service("disabled").Changed(t)
}

func TestCheckModePredictsForAHostThatIsNotThereYet(t *testing.T) {
	t.Parallel()
	z := newZone(t, "foresee")
	z.boot("a")
	unbuilt := lab.Args{"host": "unbuilt"}
	unvalidated := func(result lab.Result) {
		t.Helper()
		contains(t, result.Get("warnings").Raw, "could not validate", "unbuilt")
	}
	unvalidated(z.service("enabled", unbuilt, lab.CheckMode).Changed(t).Expect(t, writes("enable")))
	unvalidated(z.service("disabled", unbuilt, lab.CheckMode).Changed(t).Expect(t, writes("disable")))
	unvalidated(z.drain(unbuilt, lab.CheckMode).Changed(t).Expect(t, writes("disable")))
	unvalidated(z.drain(lab.Args{"target_host": "unbuilt"}, lab.CheckMode).Changed(t).Expect(t, lab.Args{"moved.#.to": []string{"unbuilt"}}))

	// Each wait still waits for the host that is there.
	args := z.Connection().With(lab.Args{"hosts": []string{z.source, "unbuilt"}, "wait_timeout": 60}, lab.CheckMode)
	unvalidated(lab.Execute(t, openstackhostwait.Module, args).Unchanged(t).Expect(t, lab.Args{"ready": []string{z.source}, "not_ready.#.host": []string{"unbuilt"}}))
	unvalidated(waitFor(t, args, lab.Args{"require": "heartbeat"}).Unchanged(t).
		Expect(t, lab.Args{"registered": []string{z.source}, "missing": []string{"unbuilt"}}))
}
