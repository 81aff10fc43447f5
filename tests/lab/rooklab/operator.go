package rooklab

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// Behaviour is the release of Rook that an operator follows.
type Behaviour string

const (
	// Older is Rook 1.18.4. Its health check resets phase, state and message to Ready at any time,
	// and it does not know the fence label on a CephCluster.
	Older Behaviour = "older"
	// Newer is Rook 1.18.11.
	Newer Behaviour = "newer"
	// Current is Rook 1.20. It writes events.k8s.io/v1, and reads a class from a node's label and from a device's config.
	Current Behaviour = "current"
)

const currentVersion = "v1.20.0"

// StandIn plays the Rook operator's part for one site, after recordings of the real one. Each change of spec begins
// a pass, which cancels the pass before it. A pass that fails is retried at once.
type StandIn struct {
	site      *Site
	behaviour Behaviour
	// generation is that of the latest pass. An older pass that reaches its end reports this one too.
	generation atomic.Int64

	mu      sync.Mutex
	latest  *pass
	stopped bool
	// queued asks for another pass when the latest has ended.
	queued bool

	emitting sync.Mutex
	events   map[string]kube.Object
}

// StartOperator starts the stand-in. It has raised the generation by the time that this returns.
func (s *Site) StartOperator(behaviour Behaviour) *StandIn {
	o := &StandIn{site: s, behaviour: behaviour, events: map[string]kube.Object{}}
	s.rookVersion = map[Behaviour]string{Older: "v1.18.4", Newer: "v1.18.11", Current: currentVersion}[behaviour]
	o.addFinalizer()
	var generation int64
	sight := func(cluster kube.Object) {
		next := cluster.Get("metadata.generation").Int()
		switch {
		case cluster.Terminating():
			o.Stop()
			s.note(s.Client.Patch(s.ctx, s.Ref, kube.MergePatch, lab.Args{"metadata": lab.Args{"finalizers": nil}}))
		case next > generation && cluster.Label("do_not_reconcile").String() != "true":
			generation = next
			o.mu.Lock()
			defer o.mu.Unlock()
			o.begin(false)
		}
	}
	s.workers.Go(func() {
		_ = s.Client.Follow(s.ctx, kube.Query{Ref: s.Ref}, "", func(update kube.Update) {
			for _, cluster := range append(update.Items, update.Object) {
				sight(cluster)
			}
		})
	})
	return o
}

// addFinalizer also stores the empty fields of the operator's Go types, which makes a new generation.
func (o *StandIn) addFinalizer() {
	s := o.site
	cluster, err := s.Client.Patch(s.ctx, s.Ref, kube.MergePatch, lab.Args{
		"metadata": lab.Args{"finalizers": []string{"cephcluster.ceph.rook.io"}},
		"spec":     lab.Args{"storage": lab.Args{"migration": lab.Args{}, "store": lab.Args{}}},
	})
	s.note(cluster, err)
	o.emitSuccess(cluster)
}

// begin starts a pass, with the lock held.
func (o *StandIn) begin(retry bool) {
	if o.stopped || o.site.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(o.site.ctx)
	p := &pass{Site: o.site, operator: o, cancel: cancel, done: make(chan struct{}), abort: make(chan string, 1), retry: retry}
	if retry {
		p.faultsSeen = o.latest.faultsSeen
	}
	previous := o.latest
	o.latest, o.queued = p, false
	o.site.passes.Add(1)
	o.site.workers.Go(func() {
		defer o.site.passes.Add(-1)
		defer cancel()
		failed := p.reconcile(ctx, previous)
		o.mu.Lock()
		defer o.mu.Unlock()
		close(p.done)
		if o.latest == p && (failed || o.queued) {
			o.begin(!o.queued)
		}
	})
}

func (o *StandIn) takeUp(generation int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.generation.Store(max(generation, o.generation.Load()))
}

// Reconcile asks for a pass with no new generation, as a deleted Deployment or a restart of the operator does.
// A pass that has yet to reach the OSDs will do.
func (o *StandIn) Reconcile() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.site.faultChanges.Add(1)
	if o.latest == nil || o.latest.ended() {
		o.begin(false)
		return
	}
	o.queued = o.latest.atOSDs.Load()
}

// Abort makes the running pass give up on its OSDs for that reason, as Rook does since 1.18.5 after 20 minutes without progress.
func (o *StandIn) Abort(reason string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.latest.abort <- reason
}

// Stop makes it ignore the cluster from now on. A running pass ends without a word, as if the operator was killed.
func (o *StandIn) Stop() {
	o.mu.Lock()
	o.stopped = true
	latest := o.latest
	o.mu.Unlock()
	if latest != nil {
		latest.cancel()
		<-latest.done
	}
}

func (o *StandIn) isStopped() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stopped
}

// Purge follows Rook's procedure for removing an OSD and preserving its claims, and begins the pass that follows.
// The id is free again, and a node's disk is as if wiped.
func (o *StandIn) Purge(t lab.T, id int) {
	t.Helper()
	s := o.site
	osd := readOSD(s.Get(t, s.Deployment(id)))
	if osd.claim != "" {
		index := s.Get(t, kube.Claims.In(s.Namespace).Named(osd.claim)).Label(indexLabel).String()
		for _, claim := range s.List(t, kube.Claims, setLabel+"="+osd.set+","+indexLabel+"="+index) {
			s.Patch(t, kube.Claims.In(s.Namespace).Named(claim.Name()), `{metadata: {labels: {%s: null}}}`, claimIDLabel)
		}
	}
	s.eraseOSD(id)
	lab.Eventually(t, "the OSD's pod is gone", func() bool { return len(s.List(t, kube.Pods, idLabel+"="+osd.idText())) == 0 })
	s.ask(s.ctx, "osd", "purge", osd.idText(), "--force", "--yes-i-really-mean-it")
	s.mu.Lock()
	s.volumes[slices.IndexFunc(s.volumes, func(v volume) bool { return v.id == id })] = volume{id: -1}
	s.mu.Unlock()
	o.Reconcile()
}
