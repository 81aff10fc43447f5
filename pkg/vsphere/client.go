package vsphere

import (
	"context"
	"net/http"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/web"
)

// Ref names a managed object.
type Ref = types.ManagedObjectReference

// Client is one task's use of a session. It is not safe for concurrent use.
type Client struct {
	*session
	connection Connection
	http       *http.Client
	// unconfirmed says that the session was kept from an earlier task, and has not worked in this one yet.
	unconfirmed bool
	// lastSendFailed and lostReply say that the latest request, or any in this session, got no answer from vSphere.
	lastSendFailed, lostReply bool
	// replacedText says that a reply had text which XML forbids.
	replacedText bool
	// removals are the requests that remove what this task has made in the session.
	removals []any
	// collector is the property collector that the first wait makes.
	collector Ref
	// names lets a fault name its object.
	names map[Ref]string
	// followed lists the tasks that this client has seen.
	followed []Ref
}

// IsVCenter tells vCenter from a standalone host.
func (c *Client) IsVCenter() bool {
	return c.content.About.ApiType == "VirtualCenter"
}

// reading does work that changes nothing, and so can be repeated after a hiccup.
func (c *Client) reading(ctx context.Context, work func() error) error {
	return web.RetryRead(ctx, web.Transient, func() error { return c.inSession(ctx, work) })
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
	err = web.ResendWrite(ctx, web.TurnedAway, func() error {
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
