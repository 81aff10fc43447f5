package kube

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"settle/pkg/web"
)

// Read makes a request that changes nothing, such as a dry run, and repeats it after a passing fault.
func (c *Client) Read(ctx context.Context, r Request) (object Object, err error) {
	err = web.RetryRead(ctx, new(Outage).Curable, func() error {
		object, err = c.call(ctx, r)
		return err
	})
	return object, err
}

// ReadText is Read for a reply that is no object.
func (c *Client) ReadText(ctx context.Context, r Request) (text []byte, err error) {
	err = web.RetryRead(ctx, new(Outage).Curable, func() error {
		text, err = c.ReadTextOnce(ctx, r)
		return err
	})
	return text, err
}

// ReadTextOnce is ReadText with no second try.
func (c *Client) ReadTextOnce(ctx context.Context, r Request) ([]byte, error) {
	return c.fetch(ctx, r, math.MaxInt64)
}

// Get reads one object. If there is none it returns the zero Object and no error.
func (c *Client) Get(ctx context.Context, ref Ref) (Object, error) {
	object, err := c.Read(ctx, Request{Method: http.MethodGet, Ref: ref})
	if IsNotFound(err) {
		return Object{}, nil
	}
	return object, err
}

// Serves reports whether the cluster has an API such as "apis/GROUP/VERSION", which every user may ask.
func (c *Client) Serves(ctx context.Context, api string) (bool, error) {
	err := web.RetryRead(ctx, new(Outage).Curable, func() error {
		_, err := c.fetch(ctx, Request{Method: http.MethodGet, Ref: Ref{Resource: Resource{API: api}}}, 0)
		return err
	})
	if IsUnserved(err) {
		return false, nil
	}
	return err == nil, err
}

// PodLog reads the start of a container's log, up to 4 MiB. It tries once.
func (c *Client) PodLog(ctx context.Context, pod Ref, container string) (string, error) {
	const most = 4 << 20
	query := url.Values{"container": {container}, "limitBytes": {strconv.Itoa(most)}}
	text, err := c.fetch(ctx, Request{Method: http.MethodGet, Ref: pod.Sub("log"), Query: query}, most)
	return string(text), err
}
