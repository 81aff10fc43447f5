package kube

import (
	"context"
	"net/http"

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
		ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
		defer cancel()
		body, err := c.open(ctx, request{method: http.MethodGet, ref: Ref{Resource: Resource{API: api}}})
		if err == nil {
			_ = body.Close()
		}
		return err
	})
	if IsUnserved(err) {
		return false, nil
	}
	return err == nil, err
}
