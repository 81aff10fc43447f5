package vsphere

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

const restSessionPath = "/com/vmware/cis/session"

// RESTConnection holds the options of the modules whose peers use the Automation API, and so take one more.
type RESTConnection struct {
	Connection
	ProxyProtocol string `option:"proxy_protocol" aliases:"protocol" choices:"http,https" doc:"With https, the connection to proxy_host is itself made with TLS. Left out, it is plain HTTP, as for the other modules. The server is always reached by HTTPS."`
}

// Settings is the Connection with the proxy's protocol.
func (r RESTConnection) Settings() Connection {
	r.proxyTLS = r.ProxyHost != "" && r.ProxyProtocol == "https"
	return r.Connection
}

// ConnectREST is Connect for a task that uses only the Automation API. It spares the SOAP login, so the client's
// other methods must not be called.
func ConnectREST(ctx context.Context, connection Connection) (*Client, error) {
	c, err := takeOrMakeClient(ctx, connection)
	if err != nil || c.restSession != "" {
		return c, err
	}
	if err := web.RetryRead(ctx, web.Transient, func() error { return c.loginREST(ctx) }); err != nil {
		c.Close(ctx)
		return nil, err
	}
	return c, nil
}

// ErrNoTags is why a standalone host cannot be asked about tags.
var ErrNoTags = errors.New("tags belong to vCenter, and a standalone host has none")

func (c *Client) loginREST(ctx context.Context) error {
	if c.loggedIn && !c.IsVCenter() {
		return ErrNoTags
	}
	// A login is seen through even when the run is cancelled, since only its reply lets us log out.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	c.restSession = ""
	var id string
	err := c.sendREST(ctx, RESTRequest{Method: http.MethodPost, Path: restSessionPath}, &id)
	switch {
	case err == nil:
		c.restSession, c.unconfirmed = id, false
		return nil
	case web.HasStatus(err, http.StatusUnauthorized):
		err = errors.New("vCenter's Automation API does not accept that user name and password")
	case web.HasStatus(err, http.StatusBadRequest, http.StatusNotFound):
		err = fmt.Errorf("%w; %w. If this is a vCenter, check that it serves its Automation API under /rest", err, ErrNoTags)
	}
	return c.failedLogin(err)
}

// authenticateREST sends the password only while there is no session, which is for the login.
func (c *Client) authenticateREST(request *http.Request) {
	if c.restSession != "" {
		request.Header.Set("vmware-api-session-id", c.restSession)
		return
	}
	request.SetBasicAuth(c.connection.Username, c.connection.Password)
	// Without this header the session's id comes as a cookie too, which would outlive the session in the jar.
	request.Header.Set("vmware-use-header-authn", "true")
}

// inRESTSession does work, after a login if there is no session or it has expired. vCenter refuses such a request unseen.
func (c *Client) inRESTSession(ctx context.Context, work func() error) error {
	if c.restSession != "" {
		err := work()
		if err == nil || web.Reason(err) != "" {
			c.unconfirmed = false
		}
		if !web.HasStatus(err, http.StatusUnauthorized) {
			return c.asConnecting(err)
		}
		runlog.From(ctx).Info("the session of the Automation API expired; logging in again")
	}
	if err := c.loginREST(ctx); err != nil {
		return c.asConnecting(err)
	}
	return work()
}

func (c *Client) logoutREST(ctx context.Context) {
	if c.restSession == "" {
		return
	}
	err := web.RetryRead(ctx, web.Transient, func() error {
		return c.sendREST(ctx, RESTRequest{Method: http.MethodDelete, Path: restSessionPath}, nil)
	})
	if err != nil {
		runlog.From(ctx).Info("cannot log out of the Automation API", "error", err)
	}
}
