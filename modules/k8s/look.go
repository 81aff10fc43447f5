package k8s

import (
	"context"
	"fmt"
	"maps"
	"net/http"

	"k8s.io/apimachinery/pkg/util/rand"

	"settle/modules/k8s/merge"
	"settle/modules/k8s/update"
	"settle/pkg/jsontree"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/shown"
	"settle/pkg/web"
)

// sight is what one look at an item shows.
type sight struct {
	update.Job
	// change is nil unless the object exists and is to be updated.
	change *update.Change
	err    error
}

// look reads the object, and rehearses its update. It changes nothing, so several may run at once.
func (t *task) look(ctx context.Context, it *item, contended bool) (seen sight) {
	seen.Job = update.Job{Client: t.Client, Way: t.way, Contended: contended}
	if it.Name() == "" {
		// There is no object to read, and a write must not be the first request, whose fate a lost connection leaves open.
		_, seen.err = t.finder.Confirm(ctx, it.Sought())
	}
	if seen.err == nil {
		seen.Found, seen.err = t.finder.Get(ctx, it.Sought(), it.Name())
	}
	if web.Status(seen.err) == http.StatusMethodNotAllowed {
		// The kind can only be created.
		seen.err = nil
	}
	if it.prefix() != "" {
		seen.Found.Ref.Name = generateName(it.prefix())
	}
	seen.Wanted = it.addressedTo(seen.Found)
	if seen.err != nil && seen.Found.Kind.Name != "" && web.Status(seen.err) != 0 {
		seen.err = fmt.Errorf("cannot read %s: %w", seen.Found.Subject(), seen.err)
	}
	object := seen.Found.Object
	if object.Exists() && shown.IsSecret(seen.Wanted) {
		shown.Learn(t.Run, object.Tree())
	}
	if seen.err == nil && object.Exists() && t.want.State != absent && (!object.Terminating() || t.want.State == patched || it.releases()) {
		seen.change, seen.err = seen.Rehearse(ctx)
	}
	return seen
}

// generateName does as the server would. Since the task knows the name, a read can tell what became of a lost reply.
func generateName(prefix string) string {
	const longestName, randomPart = 63, 5
	return prefix[:min(len(prefix), longestName-randomPart)] + rand.String(randomPart)
}

// addressedTo gives the definition with the server's spelling of its kind, and the object's own address.
func (it *item) addressedTo(found kinds.Found) jsontree.Tree {
	wanted, metadata := maps.Clone(it.Tree), maps.Clone(it.metadata())
	wanted["metadata"] = metadata
	if found.Kind.Name == "" {
		return wanted
	}
	wanted["kind"], wanted["apiVersion"] = found.Kind.Name, found.Kind.APIVersion()
	if !found.Kind.Namespaced {
		delete(metadata, "namespace")
	}
	if it.prefix() != "" {
		metadata["name"] = found.Ref.Name
	}
	if merge.For(found.Kind.Group, found.Kind.Name).Aggregates(wanted) {
		delete(wanted, "rules")
	}
	return wanted
}

// releases reports a definition that takes finalizers away, which is meant for the object that is being deleted.
func (it *item) releases() bool {
	finalizers, named := it.metadata()["finalizers"]
	left, _ := finalizers.([]any)
	return named && len(left) == 0 || it.metadata()["$deleteFromPrimitiveList/finalizers"] != nil
}

// widestReadAhead is how many items are looked at side by side.
const widestReadAhead = 12

// readAhead holds the looks at the next items. They are good only until the task writes or waits.
type readAhead struct {
	looks  map[*item]chan sight
	cancel context.CancelFunc
	// start looks at an item in the background.
	start func(*item) chan sight
	// width grows with each item that turns out unchanged, so that a task which writes much wastes few requests.
	width int
}

func (t *task) readOn(ctx context.Context, next []*item) {
	if t.ahead.looks == nil {
		ctx, cancel := context.WithCancel(ctx)
		t.ahead = readAhead{looks: map[*item]chan sight{}, cancel: cancel, start: func(it *item) chan sight {
			seen := make(chan sight, 1)
			t.Run.Go(func() {
				defer close(seen)
				seen <- t.look(ctx, it, false)
			})
			return seen
		}}
	}
	t.ahead.width = min(t.ahead.width+1, widestReadAhead)
	for _, it := range next[:min(len(next), t.ahead.width)] {
		if t.ahead.looks[it] == nil && it.usable() && it.listed == nil && it.Name() != "" {
			t.ahead.looks[it] = t.ahead.start(it)
		}
	}
}

// see gives the look that was made ahead, or a new one.
func (t *task) see(ctx context.Context, it *item, contended bool) sight {
	if ahead := t.ahead.looks[it]; ahead != nil {
		delete(t.ahead.looks, it)
		if seen, made := <-ahead; made {
			return seen
		}
	}
	return t.look(ctx, it, contended)
}

// discard returns once the looks have ended, so that none outlives the task.
func (a *readAhead) discard() {
	if a.cancel != nil {
		a.cancel()
	}
	for _, seen := range a.looks {
		<-seen
	}
	*a = readAhead{}
}
