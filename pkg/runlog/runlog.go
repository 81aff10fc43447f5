// Package runlog is a run's progress, for its log and for the console. It travels in the context, so that clients and waits can write to it.
package runlog

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// HeartbeatInterval is the longest that the log stays silent.
const HeartbeatInterval = 30 * time.Second

type contextKey struct{}

type log struct {
	logger *slog.Logger
	mu     sync.Mutex
	state  string
}

// Start returns a context that logs to out until stop is called. With requests, each request is logged too.
// Every value passes through mask before it is written.
func Start(ctx context.Context, out io.Writer, module string, requests bool, mask func(string) string) (_ context.Context, stop func()) {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); attr.Key != slog.LevelKey && (kind == slog.KindString || kind == slog.KindAny) {
			attr.Value = slog.StringValue(mask(attr.Value.String()))
		}
		return attr
	}}
	if requests {
		options.Level = slog.LevelDebug
	}
	current := &log{logger: slog.New(slog.NewTextHandler(out, options)).With("module", module)}
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() { current.beat(done) })
	return context.WithValue(ctx, contextKey{}, current), func() {
		close(done)
		beating.Wait()
	}
}

// About names the run's object in every later line, so that forks can share a file.
func About(ctx context.Context, object string) {
	if current, ok := ctx.Value(contextKey{}).(*log); ok && object != "" {
		current.mu.Lock()
		defer current.mu.Unlock()
		current.logger = current.logger.With("object", object)
	}
}

func (l *log) beat(done <-chan struct{}) {
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			l.mu.Lock()
			l.logger.Info("still running", "state", l.state)
			l.mu.Unlock()
		}
	}
}

// From returns the run's logger, which discards everything when the task has no log_file.
func From(ctx context.Context) *slog.Logger {
	if current, ok := ctx.Value(contextKey{}).(*log); ok {
		current.mu.Lock()
		defer current.mu.Unlock()
		return current.logger
	}
	return slog.New(slog.DiscardHandler)
}

// State records what a wait sees now. Only a change is logged; the heartbeat repeats the latest.
func State(ctx context.Context, state string) {
	StateInBrief(ctx, state, state)
}

// StateInBrief is State with fewer words for the console than for the log.
func StateInBrief(ctx context.Context, state, brief string) {
	updateConsole(ctx, func(c *console) { c.state = brief })
	current, ok := ctx.Value(contextKey{}).(*log)
	if !ok {
		return
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	if state != current.state {
		current.state = state
		current.logger.Info("waiting", "state", state)
	}
}

// Transport logs each request's method, URL and status, and never its headers or body.
func Transport(next http.RoundTripper) http.RoundTripper {
	return transport{next}
}

type transport struct{ next http.RoundTripper }

// WrappedRoundTripper lets client-go reach the connections, to close them.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	started := time.Now()
	response, err := t.next.RoundTrip(request)
	outcome := slog.Any("error", err)
	if err == nil {
		outcome = slog.Int("status", response.StatusCode)
	}
	// The query is ours and holds no secret. Inside the URL its values would be masked.
	address := url.URL{Scheme: request.URL.Scheme, Host: request.URL.Host, Path: request.URL.Path}
	From(request.Context()).Debug("request", "method", request.Method, "url", address.String(), "query", request.URL.RawQuery, outcome, "took", time.Since(started))
	return response, err
}
