package novaservicewait

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/web"
)

func TestHowAWaitEnds(t *testing.T) {
	type poll func(context.Context) ([]nova.Service, error)
	absent := func(context.Context) ([]nova.Service, error) { return nil, nil }
	present := func(context.Context) ([]nova.Service, error) { return []nova.Service{up("h")}, nil }
	broken := func(context.Context) ([]nova.Service, error) { return nil, io.ErrUnexpectedEOF }
	permanent := func(context.Context) ([]nova.Service, error) { return nil, errors.New("hopeless") }
	stalled := func(ctx context.Context) ([]nova.Service, error) {
		<-ctx.Done()
		return nil, context.Cause(ctx)
	}
	const s = time.Second
	slow := func(ctx context.Context) ([]nova.Service, error) { return nil, clock.Sleep(ctx, 7*s) }
	busy := func(context.Context) ([]nova.Service, error) {
		return nil, &web.StatusError{Code: http.StatusTooManyRequests, Delay: 7 * s}
	}
	for name, test := range map[string]struct {
		// The last poll repeats.
		polls          []poll
		cancelAt, took time.Duration
		timeout        float64
		missing        int
		message        string
	}{
		"at once":                       {polls: []poll{present}},
		"after an outage":               {polls: []poll{broken, absent, present}, took: 8 * s},
		"with a poll at the end":        {polls: []poll{absent, absent, absent, present}, took: 10 * s},
		"never":                         {polls: []poll{absent}, took: 10 * s, missing: 1},
		"on what cannot be cured":       {polls: []poll{absent, permanent}, took: 4 * s, missing: 1, message: "hopeless"},
		"in an outage":                  {polls: []poll{absent, broken}, took: 10 * s, missing: 1, message: "Last seen 10s ago, at 2000-01-01T00:00:00Z: nova-compute is not registered on h"},
		"on a server that freezes":      {polls: []poll{absent, stalled}, took: 15 * s, missing: 1, message: "the server stopped answering"},
		"after one poll that stalls":    {polls: []poll{absent, stalled, absent}, took: 10 * s, missing: 1},
		"after a passing fault":         {polls: []poll{broken, absent}, took: 10 * s, missing: 1},
		"on a slow server":              {polls: []poll{slow}, took: 15 * s, missing: 1},
		"on a slow server that fails":   {polls: []poll{slow, broken}, took: 10 * s, missing: 1, message: "the server stopped answering"},
		"on a slow server that freezes": {polls: []poll{slow, stalled}, timeout: 60, took: 65 * s, missing: 1, message: "the server stopped answering"},
		"after Retry-After":             {polls: []poll{busy, present}, took: 7 * s},
		"with only a stalled poll":      {polls: []poll{stalled}, took: 15 * s, missing: 1, message: "could not be listed within 10 seconds"},
		"cancelled in an outage":        {polls: []poll{broken, stalled}, cancelAt: 5 * s, took: 5 * s, missing: 1, message: "could be listed: unexpected EOF"},
		"cancelled between polls":       {polls: []poll{absent}, cancelAt: s, took: s, missing: 1, message: "while nova-compute is not registered on h"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				if test.cancelAt > 0 {
					time.AfterFunc(test.cancelAt, cancel)
				}
				want := &options{Hosts: []string{"h"}, Binary: "nova-compute", WaitTimeout: cmp.Or(test.timeout, 10), PollInterval: 4}
				w, polls := &waiter{cloud: &openstack.Client{Run: &ansible.Run{}}, want: want}, 0
				w.list = func(ctx context.Context) ([]nova.Service, error) {
					polls++
					return test.polls[min(polls, len(test.polls))-1](ctx)
				}
				w.record(nil)
				started := time.Now()
				err := w.await(ctx)
				if took := time.Since(started); took != test.took || len(w.latest.Missing) != test.missing {
					t.Errorf("took %v with %v missing, want %v with %d", took, w.latest.Missing, test.took, test.missing)
				}
				if (err == nil) != (test.message == "") || err != nil && !strings.Contains(err.Error(), test.message) {
					t.Errorf("got %v, want %q", err, test.message)
				}
			})
		})
	}
}
