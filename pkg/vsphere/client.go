package vsphere

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// logoutTime keeps a wait's last look and the logout under 10 s together.
const logoutTime = 4 * time.Second

// Ref names a managed object.
type Ref = types.ManagedObjectReference

// Client is one session. It is not safe for concurrent use.
type Client struct {
	connection Connection
	server     string
	transport  *http.Transport
	http       *http.Client
	content    types.ServiceContent
	// loggedIn is false after a login that failed, when there is no session to close.
	loggedIn bool
	// collector is the property collector that the first wait makes. It dies with the session.
	collector Ref
	// names lets a fault name its object.
	names map[Ref]string
	// followed lists the tasks that this client has seen.
	followed []Ref
}

// Connect logs in. The caller must Close the client.
func Connect(ctx context.Context, connection Connection) (*Client, error) {
	c, err := newClient(connection)
	if err != nil {
		return nil, err
	}
	c.content, err = read[types.ServiceContent](ctx, c, &types.RetrieveServiceContent{This: vim25.ServiceInstance})
	if err == nil && (c.content.SessionManager == nil || c.content.SearchIndex == nil) {
		err = &statusError{server: c.server, status: http.StatusOK}
	}
	if err == nil {
		err = wait.Briefly(ctx, wait.Transient, func() error { return c.login(ctx) })
	}
	if err != nil {
		c.transport.CloseIdleConnections()
		return nil, err
	}
	return c, nil
}

// IsVCenter tells vCenter from a standalone host.
func (c *Client) IsVCenter() bool {
	return c.content.About.ApiType == "VirtualCenter"
}

type loginError struct {
	user string
	err  error
}

func (e *loginError) Error() string { return fmt.Sprintf("cannot log in as %s: %v", e.user, e.err) }
func (e *loginError) Unwrap() error { return e.err }

// NotApplied holds whatever became of the login, since the request that needed it was refused unseen.
func (e *loginError) NotApplied() bool { return true }

func (c *Client) login(ctx context.Context) error {
	// A login is seen through even when the run is cancelled, since only its reply lets us log out.
	ctx, cancel := wait.Cleanup(ctx)
	defer cancel()
	_, err := send[struct{}](ctx, c, vimMessage(&types.Login{
		This: *c.content.SessionManager, UserName: c.connection.Username, Password: c.connection.Password, Locale: "en_US",
	}))
	c.loggedIn = err == nil
	if err != nil {
		return &loginError{c.connection.Username, err}
	}
	c.collector = Ref{}
	return nil
}

// Close logs out, even when ctx has ended. A session that cannot be closed expires by itself.
func (c *Client) Close(ctx context.Context) {
	defer c.transport.CloseIdleConnections()
	if !c.loggedIn {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTime)
	defer cancel()
	err := wait.Briefly(ctx, func(err error) bool { return wait.Transient(err) && !IsFault(err, "NotAuthenticated") }, func() error {
		_, err := send[struct{}](ctx, c, vimMessage(&types.Logout{This: *c.content.SessionManager}))
		return err
	})
	if err != nil {
		runlog.From(ctx).Info("cannot log out", "error", err)
	}
}

// inSession does work, and once more after a new login if the session had expired.
// That is safe for a write too: vSphere has refused it unseen.
func (c *Client) inSession(ctx context.Context, work func() error) error {
	err := work()
	if !IsFault(err, "NotAuthenticated") || c.content.SessionManager == nil {
		return err
	}
	runlog.From(ctx).Info("the session expired; logging in again")
	if err := c.login(ctx); err != nil {
		return err
	}
	return work()
}

// reading does work that changes nothing, and so can be repeated after a hiccup.
func (c *Client) reading(ctx context.Context, work func() error) error {
	return wait.Briefly(ctx, wait.Transient, func() error { return c.inSession(ctx, work) })
}

func read[V any](ctx context.Context, c *Client, request any) (value V, err error) {
	err = c.reading(ctx, func() (err error) {
		value, err = send[V](ctx, c, vimMessage(request))
		return err
	})
	return value, err
}

// write sends a request again only when it certainly did not arrive, and marks a definite "no" for the ledger.
func write[V any](ctx context.Context, c *Client, m message) (value V, err error) {
	err = wait.Resend(ctx, wait.TurnedAway, func() error {
		return c.inSession(ctx, func() (err error) {
			value, err = send[V](ctx, c, m)
			return err
		})
	})
	return value, ansible.RefusedIfCertain(err)
}

// Call makes a write that is not a task.
func (c *Client) Call(ctx context.Context, request any) error {
	_, err := write[struct{}](ctx, c, vimMessage(request))
	return err
}

// CallPatiently is Call for a method that answers only when its work is done. Only ctx limits it.
func (c *Client) CallPatiently(ctx context.Context, request any) error {
	m := vimMessage(request)
	m.patient = true
	_, err := write[struct{}](ctx, c, m)
	return err
}
