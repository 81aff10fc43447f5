package vsphere

import (
	"context"
	"io"
	"net/http"

	"settle/pkg/ansible"
	"settle/pkg/web"
)

// Session is one task's use of a login. It is not safe for concurrent use.
type Session struct {
	*login
	// Run is the task's.
	Run *ansible.Run
	// HTTP carries the login's cookie, for what the server offers outside its APIs.
	HTTP *http.Client
	// Followed lists the server's tasks that this run has seen.
	Followed []Ref

	connection Connection
	// unconfirmed says that the login was kept from an earlier task, and has not worked in this one yet.
	unconfirmed bool
	// lastSendFailed and lostReply say that the latest request, or any in this session, got no answer from vSphere.
	lastSendFailed, lostReply bool
	// replacedText says that a reply had text which XML forbids.
	replacedText bool
	// removals are the requests that remove what this task has made in a session that is kept. A logout removes everything.
	removals []any
	// collector is the property collector that the first wait makes.
	collector Ref
	names     map[Ref]string
}

// IsVCenter tells vCenter from a standalone host.
func (s *Session) IsVCenter() bool {
	return s.Content.About.ApiType == "VirtualCenter"
}

// Username is the user whom the session is logged in as.
func (s *Session) Username() string { return s.connection.Username }

// NoteName lets a later fault call an object by its stored name.
func (s *Session) NoteName(object Ref, name string) { s.names[object] = name }

// Reading does work that changes nothing, and so can be repeated after a hiccup or a new login.
func (s *Session) Reading(ctx context.Context, work func() error) error {
	return web.RetryRead(ctx, web.Transient, func() error { return s.inSession(ctx, work) })
}

// Writing does work again only when its request certainly did not arrive.
func (s *Session) Writing(ctx context.Context, work func() error) error {
	return web.ResendWrite(ctx, web.TurnedAway, func() error { return s.inSession(ctx, work) })
}

// Read sends a request that changes nothing, such as a *types.FindChild, and gives the method's return value.
func Read[V any](ctx context.Context, s *Session, request any) (value V, err error) {
	err = s.Reading(ctx, func() (err error) {
		value, err = send[V](ctx, s, vimMessage(request))
		return err
	})
	return value, err
}

// Write sends a request that must not arrive twice, and marks a definite "no" for the ledger.
func Write[V any](ctx context.Context, s *Session, request any) (value V, err error) {
	err = s.Writing(ctx, func() (err error) {
		value, err = send[V](ctx, s, vimMessage(request))
		return err
	})
	return value, ansible.RefusedIfCertain(err)
}

// Call is Write for a method that returns nothing.
func (s *Session) Call(ctx context.Context, request any) error {
	return ansible.RefusedIfCertain(s.Writing(ctx, func() error { return s.tell(ctx, request) }))
}

// CallPatiently is Call for a method that answers only when its work is done. Only ctx limits it.
func (s *Session) CallPatiently(ctx context.Context, request any) error {
	m := vimMessage(request)
	m.patient = true
	return ansible.RefusedIfCertain(s.Writing(ctx, func() error { return s.exchange(ctx, m, &struct{}{}) }))
}

// CallIdempotent makes a call that does no harm if it arrives twice, and repeats it after a passing fault.
func (s *Session) CallIdempotent(ctx context.Context, request any) error {
	return s.Reading(ctx, func() error { return s.tell(ctx, request) })
}

// fetch makes one request to either API, and reads the whole reply.
func (s *Session) fetch(request *http.Request) (*http.Response, []byte, error) {
	request.Header.Set("User-Agent", "settle.infra")
	response, err := s.HTTP.Do(request)
	if err != nil {
		return nil, nil, web.Explain(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, web.Explain(err)
	}
	return response, reply, nil
}
