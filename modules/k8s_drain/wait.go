package k8sdrain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/kube/watch"
	"settle/pkg/lists"
	"settle/pkg/wait"
)

// budgetPatience is how long a drain with no wait_timeout tries its evictions.
const budgetPatience = 300 * time.Second

func (o deleteOptions) waitsForPods() bool { return o.WaitTimeout != nil }

func (o deleteOptions) limit() time.Duration {
	if !o.waitsForPods() {
		return budgetPatience
	}
	return cmp.Or(clock.Seconds(*o.WaitTimeout), clock.Forever)
}

// departure is one pod on its way off the node.
type departure struct {
	pod pod
	progress
	stopTrying context.CancelFunc
}

// removal is the wait in which a drain's pods leave.
type removal struct {
	*job
	evictor *evictor
	loop    *watch.Loop
	// onNode is all the pods that the node has now, or until the first news only those that must leave.
	onNode map[types.UID]pod
	// watchPods starts the watch, once.
	watchPods func()
	// stopTrying lets the requests that are under way finish, and abandon cuts them off.
	stopTrying context.CancelFunc
	abandon    context.CancelCauseFunc

	// mu guards each departure's progress. A request may end after the loop has, so its news cannot go through that.
	mu         sync.Mutex
	departures []*departure
}

// remove evicts the pods side by side, and returns those whose removal is this run's work, on failure too.
func (j *job) remove(ctx context.Context, found survey) ([]pod, error) {
	if j.Run.CheckMode {
		return j.planRemoval(ctx, found)
	}
	r := &removal{job: j, evictor: &evictor{Session: j.Session, deleteOptions: j.want.Delete, slots: make(chan struct{}, requestsAtOnce)}}
	r.see(found.leaving)
	r.departures = lists.Map(found.leaving, func(p pod) *departure { return &departure{pod: p, stopTrying: func() {}} })
	requests, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	tries, stopTrying := context.WithCancel(requests)
	defer stopTrying()
	r.abandon, r.stopTrying = abandon, stopTrying

	r.loop = watch.New(watch.OrPoll(j.Client, j.want.Delete.longestPause()), j.Run.Go, r.summary)
	r.loop.Start = func(waiting context.Context) { r.start(waiting, requests, tries, found.version) }
	r.loop.ReadAgain, r.loop.Brief = r.readAgain, r.summary
	j.Run.Step(ansible.OpWait)
	err := wait.Until(ctx, j.want.Delete.limit(), r.loop, r.loop.Logging(r.judge), r.explain)
	if err == nil {
		look, cancel := wait.LastLook(ctx)
		defer cancel()
		r.settle(look)
		warnOf(j.Run, "Pods came to the node although it is cordoned, and stay", r.newcomers(found))
	}
	accepted := lists.Keep(r.departures, func(d *departure) bool { return d.accepted })
	return lists.Map(accepted, func(d *departure) pod { return d.pod }), err
}

func (j *job) planRemoval(ctx context.Context, found survey) ([]pod, error) {
	planned := lists.Keep(found.leaving, j.want.Delete.needsRequest)
	for _, p := range planned {
		if err := j.Run.Apply(ctx, ansible.Write{Op: j.want.Delete.op(), Target: p.String()}); err != nil {
			return nil, err
		}
	}
	return planned, nil
}

func (r *removal) start(waiting, requests, tries context.Context, since string) {
	r.watchPods = sync.OnceFunc(func() { r.loop.Watch(waiting, r.podsOnNode(), since, r.update) })
	if r.want.Delete.waitsForPods() {
		r.watchPods()
	}
	for _, d := range r.departures {
		if !r.want.Delete.needsRequest(d.pod) {
			continue
		}
		own, stop := context.WithCancel(tries)
		d.stopTrying = stop
		r.evictor.start(requests, own, d.pod, func(now progress) {
			r.mu.Lock()
			d.progress = now
			r.mu.Unlock()
			// The loop may not be listening yet, and a worker must never wait for it.
			r.Run.Go(func() { r.loop.Post(waiting, func() { r.heard(now) }) })
		})
	}
}

// heard starts the watch for a pod that is held, since someone else may remove it meanwhile.
func (r *removal) heard(now progress) {
	if now.refusal != nil {
		r.watchPods()
	}
	if now.accepted || budgetIn(now.refusal) != "" {
		r.loop.NoteSighting()
	}
}

func (r *removal) update(update kube.Update) {
	switch pods := lists.Map(watch.Objects(update), podOf); update.Kind {
	case kube.Listed:
		r.see(pods)
	case kube.Deleted:
		delete(r.onNode, pods[0].UID)
	default:
		r.onNode[pods[0].UID] = pods[0]
	}
	for _, d := range r.departures {
		if now, there := r.onNode[d.pod.UID]; !there || !r.want.Delete.needsRequest(now) {
			d.stopTrying()
		}
	}
}

func (r *removal) see(pods []pod) {
	r.onNode = make(map[types.UID]pod, len(pods))
	for _, p := range pods {
		r.onNode[p.UID] = p
	}
}

func (r *removal) readAgain(look context.Context) error {
	r.stopTrying()
	pods, _, err := kube.List(look, r.Client, r.podsOnNode(), podOf)
	if err == nil {
		r.see(pods)
	}
	r.settle(look)
	return err
}

// settle ends the tries, and gives the requests that are under way until the end of look.
func (r *removal) settle(look context.Context) {
	r.stopTrying()
	defer context.AfterFunc(look, func() { r.abandon(context.DeadlineExceeded) })()
	r.evictor.workers.Wait()
}

// staying lists the pods that the wait is still for, with the weightiest reason first.
func (r *removal) staying() (stays []stay) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.departures {
		now, there := r.onNode[d.pod.UID]
		leaving := d.accepted || d.unneeded || !r.want.Delete.needsRequest(now)
		switch {
		case there && !leaving:
			stays = append(stays, heldBy(now, d.progress))
		case there && r.want.Delete.waitsForPods():
			stays = append(stays, stillTerminating(now))
		}
	}
	slices.SortStableFunc(stays, byWeight)
	return stays
}

func (r *removal) judge(context.Context) wait.Verdict {
	stays := r.staying()
	switch {
	case len(stays) == 0:
		return wait.Done
	// Every pod gets a try, so that a failed drain does not depend on their order.
	case stays[0].final && !slices.ContainsFunc(stays, func(s stay) bool { return s.Cause == causeUntried }):
		return wait.Never(stays[0].Cause, "%s", describe(stays))
	}
	return wait.NotYet(stays[0].Cause, "%s", describe(stays))
}

func (r *removal) summary() string {
	stays := r.staying()
	text := fmt.Sprintf("%d of %s done", len(r.departures)-len(stays), countPods(len(r.departures)))
	if len(stays) > 0 {
		text += "; " + stays[0].String()
	}
	return text
}

// newcomers are the pods that a drain would remove, and that the wait saw arrive. Evicting those might never end.
func (r *removal) newcomers(found survey) (arrived []pod) {
	for _, p := range r.onNode {
		known := slices.ContainsFunc(found.leaving, func(other pod) bool { return other.UID == p.UID })
		if !known && r.want.selects(p) && p.hasMoreToDo() && !p.isMirror() && p.daemonSet().Name == "" {
			arrived = append(arrived, p)
		}
	}
	slices.SortFunc(arrived, byName)
	return arrived
}
