package ready

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// Matches waits until something matches the query and every match meets the goal. It returns the matches in the server's
// order, on failure too. The time-out starts anew when the first one appears, and each time that one of those is ready.
func Matches(ctx context.Context, s *kube.Session, kind kinds.Kind, query kube.Query, goal Goal) ([]kube.Object, error) {
	m := newMatches(kind, query, goal)
	if err := m.await(ctx, s); err != nil {
		return m.objects(), err
	}
	objects := m.objects()
	for i, object := range objects {
		if !m.delegates {
			m.all[keyOf(object)].warn(s.Run, kind, goal)
			continue
		}
		ref := kind.Collection(object.Text("metadata.namespace")).Named(object.Name())
		var err error
		if objects[i], err = Object(ctx, s, kinds.Found{Kind: kind, Ref: ref, Object: object}, goal); err == nil {
			continue
		}
		if now, readErr := s.Get(ctx, ref); readErr == nil && (now.UID() != object.UID() || now.Terminating()) {
			return Matches(ctx, s, kind, query, goal)
		}
		return objects, err
	}
	return objects, nil
}

// successorTime is how long a controller gets to replace a match that went before it was ready.
const successorTime = 2 * time.Second

// matches does a constant amount of work for each piece of news.
type matches struct {
	kind  kinds.Kind
	goal  Goal
	query kube.Query
	// delegates says that the kind has a wait of its own, so this one is only for the matches to exist.
	delegates bool

	// listed says that the server has answered.
	listed       bool
	all, pending map[string]*tracked
	// failed ends the wait. inFocus is the pending match that the progress line and the diagnosis are about.
	failed  *tracked
	inFocus string
	// leftOut is the latest object that does not count, which explains a wait with no match.
	leftOut *tracked
	// vacated is when a pending match last went, and expected how many matches there were until then.
	vacated  time.Time
	expected int
	// renew starts the time-out anew, and renewals is how often it may still. It is -1 until there is a match.
	renew    func()
	renewals int
}

func newMatches(kind kinds.Kind, query kube.Query, goal Goal) *matches {
	return &matches{
		kind: kind, goal: goal, query: query, delegates: ruleOf(kind).await != nil && !goal.IsExplicit(),
		all: map[string]*tracked{}, pending: map[string]*tracked{}, renewals: -1,
	}
}

func keyOf(object kube.Object) string { return object.Text("metadata.namespace") + "/" + object.Name() }

func (m *matches) await(ctx context.Context, s *kube.Session) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.AfterFunc(m.goal.Limit, func() { cancel(clock.ErrDeadline) })
	defer deadline.Stop()
	if m.goal.Limit == 0 {
		cancel(clock.ErrDeadline)
	}
	m.renew = func() { deadline.Reset(m.goal.Limit) }
	w := &waiter{
		session: s, kind: m.kind, goal: m.goal, query: m.query, failure: m.goal.failure(),
		see: m.see, judge: m.judge, focus: func() kube.Object { return m.focus().Object },
		everyTick: func() {
			if first := m.focus(); first.Exists() {
				m.put(first.Object)
			}
		},
	}
	return w.until(ctx, clock.Forever)
}

func (m *matches) see(update kube.Update) {
	switch update.Kind {
	case kube.Listed:
		m.replaceAll(update.Items)
	case kube.Deleted:
		m.drop(keyOf(update.Object))
		if m.leftOut != nil && m.leftOut.UID() == update.Object.UID() {
			m.leftOut = nil
		}
	default:
		m.put(update.Object)
	}
	if m.renewals < 0 && len(m.all) > 0 {
		m.renewals = len(m.pending)
		m.renew()
	}
}

func (m *matches) replaceAll(objects []kube.Object) {
	m.listed, m.leftOut = true, nil
	present := make(map[string]bool, len(objects))
	for _, object := range objects {
		present[keyOf(object)] = true
	}
	for key := range m.all {
		if !present[key] {
			m.drop(key)
		}
	}
	for i, object := range objects {
		m.put(object)
		// put keeps a typed copy, so this one can be freed.
		objects[i] = kube.Object{}
	}
	if len(m.pending) > 0 {
		m.inFocus = slices.Min(slices.Collect(maps.Keys(m.pending)))
	}
}

func (m *matches) drop(key string) {
	if m.pending[key] != nil {
		if !m.awaitsSuccessor() {
			m.expected = len(m.all)
		}
		m.vacated = time.Now()
	}
	delete(m.all, key)
	delete(m.pending, key)
}

func (m *matches) awaitsSuccessor() bool {
	return len(m.all) < m.expected && time.Since(m.vacated) < successorTime
}

func (m *matches) put(object kube.Object) {
	key := keyOf(object)
	match := m.all[key]
	if match == nil {
		match = new(tracked)
	}
	match.see(m.kind, m.goal, object)
	final := m.name() != "" && !nameReturns(object)
	if final && match.verdict.Cause == causeDeleted && m.goal.judgeState(m.kind, match.Seen).Status == wait.Ready {
		match.verdict = wait.Verdict{Status: wait.Ready, Message: "it is being deleted, and nothing will take its name"}
	}
	wasPending := m.pending[key] != nil
	goes := match.verdict.Cause == causeDeleted || match.verdict.Cause == "pod_failed" && willBeReplaced(match.Object)
	// These controllers make the next pod only once the last is gone.
	holdsPlace := wasPending && match.Text("kind") == "Pod" && cmp.Or(match.ControlledBy("StatefulSet"), match.ControlledBy("DaemonSet")) != ""
	switch verdict := match.verdict; {
	case final && verdict.Status == wait.Failed:
		m.failed, m.pending[key] = match, match
	case goes && !holdsPlace:
		m.drop(key)
		m.leftOut = match
		return
	case verdict.Status == wait.Ready, m.delegates:
		delete(m.pending, key)
		if wasPending && m.renewals > 0 {
			m.renewals--
			m.renew()
		}
	case verdict.Status == wait.Failed && !willBeReplaced(match.Object):
		m.failed, m.pending[key] = match, match
	default:
		match.verdict.Status, m.pending[key] = wait.Pending, match
	}
	m.all[key] = match
}

// name is what the query asks for, in one namespace or in all, or "".
func (m *matches) name() string { return cmp.Or(m.query.Name, m.query.Fields["metadata.name"]) }

// nameReturns reports whether another object may take this one's name. A name that the server made up comes only once,
// but a StatefulSet gives its pods a generateName and then names them itself.
func nameReturns(object kube.Object) bool {
	return object.Text("metadata.generateName") == "" || object.ControlledBy("StatefulSet") != ""
}

// willBeReplaced reports a pod whose failure is not the end, since its controller makes another or rolls out a repair.
func willBeReplaced(object kube.Object) bool {
	controller := object.Text("metadata.ownerReferences.#(controller==true).kind")
	return object.Text("kind") == "Pod" && slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"}, controller)
}

func (m *matches) focus() *tracked {
	if m.failed != nil {
		return m.failed
	}
	if len(m.all) == 0 && m.leftOut != nil {
		return m.leftOut
	}
	if m.pending[m.inFocus] == nil {
		for m.inFocus = range m.pending {
			break
		}
	}
	if match := m.pending[m.inFocus]; match != nil {
		return match
	}
	return new(tracked)
}

func (m *matches) judge() wait.Verdict {
	switch {
	case !m.listed:
		return wait.Verdict{}
	case len(m.all) == 0 && m.leftOut != nil:
		return wait.NotYet("not_found", "nothing else matches, and %s", m.leftOut.verdict.Message)
	case len(m.all) == 0:
		return wait.NotYet("not_found", "%s", m.noMatch())
	case len(m.pending) == 0 && m.awaitsSuccessor():
		return wait.NotYet(judge.NotReady, "a match went before it was ready, and another may be about to take its place")
	case len(m.pending) == 0:
		return wait.Done
	}
	verdict := m.focus().verdict
	if len(m.all) > 1 {
		verdict.Message += fmt.Sprintf(" (%d of %d matches are done)", len(m.all)-len(m.pending), len(m.all))
	}
	return verdict
}

func (m *matches) noMatch() string {
	selectors := strings.Trim(m.query.Labels+","+m.query.FieldSelector, ",")
	text := "there is none"
	if m.query.Name != "" {
		text = "it does not exist"
	} else if m.query.Namespace != "" {
		text += " in the namespace " + m.query.Namespace
	}
	if name := m.query.Fields["metadata.name"]; name != "" {
		text += " named " + phrase.Shorten(name)
	}
	if selectors != "" {
		text += " with " + phrase.Shorten(selectors)
	}
	return text
}

func (m *matches) objects() []kube.Object {
	objects := make([]kube.Object, 0, len(m.all))
	for _, key := range slices.Sorted(maps.Keys(m.all)) {
		objects = append(objects, m.all[key].Object)
	}
	return objects
}
