package rooklab

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// Age is how long ago each pod from before the site's first rest seems to have started.
const Age = time.Hour

// StartKubelet schedules the site's OSD pods, and runs an OSD of its Ceph for as long as each lasts.
func (s *Site) StartKubelet(lab.T) {
	stops := map[string]context.CancelFunc{}
	sight := func(pod kube.Object) {
		if stops[pod.UID()] == nil {
			ctx, stop := context.WithCancel(s.ctx)
			stops[pod.UID()] = stop
			s.workers.Go(func() {
				s.runPod(ctx, pod)
				s.erase(kube.Pods.In(s.Namespace).Named(pod.Name()), "")
			})
		}
		if pod.Terminating() {
			stops[pod.UID()]()
		}
	}
	s.workers.Go(func() {
		_ = s.Client.Follow(s.ctx, kube.Query{Ref: kube.Pods.In(s.Namespace), Labels: osdSelector}, "", func(update kube.Update) {
			for _, pod := range append(update.Items, update.Object) {
				if pod.Exists() {
					sight(pod)
				}
			}
		})
	})
}

// Boots counts how often each OSD has been started.
func (s *Site) Boots() map[int]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.boots)
}

// fittingNodes lists the nodes on which a pod may run.
func (s *Site) fittingNodes(pod kube.Object) []kube.Object {
	memory := resource.MustParse(cmp.Or(pod.Text("spec.containers.0.resources.requests.memory"), "0"))
	if memory.Cmp(resource.MustParse(NodeMemory)) > 0 {
		return nil
	}
	return slices.DeleteFunc(s.nodes(), func(node kube.Object) bool {
		for key, value := range pod.Get("spec.nodeSelector").Map() {
			if node.Label(key).String() != value.String() {
				return true
			}
		}
		return !isReady(node) || !admits(node, pod.Get("spec.tolerations").Array()) || !meetsAffinity(node, pod.Get("spec.affinity.nodeAffinity"))
	})
}

// schedule binds a pod as soon as a node fits, and returns its hostname, or "" if ctx ends first.
// Where it can choose, OSD n runs on host n mod 3.
func (s *Site) schedule(ctx context.Context, pod kube.Object, id int) string {
	ref := kube.Pods.In(s.Namespace).Named(pod.Name())
	nodes := s.fittingNodes(pod)
	if len(nodes) == 0 {
		s.setStatus(ref, unscheduled("no node has the labels, the memory and the taints that fit"))
	}
	for ; len(nodes) == 0; nodes = s.fittingNodes(pod) {
		if ctx.Err() != nil {
			return ""
		}
		time.Sleep(200 * time.Millisecond)
	}
	preferred := slices.IndexFunc(nodes, func(node kube.Object) bool { return node.Name() == nodeName(Hosts[id%len(Hosts)]) })
	node := nodes[max(preferred, 0)]
	s.note(s.Client.Create(s.ctx, ref.Sub("binding"), lab.Args{
		"apiVersion": "v1", "kind": "Binding", "metadata": lab.Args{"name": pod.Name()}, "target": lab.Args{"name": node.Name()},
	}))
	return node.Label(hostnameLabel).String()
}

// podStatus is that of a pod whose container runs, or waits for the given reason.
func podStatus(container, waiting string) lab.Args {
	ready, state := "True", lab.Args{"running": lab.Args{}}
	if waiting != "" {
		ready, state = "False", lab.Args{"waiting": lab.Args{"reason": waiting, "message": "back-off 10s"}}
	}
	return lab.Args{
		"phase": "Running", "conditions": []lab.Args{{"type": "Ready", "status": ready}}, "containerStatuses": []lab.Args{{"name": container, "state": state}},
	}
}

func (s *Site) runPod(ctx context.Context, pod kube.Object) {
	id := int(pod.Label(idLabel).Int())
	name, host := osdName(id), s.schedule(ctx, pod, id)
	if host == "" {
		return
	}
	select {
	case s.lock(id) <- struct{}{}:
		defer func() { <-s.lock(id) }()
	case <-ctx.Done():
		return
	}
	started := time.Now()
	if s.Boots()[id] == 0 && !s.rested.Load() {
		started = started.Add(-Age)
	}
	report := func(waiting string) {
		s.setStatus(kube.Pods.In(s.Namespace).Named(pod.Name()), podStatus("osd", waiting).With(lab.Args{"startTime": started.UTC().Format(time.RFC3339)}))
	}
	// A pod that takes a plain volume for an encrypted one, or the reverse, never starts.
	if opensLUKS := pod.Get(`spec.initContainers.#(name=="` + luksContainer + `")`).Exists(); opensLUKS != s.encrypted(id) {
		report("CrashLoopBackOff")
		<-ctx.Done()
		return
	}
	if s.has(Crashes, name) {
		report("CrashLoopBackOff")
	}
	if !s.outlast(ctx, Crashes, name) {
		return
	}
	// Rook gives OSD pods no readiness probe, so one is ready before its OSD has booted.
	if s.has(NeverBoots, name) {
		report("")
	}
	if !s.outlast(ctx, NeverBoots, name) {
		return
	}
	s.Ceph.StartOSD(id, host)
	s.mu.Lock()
	s.boots[id]++
	s.mu.Unlock()
	report("")
	if <-ctx.Done(); s.ctx.Err() == nil {
		s.Ceph.StopOSD(id)
	}
}

func (s *Site) lock(id int) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks[id] == nil {
		s.locks[id] = make(chan struct{}, 1)
	}
	return s.locks[id]
}
