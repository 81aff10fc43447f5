package k8sdrain

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/web"
)

const (
	// requestsAtOnce bounds the requests, and not the pods, so that those which a budget holds keep no other waiting.
	requestsAtOnce = 10
	firstPause     = 200 * time.Millisecond
	// mostFaults is how many server faults in a row end a pod's tries. A webhook may deny with a 500 for ever.
	mostFaults = 4
)

var (
	errUntried = errors.New("its turn had not come")
	// errUnneeded ends the tries for a pod that someone else has removed.
	errUnneeded = errors.New("someone else has removed it")
)

// progress is how far the requests for one pod have come.
type progress struct {
	// refusal is the answer to the latest try, while the tries go on or after the wait has cut them short.
	refusal error
	// failure is why the tries have ended for good.
	failure error
	// accepted says that this run's request took effect, and unneeded that another's had.
	accepted, unneeded bool
}

// evictor sends the requests of a drain, each pod's from a goroutine of its own.
type evictor struct {
	*kube.Session
	deleteOptions
	slots   chan struct{}
	workers sync.WaitGroup
}

func (o deleteOptions) op() string {
	if o.DisableEviction {
		return "delete"
	}
	return "evict"
}

func (o deleteOptions) longestPause() time.Duration {
	return max(clock.Seconds(o.WaitSleep), firstPause)
}

// start removes a pod in the background, as one write of the ledger, and calls tell after each try.
// The end of tries lets a request finish, so that its outcome is known. The end of ctx cuts it off.
func (e *evictor) start(ctx, tries context.Context, p pod, tell func(progress)) {
	// Waiting for the entry keeps ops in the order of the pods.
	entered := make(chan struct{})
	enter := sync.OnceFunc(func() { close(entered) })
	e.workers.Add(1)
	e.Run.Go(func() {
		defer e.workers.Done()
		defer enter()
		gaveUp := false
		err := e.Run.Apply(ctx, ansible.Write{
			Op: e.op(), Target: p.String(),
			Do: func(ctx context.Context) (err error) {
				enter()
				gaveUp, err = e.keepTrying(ctx, tries, p, tell)
				return err
			},
			Verify: func(ctx context.Context) (ansible.Effect, error) { return e.effectOn(ctx, p) },
		})
		switch {
		case err == nil:
			tell(progress{accepted: true})
		case errors.Is(err, errUnneeded):
			tell(progress{unneeded: true})
		case !gaveUp && ctx.Err() == nil:
			tell(progress{failure: err})
		}
	})
	<-entered
}

func (e *evictor) keepTrying(ctx, tries context.Context, p pod, tell func(progress)) (gaveUp bool, err error) {
	err = errUntried
	var outage kube.Outage
	for pause, faults := firstPause, 0; e.takeSlot(tries); pause = min(2*pause, e.longestPause()) {
		err = e.try(ctx, tries, p)
		<-e.slots
		if isAway(err) {
			outage.Note()
		}
		switch {
		case isHeld(err), ansible.IsRefused(err) && (isAway(err) || kube.IsDenied(err) && outage.Recent()):
			faults = 0
		case ansible.IsRefused(err) && (web.Transient(err) || kube.IsConflict(err)) && !hasSeveralBudgets(err) && faults < mostFaults:
			faults++
		default:
			return false, err
		}
		tell(progress{refusal: err})
		delay := pause
		// A budget that is not counted yet asks for 10 s, and is counted within milliseconds.
		if budgetIn(err) == "" {
			delay = max(pause, web.RetryAfter(err))
		}
		_ = clock.Sleep(tries, delay)
	}
	return true, ansible.Refused(err)
}

func (e *evictor) takeSlot(tries context.Context) bool {
	if tries.Err() != nil {
		return false
	}
	select {
	case e.slots <- struct{}{}:
		return true
	case <-tries.Done():
		return false
	}
}

// try sends one request. Its error is marked as Refused if the pod is certainly as it was.
func (e *evictor) try(ctx, tries context.Context, p pod) error {
	_, err := e.WriteOnce(ctx, e.request(p))
	switch {
	case kube.IsNotFound(err):
		return ansible.Refused(errUnneeded)
	case hasSeveralBudgets(err):
		return ansible.Refused(err)
	case kube.IsConflict(err):
		// Either another pod has the name, or others keep changing the budget.
		if effect, readErr := e.effectOn(ctx, p); readErr == nil && effect == ansible.FullEffect {
			return ansible.Refused(errUnneeded)
		}
	case !ansible.IsRefused(err) && web.Transient(err) && !web.Abandoned(err):
		// One lost reply among the many tries of a long wait must not end it, and nor must an outage.
		effect, readErr := e.effectOn(ctx, p)
		for isAway(readErr) && clock.Sleep(tries, e.longestPause()) == nil {
			effect, readErr = e.effectOn(ctx, p)
		}
		if readErr == nil && effect == ansible.NoEffect {
			return ansible.Refused(err)
		}
	}
	return err
}

// request names the pod by its UID, so that it never hits another of the same name.
func (e *evictor) request(p pod) kube.Request {
	options := metav1.DeleteOptions{GracePeriodSeconds: e.GracePeriod, Preconditions: &metav1.Preconditions{UID: &p.UID}}
	if e.DisableEviction {
		return kube.Request{Method: http.MethodDelete, Ref: p.ref(), Body: options}
	}
	return kube.Request{Method: http.MethodPost, Ref: p.ref().Sub("eviction"), Body: map[string]any{
		"apiVersion": "policy/v1", "kind": "Eviction", "deleteOptions": options,
		"metadata": map[string]string{"namespace": p.Namespace, "name": p.Name},
	}}
}

func (e *evictor) effectOn(ctx context.Context, p pod) (ansible.Effect, error) {
	object, err := e.Get(ctx, p.ref())
	if err != nil {
		return ansible.NoEffect, fmt.Errorf("cannot read the pod %s: %w", p, err)
	}
	if now := podOf(object); now.UID == p.UID && e.needsRequest(now) {
		return ansible.NoEffect, nil
	}
	return ansible.FullEffect, nil
}

// isHeld reports a refusal that lasts only until something else has happened.
func isHeld(err error) bool {
	// A namespace that is being deleted takes no eviction, and removes its pods itself.
	return kube.TurnedAway(err) || kube.IsForbidden(err) && strings.Contains(err.Error(), "because it is being terminated")
}

// isAway reports an API server that is restarting, as it may be while the control plane's own nodes are drained.
func isAway(err error) bool {
	code := web.Status(err)
	return code == http.StatusBadGateway || code == http.StatusServiceUnavailable || web.NotSent(err) && web.Transient(err)
}
