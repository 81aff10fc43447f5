package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/web"
)

// pollSeconds keeps a long poll under the limit of a request, and under any proxy's idle limit.
const pollSeconds = 20

// Target is an object and the properties of it to watch.
type Target struct {
	Ref   Ref
	Paths []string
}

// Seen holds the watched properties of each target that exists.
type Seen map[Ref]map[string]any

// Watcher is the wait.Source of what the server pushes. It starts over after a dropped connection or an expired session.
type Watcher struct {
	Session *Session
	// Targets is asked at each start, since some objects live only as long as a session.
	Targets func(context.Context) ([]Target, error)
	// Seen is the latest news.
	Seen Seen
}

// Follow reads the targets' state, and then each change.
func (w *Watcher) Follow(ctx context.Context, over func() bool) error {
	s := w.Session
	return web.RetryLong(ctx, web.Transient, func(progressed func()) error {
		return s.inSession(ctx, func() error {
			targets, err := w.Targets(ctx)
			if err != nil {
				return err
			}
			err = s.watchOnce(ctx, targets, func(seen Seen) bool {
				progressed()
				w.Seen = seen
				return over()
			})
			if err != nil {
				// The server may still hold the poll that broke, and a collector serves one at a time.
				s.collector = Ref{}
			}
			return err
		})
	})
}

// LookAgain reads the targets' state once.
func (w *Watcher) LookAgain(ctx context.Context, over func() bool) error {
	return w.Follow(ctx, func() bool {
		over()
		return true
	})
}

// Fixed gives a Watcher targets that outlive a session.
func Fixed(targets ...Target) func(context.Context) ([]Target, error) {
	return func(context.Context) ([]Target, error) { return targets, nil }
}

// watchOnce leaves its filter to go with the collector, which saves a request.
func (s *Session) watchOnce(ctx context.Context, targets []Target, check func(Seen) bool) (err error) {
	if s.collector == (Ref{}) {
		create := &types.CreatePropertyCollector{This: s.Content.PropertyCollector}
		destroy := func(made Ref) any { return &types.DestroyPropertyCollector{This: made} }
		if s.collector, err = s.CreateTemporary(ctx, create, destroy); err != nil {
			return err
		}
	}
	filter, err := send[Ref](ctx, s, vimMessage(&types.CreateFilter{This: s.collector, Spec: watchFilter(targets)}))
	if err != nil {
		return err
	}
	seen := Seen{}
	poll := types.WaitForUpdatesEx{This: s.collector, Options: &types.WaitOptions{MaxWaitSeconds: new(int32(pollSeconds))}}
	for {
		updates, err := send[*types.UpdateSet](ctx, s, vimMessage(&poll))
		if err != nil {
			return err
		}
		if updates != nil {
			if err := s.unreadable(updates); err != nil {
				return err
			}
			poll.Version = updates.Version
			seen.update(filter, updates)
			if updates.Truncated != nil && *updates.Truncated {
				continue
			}
		}
		if check(seen) {
			return nil
		}
	}
}

// unreadable finds an expired session or a missing privilege, which would otherwise look like an unset property.
func (s *Session) unreadable(updates *types.UpdateSet) error {
	for _, filtered := range updates.FilterSet {
		for _, object := range filtered.ObjectSet {
			if err := s.Withheld(object.Obj, object.MissingSet, OfKind("NotAuthenticated", "NoPermission")); err != nil {
				return err
			}
		}
	}
	return nil
}

func watchFilter(targets []Target) types.PropertyFilterSpec {
	spec := types.PropertyFilterSpec{ReportMissingObjectsInResults: new(true)}
	for i, target := range targets {
		spec.ObjectSet = append(spec.ObjectSet, types.ObjectSpec{Obj: target.Ref})
		if i == 0 || target.Ref.Type != targets[i-1].Ref.Type {
			spec.PropSet = append(spec.PropSet, Properties(target.Ref.Type, target.Paths...))
		}
	}
	return spec
}

func (s Seen) update(filter Ref, updates *types.UpdateSet) {
	for _, filtered := range updates.FilterSet {
		if filtered.Filter.Value != filter.Value {
			continue
		}
		for _, object := range filtered.ObjectSet {
			ref := Bare(object.Obj)
			if object.Kind == types.ObjectUpdateKindLeave {
				delete(s, ref)
				continue
			}
			if s[ref] == nil {
				s[ref] = map[string]any{}
			}
			for _, change := range object.ChangeSet {
				s[ref][change.Name] = change.Val
			}
		}
	}
}
