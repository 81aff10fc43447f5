// Package kept holds a worker's logins between its tasks. The store travels in the context.
// Without one, as in a process that runs a single task, nothing is found and nothing is kept.
package kept

import (
	"context"
	"slices"
	"sync"
)

// mostLogins bounds the sessions and connections of a play that goes through many servers or users.
const mostLogins = 16

// Login is what a client keeps: credentials, connections and catalogs, and nothing that it read about an object.
type Login interface {
	// End logs out and closes the connections. It limits its own time.
	End(ctx context.Context)
	// Secrets are masked in every later task.
	Secrets() []string
}

type entry struct {
	key   Key
	login Login
}

// Store is one worker's logins. It is safe for concurrent use.
type Store struct {
	runFolder string

	mu sync.Mutex
	// entries are in the order of their last use.
	entries []entry
	stretch string
}

// NewStore takes the private folder that all workers of one playbook share.
func NewStore(runFolder string) *Store { return &Store{runFolder: runFolder} }

type contextKey struct{}

// With gives a task the store.
func With(ctx context.Context, store *Store) context.Context {
	return context.WithValue(ctx, contextKey{}, store)
}

func storeOf(ctx context.Context) *Store {
	store, _ := ctx.Value(contextKey{}).(*Store)
	return store
}

// Enabled reports whether the task runs in a worker.
func Enabled(ctx context.Context) bool { return storeOf(ctx) != nil }

// Enter notes the stretch of the task that begins: a name that tasks share only if no task of another collection,
// which could have changed anything on the controller, has run between them.
func (s *Store) Enter(stretch string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stretch = stretch
}

// Stretch is what Enter noted. The task must run in a worker.
func Stretch(ctx context.Context) string {
	store := storeOf(ctx)
	store.mu.Lock()
	defer store.mu.Unlock()
	return store.stretch
}

// Take removes a login from the store. The caller must Keep it again, or End it.
func Take[L Login](ctx context.Context, key Key) (login L, found bool) {
	store := storeOf(ctx)
	if store == nil {
		return login, false
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	for i, candidate := range store.entries {
		if login, found = candidate.login.(L); found && candidate.key == key {
			store.entries = slices.Delete(store.entries, i, i+1)
			return login, true
		}
	}
	var none L
	return none, false
}

// Keep stores a login for later tasks. If it returns false there is no worker, and the login is still the caller's.
func Keep(ctx context.Context, key Key, login Login) bool {
	store := storeOf(ctx)
	if store == nil {
		return false
	}
	if oldest := store.add(entry{key, login}); oldest != nil {
		oldest.End(ctx)
	}
	return true
}

// add returns the login that no longer fits, if any.
func (s *Store) add(added entry) (oldest Login) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = append(s.entries, added)
	if len(s.entries) > mostLogins {
		oldest = s.entries[0].login
		s.entries = slices.Delete(s.entries, 0, 1)
	}
	return oldest
}

// Secrets lists the tokens of the kept logins.
func (s *Store) Secrets() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var secrets []string
	for _, each := range s.entries {
		secrets = append(secrets, each.login.Secrets()...)
	}
	return secrets
}

// Close ends all logins at once, so that a server that hangs delays no other.
func (s *Store) Close(ctx context.Context) {
	s.mu.Lock()
	entries := s.entries
	s.entries = nil
	s.mu.Unlock()
	var ending sync.WaitGroup
	for _, each := range entries {
		ending.Go(func() { each.login.End(ctx) })
	}
	ending.Wait()
}
