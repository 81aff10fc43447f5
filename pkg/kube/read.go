package kube

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"settle/pkg/web"
)

func (c *Client) read(ctx context.Context, r request) (object Object, err error) {
	err = web.RetryRead(ctx, new(Outage).Curable, func() error {
		object, err = c.call(ctx, r)
		return err
	})
	return object, err
}

// Get reads one object. If there is none it returns the zero Object and no error.
func (c *Client) Get(ctx context.Context, ref Ref) (Object, error) {
	object, err := c.read(ctx, request{method: http.MethodGet, ref: ref})
	if IsNotFound(err) {
		return Object{}, nil
	}
	return object, err
}

// Serves reports whether the cluster has an API such as "apis/GROUP/VERSION", which every user may ask.
func (c *Client) Serves(ctx context.Context, api string) (bool, error) {
	err := web.RetryRead(ctx, new(Outage).Curable, func() error {
		_, err := c.fetch(ctx, request{method: http.MethodGet, ref: Ref{Resource: Resource{API: api}}}, 0)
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
	text, err := c.fetch(ctx, request{method: http.MethodGet, ref: pod.Sub("log"), query: query}, most)
	return string(text), err
}
