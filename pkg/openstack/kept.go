package openstack

import (
	"context"
	"net/http"
	"time"

	"settle/pkg/ansible/kept"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

const (
	// keystoneSystem is the name under which workers tell each other of a write to Keystone.
	keystoneSystem = "keystone"
	// longestReuse leaves a token most of its life, since nova goes on using it while it moves a server.
	longestReuse = 10 * time.Minute
)

// keptLogin is what a worker keeps for its next task.
type keptLogin struct {
	transport *lazyTLS
	// token is nil while there is none to reuse.
	token *Token
	id    string
	// reuseUntil is on this machine's clock, and keystoneWrites is the playbook's count from before the login.
	reuseUntil     time.Time
	keystoneWrites int64
}

// End leaves the token to expire, as a task with no worker does. Revoking it would fail what nova still does with it.
func (l *keptLogin) End(context.Context) { l.transport.closeIdleConnections() }

func (l *keptLogin) Secrets() []string { return []string{l.id} }

// adoptKept takes over the worker's connections and token at the client's first request, or hands it the client's own.
func (c *Client) adoptKept(ctx context.Context) {
	if c.kept != nil || !kept.Enabled(ctx) {
		return
	}
	key := kept.KeyOf(c.settings, c.transport.trust.fileContents())
	held, found := kept.Take[*keptLogin](ctx, key)
	if !found {
		held = &keptLogin{transport: c.transport}
	}
	kept.Keep(ctx, key, held)
	c.kept = held
	c.useTransport(held.transport)
	if held.token != nil && time.Now().Before(held.reuseUntil) && held.keystoneWrites == kept.Changes(ctx, keystoneSystem) {
		c.Run.AddSecret(held.id)
		c.provider.SetToken(held.id)
		c.token, c.tokenIsKept = held.token, true
	}
}

func (c *Client) useTransport(transport *lazyTLS) {
	c.transport = transport
	c.provider.HTTPClient = *web.NewClient(runlog.Transport(transport))
}

// keepToken offers the new token to later tasks.
func (c *Client) keepToken(life time.Duration, keystoneWrites int64) {
	if c.kept != nil {
		c.kept.token, c.kept.id, c.kept.keystoneWrites = c.token, c.provider.Token(), keystoneWrites
		c.kept.reuseUntil = time.Now().Add(min(life/2, longestReuse))
	}
}

// dropToken makes the next request log in, in this task or a later one.
func (c *Client) dropToken() {
	c.token, c.tokenIsKept = nil, false
	if c.kept != nil {
		c.kept.token = nil
	}
}

// mayBeStale reports whether a new login may cure a request that was not acted on: since the kept token was issued,
// its user may have got a role, or the service another address.
func (c *Client) mayBeStale(err error) bool {
	return c.tokenIsKept && (web.Status(err) == http.StatusForbidden || web.NotSent(err) && !web.Abandoned(err) && web.RetryAfter(err) == 0)
}

// noteKeystoneWrite makes every worker of the playbook log in again, since the write may have changed a role or the catalog.
func noteKeystoneWrite(ctx context.Context, request Request) {
	if request.Service != Identity || request.Method == http.MethodGet || request.Method == http.MethodHead || request.Path == "auth/tokens" {
		return
	}
	if err := kept.NoteChange(ctx, keystoneSystem); err != nil {
		runlog.From(ctx).Info("cannot tell the other workers of a write to Keystone", "error", err)
	}
}

// Answered reports whether any server has served this client. Until then, a failure with a kept token is one to connect.
func (c *Client) Answered() bool { return c.answered }
