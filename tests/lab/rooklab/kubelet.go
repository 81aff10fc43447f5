package rooklab

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
)

// Age is how long ago each pod from before the site's first rest seems to have started.
const Age = time.Hour

// StartKubelet schedules the site's OSD pods, and runs an OSD of its Ceph for as long as each lasts.
func (s *Site) StartKubelet(t lab.T) {
	client, err := rest.HTTPClientFor(s.Client.Config)
	lab.Must(t, err)
	stops := map[string]context.CancelFunc{}
	sight := func(pod kube.Object) {
		if stops[pod.UID()] == nil {
			ctx, stop := context.WithCancel(s.ctx)
			stops[pod.UID()] = stop
			s.workers.Go(func() {
				s.runPod(ctx, pod)
				s.finishDeletion(client, pod)
			})
		}
		if pod.Terminating() {
			stops[pod.UID()]()
		}
	}
	s.workers.Go(func() {
		_ = s.Client.Follow(s.ctx, kube.Query{Ref: kube.Pods.In(s.Namespace), Labels: rook.OSDLabels()}, "", func(update kube.Update) {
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

func (s *Site) runPod(ctx context.Context, object kube.Object) {
	pod := rook.ParsePod(object)
	id, name, ref := pod.OSD, ceph.Name(pod.OSD), kube.Pods.In(s.Namespace).Named(pod.Name)
	host := object.Get("spec.nodeSelector").Map()[hostnameLabel].String()
	if !slices.Contains(Hosts, host) {
		host = Hosts[id%len(Hosts)]
	}
	s.note(s.Client.Create(s.ctx, ref.Sub("binding"), lab.Args{
		"apiVersion": "v1", "kind": "Binding", "metadata": lab.Args{"name": pod.Name}, "target": lab.Args{"name": nodeName(host)},
	}))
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
	report := func(ready string, state lab.Args) {
		s.note(s.Client.Patch(s.ctx, ref.Sub("status"), kube.MergePatch, lab.Args{"status": lab.Args{
			"phase": "Running", "startTime": started.UTC().Format(time.RFC3339), "conditions": []lab.Args{{"type": "Ready", "status": ready}},
			"containerStatuses": []lab.Args{{"name": "osd", "state": state}},
		}}))
	}
	if s.has(Crashes, name) {
		report("False", lab.Args{"waiting": lab.Args{"reason": "CrashLoopBackOff", "message": "back-off 10s"}})
	}
	if !s.outlast(ctx, Crashes, name) {
		return
	}
	// Rook gives OSD pods no readiness probe, so one is ready before its OSD has booted.
	running := func() { report("True", lab.Args{"running": lab.Args{}}) }
	if s.has(NeverBoots, name) {
		running()
	}
	if !s.outlast(ctx, NeverBoots, name) {
		return
	}
	s.Ceph.StartOSD(id, host)
	s.mu.Lock()
	s.boots[id]++
	s.mu.Unlock()
	running()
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

func (s *Site) finishDeletion(client *http.Client, pod kube.Object) {
	address := s.URL + kube.Pods.In(s.Namespace).Named(pod.Name()).Path() + "?gracePeriodSeconds=0"
	request, _ := http.NewRequestWithContext(s.ctx, http.MethodDelete, address, nil)
	if response, err := client.Do(request); err == nil {
		_ = response.Body.Close()
	}
}
