package openstack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// Reporter hears of secrets that came from a file or a login, and of warnings. *ansible.Run is one.
type Reporter interface {
	AddSecret(secret string)
	Warn(format string, args ...any)
}

// Client calls one cloud. It logs in at its first request, and again when the token is refused.
// It is not safe for concurrent use.
type Client struct {
	settings    settings
	credentials gophercloud.AuthOptions
	reporter    Reporter
	provider    *gophercloud.ProviderClient
	transport   *lazyTLS
	token       *Token
	// kept is shared with the worker, or nil. tokenIsKept says that the token is an earlier task's.
	kept        *keptLogin
	tokenIsKept bool
	answered    bool
	// timeout is the user's limit for a request, or 0.
	timeout time.Duration
	// refusal is Keystone's 401 to a login. It is not tried again, since each wrong password counts towards a lock-out.
	refusal error
}

// NewClient reads and checks the settings. It makes no request.
func NewClient(connection *Connection, reporter Reporter) (*Client, error) {
	found, err := connection.resolve()
	if err != nil {
		return nil, err
	}
	for _, secret := range found.secrets() {
		reporter.AddSecret(secret)
	}
	client := &Client{settings: found, reporter: reporter, provider: &gophercloud.ProviderClient{}}
	client.provider.UserAgent.Prepend("settle")
	client.credentials, err = found.credentials()
	if err != nil {
		return nil, err
	}
	for _, service := range []Service{Identity, Compute} {
		if _, err := found.interfaceOf(service); err != nil {
			return nil, err
		}
	}
	client.timeout, err = found.apiTimeout()
	if err != nil {
		return nil, err
	}
	transport, err := found.transport()
	if err != nil {
		return nil, err
	}
	client.useTransport(transport)
	return client, nil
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
	Path    string
	Body    any
	Headers map[string]string
	// Microversion is the version to ask for, such as 2.69. Left out, the service answers in its oldest.
	Microversion string
	// Timeout replaces the usual limit for a request, unless the user has set one.
	Timeout time.Duration
}

func (r Request) headers() map[string]string {
	headers := map[string]string{}
	if r.Microversion != "" {
		headers["OpenStack-API-Version"] = cmp.Or(r.Service.api().microversionName, r.Service.Type) + " " + r.Microversion
	}
	maps.Copy(headers, r.Headers)
	return headers
}

// revocationSpan is how long a revocation goes on covering new tokens, since Keystone dates both in whole seconds.
// Setting a user's password or taking a role away revokes that user's tokens.
const revocationSpan = time.Second

// Do makes a request and returns its JSON reply, which a 202 or a 204 may lack. It repeats the request only with a new token:
// after a 401, or after a refusal that a kept token may have caused.
func (c *Client) Do(ctx context.Context, request Request) (gjson.Result, error) {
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
	server := request.Service.Name + " at " + strings.TrimSuffix(root, "/")
	c.provider.HTTPClient.Timeout = cmp.Or(c.timeout, request.Timeout, web.RequestTimeout)
	response, err := c.provider.Request(ctx, request.Method, root+request.Path, &gophercloud.RequestOpts{
		JSONBody: request.Body, MoreHeaders: request.headers(), KeepResponseBody: true,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	})
	if err != nil {
		return gjson.Result{}, nil, explain(server, err)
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
		return gjson.Result{}, nil, fmt.Errorf("the reply of %s was cut short: %w", server, io.ErrUnexpectedEOF)
	}
	return gjson.Result{}, nil, fmt.Errorf("%s answered with something other than JSON; check that the address is its API's", server)
}
