// Package kube is a small Kubernetes client: client-go's configuration and authentication, and plain JSON over it.
//
// It does not use client-go's REST client, so that one set of rules, in package web, decides what is sent again.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"github.com/tidwall/gjson"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"settle/pkg/ansible"
	"settle/pkg/kube/credplugin"
	"settle/pkg/kube/kubeconfig"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// Client talks to one API server. It is safe for concurrent use.
type Client struct {
	// Config is for what needs its own transport, such as pod exec.
	Config *rest.Config
	// Server is the API server's URL, with no slash at the end.
	Server string
	// Discovered is where package kinds keeps what the server serves. It lasts as long as the login.
	Discovered *sync.Map

	http *http.Client
	run  kubeconfig.Reporter
	// asked says that a request was made, and admitted that the server has answered one with anything but a 401.
	asked, admitted atomic.Bool
}

var silenceKlog = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Open prepares a client, with the connections and the credential that a worker has kept. It makes no request.
func Open(ctx context.Context, connection Connection, run kubeconfig.Reporter) (*Client, error) {
	silenceKlog()
	connection, err := connection.resolve()
	if err != nil {
		return nil, err
	}
	config, err := connection.load(run)
	if err != nil {
		return nil, err
	}
	if err := connection.override(config); err != nil {
		return nil, err
	}
	tlsFiles, err := kubeconfig.ReadWithinLimit(config.CAFile, config.CertFile, config.KeyFile)
	if err != nil {
		return nil, err
	}
	run.AddSecret(config.BearerToken)
	run.AddSecret(config.Password)
	config.UserAgent = "settle"
	config.Wrap(runlog.Transport)
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, errors.New("the server in the kubeconfig is not a URL such as https://HOST:6443")
	}
	login, err := connection.loginFor(ctx, config, server, tlsFiles)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificates or credentials: %w", err)
	}
	return &Client{
		Config: login.config, Server: strings.TrimRight(server.String(), "/"), Discovered: &login.discovered,
		run: run, http: web.NewClient(login.transport),
	}, nil
}

// Request is one call of the API. The zero Method is GET, and Body is sent as JSON.
type Request struct {
	Method      string
	Ref         Ref
	Query       url.Values
	ContentType string
	// Accept is application/json unless given.
	Accept string
	Body   any
	// RefusesPage is for a reply that may be any text, and so could not be told from a proxy's login page by its body.
	RefusesPage bool
}

// fetch makes one request with a time limit, and reads that many bytes of the answer at most.
func (c *Client) fetch(ctx context.Context, r Request, most int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	response, err := c.Stream(ctx, r)
	if err != nil {
		return nil, err
	}
	return readAndClose(response, most)
}

func readAndClose(response io.ReadCloser, most int64) ([]byte, error) {
	defer func() { _ = response.Close() }()
	body, err := io.ReadAll(io.LimitReader(response, most))
	if err != nil {
		return nil, web.Explain(err)
	}
	return body, nil
}

// call makes one request, and returns the object that answers it.
func (c *Client) call(ctx context.Context, r Request) (Object, error) {
	// The transport refuses a reply over web.ReplyLimit.
	body, err := c.fetch(ctx, r, math.MaxInt64)
	if err != nil {
		return Object{}, err
	}
	object := c.parse(body)
	if !gjson.ValidBytes(body) || !object.Get("metadata").IsObject() {
		return Object{}, c.NotKubernetes()
	}
	return object, nil
}

// NotKubernetes is the error of a reply that is not the API's.
func (c *Client) NotKubernetes() error {
	return fmt.Errorf("the reply from %s is not a Kubernetes object; check host", c.Server)
}

// Stream makes one request with no time limit, and returns the body of a successful response.
func (c *Client) Stream(ctx context.Context, r Request) (io.ReadCloser, error) {
	response, err := c.send(ctx, r)
	if err == nil && response.StatusCode == http.StatusUnauthorized && c.Config.ExecProvider != nil {
		// The 401 has made client-go fetch a new credential. Nothing was applied, so a write may be resent too.
		_ = response.Body.Close()
		response, err = c.send(ctx, r)
	}
	if err != nil {
		return nil, web.Explain(err)
	}
	if response.StatusCode != http.StatusUnauthorized {
		c.admitted.Store(true)
	}
	warnings, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning"))
	for _, warning := range warnings {
		c.run.Warn("The API server warns: %s", warning.Text)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		if r.RefusesPage && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			_ = response.Body.Close()
			return nil, c.NotKubernetes()
		}
		return response.Body, nil
	}
	// A refused patch comes back with the whole object before the reason.
	body, err := readAndClose(response.Body, itemLimit)
	if err != nil {
		return nil, err
	}
	return nil, ReplyError(response.StatusCode, response.Header, gjson.ParseBytes(body))
}

func (c *Client) send(ctx context.Context, r Request) (*http.Response, error) {
	if err := r.Ref.Check(); err != nil {
		return nil, ansible.Refused(err)
	}
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, err
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.Method, c.Server+r.Ref.Path(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	outgoing.URL.RawQuery = r.Query.Encode()
	outgoing.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	if r.Body != nil {
		outgoing.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	}
	c.asked.Store(true)
	return credplugin.Guard(ctx, c.Config, c.Server, func(ctx context.Context) (*http.Response, error) {
		return c.http.Do(outgoing.WithContext(ctx))
	})
}
