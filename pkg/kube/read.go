package kube

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/fields"

	"settle/pkg/web"
)

const pageSize = "500"

// Query selects objects of a collection, or with a name in its Ref that one object.
type Query struct {
	Ref
	// Labels is a label selector. Build it from constants, or with the labels package.
	Labels string
	// Fields must all be equal. The values are escaped.
	Fields map[string]string
}

func (q Query) request() request {
	selector := fields.Set{}
	maps.Copy(selector, q.Fields)
	if q.Name != "" {
		selector["metadata.name"] = q.Name
	}
	query := url.Values{}
	if len(selector) > 0 {
		query.Set("fieldSelector", selector.AsSelector().String())
	}
	if q.Labels != "" {
		query.Set("labelSelector", q.Labels)
	}
	return request{method: http.MethodGet, ref: q.Named(""), query: query}
}

// List is a collection at one moment.
type List struct {
	Items           []Object
	ResourceVersion string
}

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

// List reads every page of a query.
func (c *Client) List(ctx context.Context, query Query) (List, error) {
	var list List
	version, err := c.Each(ctx, query, func(item Object) { list.Items = append(list.Items, item) })
	list.ResourceVersion = version
	return list, err
}

// Each is List for a large collection: it keeps one page at a time. An item's text is part of its page,
// so clone any string that is kept.
func (c *Client) Each(ctx context.Context, query Query, visit func(Object)) (resourceVersion string, err error) {
	r := query.request()
	r.query.Set("limit", pageSize)
	for {
		page, err := c.read(ctx, r)
		if err != nil {
			return "", err
		}
		for _, item := range page.Get("items").Array() {
			visit(Object{item})
		}
		next := page.Text("metadata.continue")
		if next == "" {
			return strings.Clone(page.ResourceVersion()), nil
		}
		r.query.Set("continue", next)
	}
}
