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

// login is the part of a Session that a worker keeps for its next task.
type login struct {
	// Server is the host and the port, and Transport has the proxy and the TLS settings to reach it with.
	Server    string
	Transport *http.Transport
	// Content names the server and its managers. It is empty without a SOAP login.
	Content types.ServiceContent

	key     kept.Key
	cookies http.CookieJar
	// loggedIn is false after a login that failed, when there is no session to close.
	loggedIn bool
	// restSession is the id of the login to the Automation API, which is made when a task first needs it.
	restSession string
}

// use starts a task's use of the login.
func (l *login) use(connection Connection) *Session {
	client := web.NewClient(runlog.Transport(l.Transport))
	client.Jar = l.cookies
	return &Session{login: l, connection: connection, HTTP: client, names: map[Ref]string{}}
}

// Connect logs in, or takes the login that a worker has kept. The caller must Close the session.
func Connect(ctx context.Context, run *ansible.Run, options Options) (s *Session, err error) {
	connection := options.settings()
	key := connection.key()
	// A kept login is for SOAP, REST or both.
	held, found := kept.Take[*login](ctx, key)
	if !found {
		if held, err = newLogin(connection, key); err != nil {
			return nil, err
		}
	}
	s = held.use(connection)
	s.Run, s.unconfirmed = run, found
	switch {
	case options.NeedsSOAP() && !s.loggedIn:
		if err = web.RetryRead(ctx, web.Transient, func() error { return s.readContent(ctx) }); err == nil {
			err = web.RetryRead(ctx, web.Transient, func() error { return s.logIn(ctx) })
		}
		s.unconfirmed = false
	case !options.NeedsSOAP() && s.restSession == "":
		err = web.RetryRead(ctx, web.Transient, func() error { return s.logInREST(ctx) })
	}
	if err != nil {
		s.Close(ctx)
		return nil, err
	}
	return s, nil
}

// readContent asks the server what it is.
func (s *Session) readContent(ctx context.Context) error {
	content, err := send[types.ServiceContent](ctx, s, vimMessage(&types.RetrieveServiceContent{This: vim25.ServiceInstance}))
	if err != nil {
		return err
	}
	if content.SessionManager == nil || content.SearchIndex == nil {
		return s.notTheAPI(http.StatusOK, nil)
	}
	s.Content = content
	return nil
}

func (s *Session) failedLogin(err error) error {
	return web.FailedLogin(fmt.Errorf("cannot log in as %s: %w", s.Username(), err))
}

func (s *Session) logIn(ctx context.Context) error {
	// A login is seen through even when the run is cancelled, since only its reply lets us log out.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	err := s.tell(ctx, &types.Login{
		This: *s.Content.SessionManager, UserName: s.Username(), Password: s.connection.Password, Locale: "en_US",
	})
	s.loggedIn = err == nil
	if err != nil {
		return s.failedLogin(err)
	}
	s.collector, s.removals, s.lostReply = Ref{}, nil, false
	return nil
}

// inSession does work, and once more after a new login if the session had expired.
// That is safe for a write too: vSphere has refused it unseen.
func (s *Session) inSession(ctx context.Context, work func() error) error {
	err := work()
	if IsFault(err, "NotAuthenticated") {
		runlog.From(ctx).Info("the session expired; logging in again")
		if err := s.renew(ctx); err != nil {
			return s.asConnecting(err)
		}
		s.unconfirmed = false
		err = work()
	}
	if s.lastSendFailed {
		return s.asConnecting(err)
	}
	s.unconfirmed = false
	return err
}

func (s *Session) renew(ctx context.Context) error {
	if s.unconfirmed {
		// The server may have been upgraded since the task that logged in.
		if err := s.readContent(ctx); err != nil {
			return s.failedLogin(err)
		}
	}
	return s.logIn(ctx)
}

// asConnecting reports a kept session's first failure under the step at which a new login would have met it.
func (s *Session) asConnecting(err error) error {
	if s.unconfirmed {
		return ansible.Fail(ansible.OpConnect, err)
	}
	return err
}

// CreateTemporary makes an object that lives as long as the session, such as a collector. destroy gives the request
// with which Close removes it. It sends once, so it is for the targets of a Watcher.
func (s *Session) CreateTemporary(ctx context.Context, create any, destroy func(Ref) any) (Ref, error) {
	made, err := send[Ref](ctx, s, vimMessage(create))
	if err == nil {
		s.removals = append(s.removals, destroy(made))
	}
	return made, err
}

// Close hands the session to the worker, or logs out, even when ctx has ended.
func (s *Session) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTime)
	defer cancel()
	if kept.Enabled(ctx) && (s.loggedIn || s.restSession != "") && s.tidy(ctx) {
		kept.Keep(ctx, s.key, s.login)
		return
	}
	s.logout(ctx)
}

// tidy reports whether the session now holds nothing of this task. A request whose reply was lost may have left something.
func (s *Session) tidy(ctx context.Context) bool {
	for _, request := range s.removals {
		if s.lostReply {
			break
		}
		if err := s.tell(ctx, request); err != nil && !IsFault(err, sessionObjectGone) {
			return false
		}
	}
	return !s.lostReply
}

// End makes it a kept.Login.
func (l *login) End(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutTime)
	defer cancel()
	l.use(Connection{}).logout(ctx)
}

// Secrets makes it a kept.Login. Its cookie and its REST id are in no message.
func (*login) Secrets() []string { return nil }

// logout gives up quietly, since a session that cannot be closed expires by itself.
func (s *Session) logout(ctx context.Context) {
	defer s.Transport.CloseIdleConnections()
	// Both logouts share one time limit, so neither waits for the other.
	var restLogout sync.WaitGroup
	restLogout.Go(func() { s.logoutREST(ctx) })
	defer restLogout.Wait()
	if !s.loggedIn {
		return
	}
	err := web.RetryRead(ctx, func(err error) bool { return web.Transient(err) && !IsFault(err, "NotAuthenticated") }, func() error {
		return s.tell(ctx, &types.Logout{This: *s.Content.SessionManager})
	})
	if err != nil {
		runlog.From(ctx).Info("cannot log out", "error", err)
	}
}
