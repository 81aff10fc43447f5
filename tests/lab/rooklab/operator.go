package rooklab

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
)

// Behaviour is how an operator keeps the CephCluster's status.
type Behaviour string

// The behaviours. Up to Rook 1.18.4 the health check resets phase, state and message to Ready at any time.
const (
	Older Behaviour = "older"
	Newer Behaviour = "newer"
)

// StandIn plays the Rook operator's part for one site: a pass for each generation, which cancels the pass before it.
// It retries a failed pass only when it is told to.
type StandIn struct {
	site      *Site
	behaviour Behaviour
	// ids holds the OSD on each disk or claim. Only the running pass touches it.
	ids map[string]int

	mu       sync.Mutex
	stopPass func()
	stopped  bool
}

// StartOperator starts the stand-in.
func (s *Site) StartOperator(behaviour Behaviour) *StandIn {
	o := &StandIn{site: s, behaviour: behaviour, ids: map[string]int{}, stopPass: func() {}}
	var generation int64
	s.workers.Go(func() {
		_ = s.Client.Follow(s.ctx, kube.Query{Ref: s.Ref}, "", func(update kube.Update) {
			for _, cluster := range append(update.Items, update.Object) {
				if next := cluster.Get("metadata.generation").Int(); next > generation {
					generation = next
					o.Reconcile()
				}
			}
		})
	})
	return o
}

// Reconcile begins a pass.
func (o *StandIn) Reconcile() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stopPass(); o.stopped {
		return
	}
	ctx, cancel := context.WithCancel(o.site.ctx)
	done := make(chan struct{})
	o.stopPass = func() {
		cancel()
		<-done
	}
	o.site.workers.Go(func() {
		defer close(done)
		o.reconcile(ctx)
	})
}

// Stop makes it ignore the cluster from now on.
func (o *StandIn) Stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopPass()
	o.stopped = true
}

func (o *StandIn) reconcile(ctx context.Context) {
	cluster, err := o.site.Client.Get(ctx, o.site.Ref)
	if err != nil || !cluster.Exists() || cluster.Label(rook.FenceLabel).Exists() {
		return
	}
	o.progress("True", "Detecting Ceph version")
	o.progress("True", "Configuring Ceph OSDs")
	p := &pass{Site: o.site, operator: o, cluster: cluster}
	p.run(ctx)
	const prefix = "failed to create cluster: failed to start ceph osds: "
	switch {
	case ctx.Err() != nil:
		o.progress("False", prefix+"context canceled")
	case len(p.errors) > 0:
		o.progress("False", fmt.Sprintf("%s%d failures encountered while running osds on nodes in namespace %q. \n%s",
			prefix, len(p.errors), o.site.Namespace, strings.Join(p.errors, "\n")))
	default:
		o.site.Finish(cluster.Get("metadata.generation").Int())
	}
}

func (o *StandIn) progress(status, message string) {
	o.site.Progress(status, message)
	if o.behaviour == Older {
		o.site.writeStatus(readyPhase())
	}
}

func readyPhase() lab.Args {
	return lab.Args{"phase": "Ready", "state": "Created", "message": "Cluster created successfully"}
}

func condition(kind, status, reason, message string) lab.Args {
	now := time.Now().UTC().Format(time.RFC3339)
	return lab.Args{"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": now, "lastHeartbeatTime": now}
}

// Progress writes the Progressing condition. A Ready condition stays as it is.
func (s *Site) Progress(status, message string) {
	cluster, _ := s.Client.Get(s.ctx, s.Ref)
	conditions, _ := cluster.Get(`status.conditions.#(type=="Ready")#`).Value().([]any)
	s.writeStatus(lab.Args{
		"phase": "Progressing", "state": map[string]string{"True": "Creating", "False": "Error"}[status], "message": message,
		"conditions": append(conditions, condition("Progressing", status, "ClusterProgressing", message)),
	})
}

// Finish writes the status of a pass that had no error.
func (s *Site) Finish(generation int64) {
	s.writeStatus(readyPhase().With(lab.Args{
		"observedGeneration": generation, "conditions": []any{condition("Ready", "True", "ClusterCreated", "Cluster created successfully")},
	}))
}

func (s *Site) writeStatus(status lab.Args) {
	s.note(s.Client.Patch(s.ctx, s.Ref.Sub("status"), kube.MergePatch, lab.Args{"status": status}))
}
