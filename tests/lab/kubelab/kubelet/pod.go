package kubelet

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/tests/lab"
)

const (
	hostIP = "127.0.0.1"
	// retry is the pause before a failed write or a missing ConfigMap is tried again.
	retry = 300 * time.Millisecond
)

// pod is run by one goroutine, which sleeps until the object changes, a process ends or a timer is due.
type pod struct {
	*Kubelet
	ref     kube.Ref
	uid, ip string
	ctx     context.Context
	cancel  func()
	latest  atomic.Pointer[kube.Object]
	news    chan struct{}

	mu                    sync.Mutex
	object                *corev1.Pod
	containers            []*container
	mounted               bool
	admitted, stopping    time.Time
	due                   time.Time
	conditions            map[corev1.PodConditionType]transition
	events                map[event]string
	repeats               map[event]int
	reported, mountFailed string
}

func (k *Kubelet) newPod(object kube.Object, address int) *pod {
	p := &pod{Kubelet: k, ref: refOf(object), uid: object.UID(), ip: fmt.Sprintf("10.244.%d.%d", address/250%250, address%250+2),
		news: make(chan struct{}, 1), object: kube.Decode[corev1.Pod](object), admitted: time.Now(),
		conditions: map[corev1.PodConditionType]transition{}, events: map[event]string{}, repeats: map[event]int{}}
	p.ctx, p.cancel = context.WithCancel(k.ctx)
	for i, spec := range slices.Concat(p.object.Spec.InitContainers, p.object.Spec.Containers) {
		p.containers = append(p.containers, &container{pod: p, spec: spec, init: i < len(p.object.Spec.InitContainers)})
	}
	k.busy.Go(p.live)
	return p
}

func (p *pod) update(object kube.Object) {
	p.latest.Store(&object)
	p.wake()
}

func (p *pod) wake() {
	select {
	case p.news <- struct{}{}:
	default:
	}
}

func (p *pod) live() {
	var timer <-chan time.Time
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-p.news:
		case <-timer:
		}
		p.sync()
		if timer = nil; !p.due.IsZero() {
			timer = time.After(time.Until(p.due))
		}
	}
}

// reached reports whether a moment has come. If not, the pod is synced again then.
func (p *pod) reached(moment time.Time) bool {
	if !time.Now().Before(moment) {
		return true
	}
	if p.due.IsZero() || moment.Before(p.due) {
		p.due = moment
	}
	return false
}

func (p *pod) syncSoon() { p.reached(time.Now().Add(retry)) }

// elapsed reports whether the duration in an annotation has passed since a moment. None is zero.
func (p *pod) elapsed(annotation string, since time.Time) bool {
	text, given := p.object.Annotations[annotation]
	delay, err := time.ParseDuration(text)
	return !given || err == nil && p.reached(since.Add(delay))
}

func (p *pod) sync() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.object, p.due = kube.Decode[corev1.Pod](*p.latest.Load()), time.Time{}
	stopped := false
	switch phase := p.object.Status.Phase; {
	case p.object.DeletionTimestamp != nil:
		stopped = p.stop()
	case phase == corev1.PodSucceeded || phase == corev1.PodFailed:
		return
	case p.mount():
		p.advance()
	}
	if !p.report(stopped) || stopped && !p.remove() {
		p.syncSoon()
	}
}

func (p *pod) mount() bool {
	if p.mounted {
		return true
	}
	err := p.checkVolumes()
	if p.mounted = err == nil; !p.mounted {
		p.syncSoon()
		if err.Error() != p.mountFailed {
			p.mountFailed = err.Error()
			p.record(event{corev1.EventTypeWarning, "FailedMount", p.mountFailed, ""})
		}
	}
	return p.mounted
}

// advance runs the init containers in turn, and then the others together.
func (p *pod) advance() {
	for i, spec := range slices.Concat(p.object.Spec.InitContainers, p.object.Spec.Containers) {
		c := p.containers[i]
		c.setImage(spec.Image)
		c.advance()
		if c.init && !c.initialized() {
			return
		}
	}
	if phase := p.phase(false); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		p.stopContainers(time.Now())
	}
}

// stop reports whether all containers of a deleted pod have ended.
func (p *pod) stop() bool {
	if p.stopping.IsZero() {
		p.stopping = time.Now()
		for _, c := range p.containers {
			if c.running() {
				c.record(corev1.EventTypeNormal, "Killing", "Stopping container %s", c.spec.Name)
			}
		}
	}
	return p.elapsed(StopAfter, p.stopping) && p.stopContainers(p.object.DeletionTimestamp.Time)
}

func (p *pod) stopContainers(deadline time.Time) bool {
	for _, c := range p.containers {
		c.stop(deadline)
	}
	return !slices.ContainsFunc(p.containers, (*container).running)
}

func (p *pod) remove() bool {
	if grace := p.object.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return true // Only finalizers hold it.
	}
	_, err := p.client.Write(p.ctx, kube.Request{Method: http.MethodDelete, Ref: p.ref,
		Body: lab.Args{"gracePeriodSeconds": 0, "preconditions": lab.Args{"uid": p.uid}}})
	return err == nil
}

type event struct{ kind, reason, message, fieldPath string }

// record makes an event, or counts one that was made before. As with a kubelet, one that cannot be written is lost.
func (p *pod) record(e event) {
	events, now := kube.Events.In(p.ref.Namespace), stamp(time.Now())
	p.repeats[e]++
	if name, made := p.events[e]; made {
		_, _ = p.client.Patch(p.ctx, events.Named(name), kube.MergePatch, lab.Args{"count": p.repeats[e], "lastTimestamp": now})
		return
	}
	p.events[e] = fmt.Sprintf("%s.%x", p.ref.Name, time.Now().UnixNano())
	node := p.object.Spec.NodeName
	_, _ = p.client.Create(p.ctx, events, lab.Args{
		"metadata": lab.Args{"name": p.events[e]}, "type": e.kind, "reason": e.reason, "message": e.message,
		"count": 1, "firstTimestamp": now, "lastTimestamp": now,
		"source": lab.Args{"component": "kubelet", "host": node}, "reportingComponent": "kubelet", "reportingInstance": node,
		"involvedObject": lab.Args{"apiVersion": "v1", "kind": "Pod", "namespace": p.ref.Namespace, "name": p.ref.Name,
			"uid": p.uid, "fieldPath": e.fieldPath},
	})
}
