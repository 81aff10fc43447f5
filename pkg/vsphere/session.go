package vsphere

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/ansible/kept"
	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// logoutTime keeps a wait's last look and the logout under 10 s together.
const logoutTime = 4 * time.Second

// session is the part of a client that a worker keeps for its next task.
type session struct {
	key       kept.Key
	server    string
	transport *http.Transport
	cookies   http.CookieJar
	content   types.ServiceContent
	// loggedIn is false after a login that failed, when there is no session to close.
	loggedIn bool
	// restSession is the id of the login to the Automation API, which is made when a task first needs it.
	restSession string
}

// client starts a task's use of the session.
func (s *session) client(connection Connection) *Client {
	client := web.NewClient(runlog.Transport(s.transport))
	client.Jar = s.cookies
	return &Client{session: s, connection: connection, http: client, names: map[Ref]string{}}
}

// Connect logs in, or takes the login that a worker has kept. The caller must Close the client.
func Connect(ctx context.Context, connection Connection) (*Client, error) {
	c, err := takeOrMakeClient(ctx, connection)
	if err != nil || c.loggedIn {
		return c, err
	}
	if err := c.open(ctx); err != nil {
		c.Close(ctx)
		return nil, err
	}
	c.unconfirmed = false
	return c, nil
}

// takeOrMakeClient sends nothing. A kept session has a SOAP login, a REST login or both.
func takeOrMakeClient(ctx context.Context, connection Connection) (*Client, error) {
	key := connection.key()
	if held, found := kept.Take[*session](ctx, key); found {
		c := held.client(connection)
		c.unconfirmed = true
		return c, nil
	}
	c, err := newClient(connection)
	if err != nil {
		return nil, err
	}
	c.key = key
	return c, nil
}

func (c *Client) open(ctx context.Context) error {
	if err := web.RetryRead(ctx, web.Transient, func() error { return c.readContent(ctx) }); err != nil {
		return err
	}
	return web.RetryRead(ctx, web.Transient, func() error { return c.login(ctx) })
}

// readContent asks the server what it is.
func (c *Client) readContent(ctx context.Context) error {
	content, err := send[types.ServiceContent](ctx, c, vimMessage(&types.RetrieveServiceContent{This: vim25.ServiceInstance}))
	if err != nil {
		return err
	}
	if content.SessionManager == nil || content.SearchIndex == nil {
		return c.notTheAPI(http.StatusOK, nil)
	}
	c.content = content
	return nil
}

func (c *Client) failedLogin(err error) error {
	return web.FailedLogin(fmt.Errorf("cannot log in as %s: %w", c.connection.Username, err))
}

func (c *Client) login(ctx context.Context) error {
	// A login is seen through even when the run is cancelled, since only its reply lets us log out.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	_, err := send[struct{}](ctx, c, vimMessage(&types.Login{
		This: *c.content.SessionManager, UserName: c.connection.Username, Password: c.connection.Password, Locale: "en_US",
	}))
	c.loggedIn = err == nil
	if err != nil {
		return c.failedLogin(err)
	}
	c.collector, c.removals, c.lostReply = Ref{}, nil, false
	return nil
}

// inSession does work, and once more after a new login if the session had expired.
// That is safe for a write too: vSphere has refused it unseen.
func (c *Client) inSession(ctx context.Context, work func() error) error {
	err := work()
	if IsFault(err, "NotAuthenticated") {
		runlog.From(ctx).Info("the session expired; logging in again")
		if err := c.renew(ctx); err != nil {
			return c.asConnecting(err)
		}
		c.unconfirmed = false
		err = work()
	}
	if c.lastSendFailed {
		return c.asConnecting(err)
	}
	c.unconfirmed = false
	return err
}

func (c *Client) renew(ctx context.Context) error {
	if c.unconfirmed {
		// The server may have been upgraded since the task that logged in.
		if err := c.readContent(ctx); err != nil {
			return c.failedLogin(err)
		}
	}
	return c.login(ctx)
}

// asConnecting reports a kept session's first failure under the step at which a new login would have met it.
func (c *Client) asConnecting(err error) error {
	if c.unconfirmed {
		return ansible.Fail(ansible.OpConnect, err)
	}
	return err
}

// removeAtClose takes the request that removes something which this task has made in the session.
// Only a kept session needs it, since a logout removes everything.
func (c *Client) removeAtClose(request any) { c.removals = append(c.removals, request) }

// Close hands the session to the worker, or logs out, even when ctx has ended.
func (c *Client) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTime)
	defer cancel()
	if kept.Enabled(ctx) && (c.loggedIn || c.restSession != "") && c.tidy(ctx) {
		kept.Keep(ctx, c.key, c.session)
		return
	}
	c.logout(ctx)
}

// tidy reports whether the session now holds nothing of this task. A request whose reply was lost may have left something.
func (c *Client) tidy(ctx context.Context) bool {
	for _, request := range c.removals {
		if c.lostReply {
			break
		}
		if _, err := send[struct{}](ctx, c, vimMessage(request)); err != nil && !IsFault(err, sessionObjectGone) {
			return false
		}
	}
	return !c.lostReply
}

// End makes a session a kept.Login.
func (s *session) End(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTime)
	defer cancel()
	s.client(Connection{}).logout(ctx)
}

// Secrets makes a session a kept.Login. Its cookie and its REST id are in no message.
func (*session) Secrets() []string { return nil }

// logout gives up quietly, since a session that cannot be closed expires by itself.
func (c *Client) logout(ctx context.Context) {
	defer c.transport.CloseIdleConnections()
	// Both logouts share one time limit, so neither waits for the other.
	var restLogout sync.WaitGroup
	restLogout.Go(func() { c.logoutREST(ctx) })
	defer restLogout.Wait()
	if !c.loggedIn {
		return
	}
	err := web.RetryRead(ctx, func(err error) bool { return web.Transient(err) && !IsFault(err, "NotAuthenticated") }, func() error {
		_, err := send[struct{}](ctx, c, vimMessage(&types.Logout{This: *c.content.SessionManager}))
		return err
	})
	if err != nil {
		runlog.From(ctx).Info("cannot log out", "error", err)
	}
}
