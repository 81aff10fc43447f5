package openstack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/openstack/cloudconfig"
	"settle/pkg/web"
)

// Client calls one cloud. It logs in at its first request, and again when the token is refused.
// It is not safe for concurrent use.
type Client struct {
	// Run is the task that the client serves.
	Run *ansible.Run

	settings    cloudconfig.Settings
	credentials gophercloud.AuthOptions
	provider    *gophercloud.ProviderClient
	transport   *lazyTLS
	token       *Token
	// kept is shared with the worker, or nil. tokenIsKept says that the token is an earlier task's.
	kept        *keptLogin
	tokenIsKept bool
	answered    bool
	// inWait says that a wait repeats the reads, so that the client does not.
	inWait bool
	// timeout is the user's limit for a request, or 0.
	timeout time.Duration
	// refusal is Keystone's 401 to a login. It is not tried again, since each wrong password counts towards a lock-out.
	refusal error
}

// Starter is an options struct whose task may have nothing to ask, and then needs no cloud.
type Starter[R any] interface {
	// Start fills in the result as it stands before any answer, and reports whether there is anything to ask.
	Start(out *R) bool
}

// Define makes a module whose options embed Connection. Its job gets a client that has made no request, and opens
// with Connect, or with Await if an outage of Keystone is to be waited out too.
func Define[O, R any, P interface {
	*O
	connection() *Connection
}](docs ansible.Docs, job func(ctx context.Context, cloud *Client, want *O, out *R) error) ansible.Module {
	return ansible.Define(docs, func(ctx context.Context, run *ansible.Run, want *O, out *R) error {
		if starter, ok := any(want).(Starter[R]); ok && !starter.Start(out) {
			return nil
		}
		cloud, err := NewClient(P(want).connection(), run)
		if err != nil {
			return err
		}
		return job(ctx, cloud, want, out)
	})
}

func (c *Connection) connection() *Connection { return c }

// NewClient reads and checks the settings. It makes no request.
func NewClient(connection *Connection, run *ansible.Run) (*Client, error) {
	found, err := cloudconfig.Resolve(connection.Cloud, connection.settings(), connection.FallbackAuth.settings())
	if err != nil {
		return nil, err
	}
	for _, secret := range found.Secrets() {
		run.AddSecret(secret)
	}
	c := &Client{Run: run, settings: found, provider: &gophercloud.ProviderClient{}}
	c.provider.UserAgent.Prepend("settle")
	credentials, credentialsErr := found.Credentials()
	_, identityErr := c.interfaceOf(Identity)
	_, computeErr := c.interfaceOf(Compute)
	timeout, timeoutErr := apiTimeout(found["api_timeout"])
	trust, trustErr := tlsSettingsOf(found)
	if err := cmp.Or(credentialsErr, identityErr, computeErr, timeoutErr, trustErr); err != nil {
		return nil, err
	}
	credentials.IdentityEndpoint = identityRoot(credentials.IdentityEndpoint)
	c.credentials, c.timeout = credentials, timeout
	c.useTransport(&lazyTLS{trust: trust, plain: newTransport(nil)})
	return c, nil
}

// Region is the configured region, or "".
func (c *Client) Region() string {
	return c.settings["region_name"]
}

// Request is one call to a service.
type Request struct {
	Service Service
	Method  string
	// Path is below the service's root, with its parts and its query already escaped.
	Path string
	Body any
	// Microversion is the version to ask for, such as 2.69. Left out, the service answers in its oldest.
	Microversion string
	// Timeout replaces the usual limit for a request, unless the user has set one.
	Timeout time.Duration
}

func (r Request) headers() map[string]string {
	if r.Microversion == "" {
		return nil
	}
	return map[string]string{"OpenStack-API-Version": cmp.Or(r.Service.api().microversionName, r.Service.Type) + " " + r.Microversion}
}

// revocationSpan is how long a revocation goes on covering new tokens, since Keystone dates both in whole seconds.
// Setting a user's password or taking a role away revokes that user's tokens.
const revocationSpan = time.Second

// do makes a request and returns its JSON reply, which a 202 or a 204 may lack. It repeats the request only with a new token:
// after a 401, or after a refusal that a kept token may have caused.
func (c *Client) do(ctx context.Context, request Request) (gjson.Result, error) {
	defer noteKeystoneWrite(ctx, request)
	c.adoptKept(ctx)
	hadToken := c.token != nil
	reply, err := c.send(ctx, request)
	if web.Status(err) == http.StatusUnauthorized && hadToken || c.mayBeStale(err) {
		c.dropToken()
		reply, err = c.send(ctx, request)
	}
	if web.Status(err) == http.StatusUnauthorized && clock.Sleep(ctx, revocationSpan) == nil {
		c.dropToken()
		reply, err = c.send(ctx, request)
	}
	switch web.Status(err) {
	case http.StatusUnauthorized:
		err = fmt.Errorf("%w to a token that was just issued; check that it uses the Keystone at %s", err, c.credentials.IdentityEndpoint)
	case http.StatusForbidden:
		err = fmt.Errorf("%w. %s", err, c.token.explainForbidden(request.Service))
	}
	return reply, err
}

func (c *Client) send(ctx context.Context, request Request) (gjson.Result, error) {
	root, err := c.Endpoint(ctx, request.Service)
	if err != nil {
		return gjson.Result{}, err
	}
	reply, _, err := c.exchange(ctx, root, request)
	c.answered = c.answered || err == nil || web.Status(err) != 0 && !web.Transient(err) && web.Status(err) != http.StatusUnauthorized
	return reply, err
}

func (c *Client) exchange(ctx context.Context, root string, request Request) (gjson.Result, http.Header, error) {
	c.provider.HTTPClient.Timeout = cmp.Or(c.timeout, request.Timeout, web.RequestTimeout)
	response, err := c.provider.Request(ctx, request.Method, root+request.Path, &gophercloud.RequestOpts{
		JSONBody: request.Body, MoreHeaders: request.headers(), KeepResponseBody: true,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	})
	if err != nil {
		return gjson.Result{}, nil, explain(request.Service, root, err)
	}
	defer func() { _ = response.Body.Close() }()
	var body strings.Builder
	body.Grow(int(min(max(response.ContentLength, 0), web.ReplyLimit)))
	if _, err := io.Copy(&body, response.Body); err != nil {
		return gjson.Result{}, nil, web.Explain(err)
	}
	reply := gjson.Parse(body.String())
	switch {
	case response.StatusCode == http.StatusAccepted, response.StatusCode == http.StatusNoContent, reply.IsObject() && gjson.Valid(reply.Raw):
		return reply, response.Header, nil
	case reply.IsObject() || body.Len() == 0:
		return gjson.Result{}, nil, fmt.Errorf("the reply of %s was cut short: %w", request.Service.at(root), io.ErrUnexpectedEOF)
	}
	return gjson.Result{}, nil, fmt.Errorf("%s answered with something other than JSON; check that the address is its API's", request.Service.at(root))
}
