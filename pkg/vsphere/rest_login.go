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

// settings is the Connection with the proxy's protocol.
func (r RESTConnection) settings() Connection {
	r.proxyTLS = r.ProxyHost != "" && r.ProxyProtocol == "https"
	return r.Connection
}

// NeedsSOAP spares the SOAP login, so the session can make only REST calls. A module that makes both overrides it.
func (RESTConnection) NeedsSOAP() bool { return false }

// ErrNoTags is why a standalone host cannot be asked about tags.
var ErrNoTags = errors.New("tags belong to vCenter, and a standalone host has none")

func (s *Session) logInREST(ctx context.Context) error {
	if s.loggedIn && !s.IsVCenter() {
		return ErrNoTags
	}
	// A login is seen through even when the run is cancelled, since only its reply lets us log out.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	s.restSession = ""
	var id string
	err := s.sendREST(ctx, RESTRequest{Method: http.MethodPost, Path: restSessionPath}, &id)
	switch {
	case err == nil:
		s.restSession, s.unconfirmed = id, false
		return nil
	case web.HasStatus(err, http.StatusUnauthorized):
		err = errors.New("vCenter's Automation API does not accept that user name and password")
	case web.HasStatus(err, http.StatusBadRequest, http.StatusNotFound):
		err = fmt.Errorf("%w; %w. If this is a vCenter, check that it serves its Automation API under /rest", err, ErrNoTags)
	}
	return s.failedLogin(err)
}

// authenticateREST sends the password only while there is no session, which is for the login.
func (s *Session) authenticateREST(request *http.Request) {
	if s.restSession != "" {
		request.Header.Set("vmware-api-session-id", s.restSession)
		return
	}
	request.SetBasicAuth(s.Username(), s.connection.Password)
	// Without this header the session's id comes as a cookie too, which would outlive the session in the jar.
	request.Header.Set("vmware-use-header-authn", "true")
}

// inRESTSession does work, after a login if there is no session or it has expired. vCenter refuses such a request unseen.
func (s *Session) inRESTSession(ctx context.Context, work func() error) error {
	if s.restSession != "" {
		err := work()
		if err == nil || web.Reason(err) != "" {
			s.unconfirmed = false
		}
		if !web.HasStatus(err, http.StatusUnauthorized) {
			return s.asConnecting(err)
		}
		runlog.From(ctx).Info("the session of the Automation API expired; logging in again")
	}
	if err := s.logInREST(ctx); err != nil {
		return s.asConnecting(err)
	}
	return work()
}

func (s *Session) logoutREST(ctx context.Context) {
	if s.restSession == "" {
		return
	}
	err := web.RetryRead(ctx, web.Transient, func() error {
		return s.sendREST(ctx, RESTRequest{Method: http.MethodDelete, Path: restSessionPath}, nil)
	})
	if err != nil {
		runlog.From(ctx).Info("cannot log out of the Automation API", "error", err)
	}
}
