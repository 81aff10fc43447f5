package kube_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// holdWatches breaks the open watch, and refuses every request until release.
func (c *claim) holdWatches(w waiting) (release func()) {
	var released atomic.Bool
	c.proxy.Reset(func(lab.Request) lab.Fault {
		if released.Load() {
			return lab.Pass
		}
		return lab.Status500
	})
	c.proxy.CloseConnections()
	w.awaitLog("status=500")
	return func() { released.Store(true) }
}

func TestAClosedWatchIsResumed(t *testing.T) {
	c := newClaim(t)
	w := c.start(oneGi)
	release := c.holdWatches(w)
	c.provision("")
	c.Await(t, c.ref, "status.phase", "Bound")
	release()
	w.finish().Changed(t).Expect(t, outcome("bound"))
	for _, request := range c.proxy.Requests() {
		if !isWatch(request) {
			t.Errorf("it did not resume where it was: %s", request.URL)
		}
	}
}

func TestAnOutageAtTheDeadlineIsTheCause(t *testing.T) {
	c := newClaim(t)
	c.proxy.Reset(func(request lab.Request) lab.Fault {
		return []lab.Fault{lab.Pass, lab.Status500}[min(request.Number/2, 1)]
	})
	c.run(oneGi, briefly).Failed(t, "wait", "500").Expect(t, cause("api_unreachable").With(lab.Args{"change_applied": true}))
}

func TestAFrozenServerIsNotBlamedOnTheClaim(t *testing.T) {
	for name, prepare := range map[string]func(*claim) lab.Args{
		"Pending": func(*claim) lab.Args { return oneGi },
		"absent":  func(*claim) lab.Args { return fromGolden },
		"Bound, terminating": func(c *claim) lab.Args {
			c.bound("").Patch(c.t, c.ref, `{metadata: {finalizers: [example.com/hold]}}`)
			return absent.With(inUse)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClaim(t)
			args := prepare(c)
			c.proxy.Reset(func(request lab.Request) lab.Fault { return []lab.Fault{lab.Pass, lab.Stall}[min(request.Number/2, 1)] })
			result := c.run(args, briefly).Failed(t, "wait", name).Expect(t, cause("api_unreachable").With(lab.Args{"diagnosis.last_seen": name}))
			if result.Get("diagnosis.last_seen_at").Time().IsZero() {
				t.Errorf("it does not say when: %s", result.Raw)
			}
		})
	}
}

func TestAPassingFaultIsForgottenAtTheDeadline(t *testing.T) {
	for _, fault := range []lab.Fault{lab.Status500, lab.Status429, lab.Refuse, lab.Stall} {
		t.Run(string(fault), func(t *testing.T) {
			c := newClaim(t)
			c.proxy.Reset(lab.Once(fault, isWatch))
			c.run(oneGi, briefly).Failed(t, "wait", "it has no StorageClass").Expect(t, cause("no_volume_fits"))
		})
	}
}

func TestTheLastLookSeesWhatASilentWatchMissed(t *testing.T) {
	c := newClaim(t)
	c.proxy.Reset(func(request lab.Request) lab.Fault {
		if isWatch(request) {
			return lab.Stall
		}
		if request.Number > 1 {
			c.Await(t, c.ref, "status.phase", "Bound")
		}
		return lab.Pass
	})
	c.provision("")
	c.run(oneGi, briefly).Changed(t).Expect(t, outcome("bound"))
}

func TestAForbiddenWatchEndsTheWaitAtOnce(t *testing.T) {
	c := newClaim(t)
	token := c.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, create]}]`)
	c.run(oneGi, lab.Args{"api_key": token, "wait_timeout": 3600}).Failed(t, "wait", "cannot watch resource").Expect(t, cause("watch_refused"))
}

func TestTheClaimIsDeletedMidWait(t *testing.T) {
	c := newClaim(t)
	w := c.start(oneGi)
	c.Delete(t, c.ref)
	w.finish().Failed(t, "wait", "someone deleted it").Expect(t, cause("claim_deleted").With(lab.Args{"changed": true}))
}

func TestTheClaimIsRecreatedMidWait(t *testing.T) {
	c := newClaim(t)
	w := c.start(oneGi)
	release := c.holdWatches(w)
	c.Delete(t, c.ref)
	c.Await(t, c.ref, "metadata.name", "")
	c.bound("")
	release()
	w.finish().Failed(t, "wait", "someone deleted it")
}

// These disturb the whole cluster, so they have one of their own and take turns.
func TestClusterWideFaults(t *testing.T) {
	t.Parallel()
	cluster := kubelab.Start(t, kubelab.Options{})
	t.Run("a real 410", func(t *testing.T) {
		c := claimOn(t, cluster)
		w := c.start(oneGi)
		release := c.holdWatches(w)
		c.provision("")
		c.Await(t, c.ref, "status.phase", "Bound")
		c.Compact(t)
		release()
		w.finish().Changed(t).Expect(t, outcome("bound"))
		if requests := c.proxy.Requests(); !slices.ContainsFunc(requests, func(r lab.Request) bool { return !isWatch(r) }) {
			t.Error("it never listed, so the version had not expired")
		}
	})
	t.Run("recreated behind a 410", func(t *testing.T) {
		c := claimOn(t, cluster)
		w := c.start(oneGi)
		release := c.holdWatches(w)
		c.Delete(t, c.ref)
		c.Await(t, c.ref, "metadata.name", "")
		c.bound("")
		c.Compact(t)
		release()
		w.finish().Failed(t, "wait", "made another of that name").Expect(t, cause("claim_replaced"))
	})
	t.Run("a default class", func(t *testing.T) {
		c := claimOn(t, cluster)
		w := c.start(oneGi)
		name := c.Class(t, deferred)
		c.Patch(t, kube.StorageClasses.In("").Named(name), `{metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`)
		w.finish().Expect(t, outcome("awaiting_consumer"))
		c.run(oneGi, lab.Args{"name": "second"}).Expect(t, outcome("awaiting_consumer").With(lab.Args{"result.spec.storageClassName": name}))
		c.run(oneGi, lab.Args{"name": "classless"}, class(""), briefly).Failed(t, "wait", "it has no StorageClass").Expect(t, cause("no_volume_fits"))
	})
	t.Run("the API server restarts", func(t *testing.T) {
		c := claimOn(t, cluster)
		w := c.start(oneGi, cluster.Args(), c.as(""), lab.Args{"volume_name": "none"})
		c.KillAPIServer()
		w.awaitLog("refused the connection")
		c.StartAPIServer(t)
		// The controllers take a while to come back.
		c.Patch(t, c.ref.Sub("status"), `{status: {phase: Bound}}`)
		w.finish().Changed(t).Expect(t, outcome("bound"))
	})
}
