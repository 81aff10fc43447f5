package kube

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"

	"settle/pkg/web"
)

const (
	pageSize = "500"
	// pageLimit is above web.ReplyLimit, since a page is never held whole.
	pageLimit = 1 << 30
	// itemLimit is the most bytes in one item of a list, or one watch event. etcd stores at most 1.5 MiB by default.
	itemLimit = 16 << 20
)

// Query selects objects of a collection, or with a name in its Ref that one object.
type Query struct {
	Ref
	// Labels is a label selector. Build it from constants, or with the labels package.
	Labels string
	// Fields must all be equal. The values are escaped.
	Fields map[string]string
	// FieldSelector is one as a user has written it, which must hold too.
	FieldSelector string
	// Unpaged lists a collection of any size in one request.
	Unpaged bool
}

func (q Query) request() Request {
	selector := fields.Set{}
	maps.Copy(selector, q.Fields)
	if q.Name != "" {
		selector["metadata.name"] = q.Name
	}
	query := url.Values{}
	if terms := slices.DeleteFunc([]string{selector.AsSelector().String(), q.FieldSelector}, isEmpty); len(terms) > 0 {
		query.Set("fieldSelector", strings.Join(terms, ","))
	}
	if q.Labels != "" {
		query.Set("labelSelector", q.Labels)
	}
	return Request{Method: http.MethodGet, Ref: q.Named(""), Query: query}
}

func isEmpty(text string) bool { return text == "" }

// List reads a query's objects, and keeps only what reduce makes of each, so memory does not grow with their text.
// reduce sees an object again if its page has to be read again. If the server has forgotten the list between two pages,
// List starts over with a single request, which cannot expire.
func List[V any](
	ctx context.Context, c *Client, query Query, reduce func(Object) V,
) (values []V, resourceVersion string, err error) {
	r := query.request()
	if !query.Unpaged {
		r.Query.Set("limit", pageSize)
	}
	for {
		var metadata Object
		earlier := len(values)
		err := web.RetryRead(ctx, new(Outage).Curable, func() (err error) {
			values = values[:earlier]
			metadata, err = c.readPage(ctx, r, func(item Object) { values = append(values, reduce(item)) })
			return err
		})
		if web.Status(err) == http.StatusGone && r.Query.Has("continue") {
			values, r = nil, query.request()
			continue
		}
		if err != nil {
			return nil, "", err
		}
		next := metadata.Text("continue")
		if next == "" {
			return values, metadata.Text("resourceVersion"), nil
		}
		r.Query.Set("continue", next)
	}
}

// Whole has List keep each object as it is.
func Whole(object Object) Object { return object }

// readPage decodes one item at a time.
func (c *Client) readPage(ctx context.Context, r Request, visit func(Object)) (metadata Object, err error) {
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	body, err := c.Stream(web.WithReplyLimit(ctx, pageLimit), r)
	if err != nil {
		return Object{}, err
	}
	defer func() { _ = body.Close() }()
	metadata, err = newItemDecoder(body).page(func(item []byte) { visit(c.parse(item)) })
	if web.Transient(err) || web.TooLong(err) || ctx.Err() != nil && err != nil {
		return Object{}, web.Explain(err)
	}
	if err != nil || !metadata.IsObject() {
		return Object{}, c.NotKubernetes()
	}
	// A connection is used again only if its reply was read to the end.
	_, _ = io.Copy(io.Discard, body)
	return metadata, nil
}

// itemDecoder reads a stream of JSON values, each of a limited size.
type itemDecoder struct {
	*json.Decoder
	body *web.Limited
}

func newItemDecoder(stream io.ReadCloser) *itemDecoder {
	body := web.Limit(stream, itemLimit, "an object from the API server")
	return &itemDecoder{json.NewDecoder(body), body}
}

func (d *itemDecoder) Decode(value any) error {
	defer d.body.Renew()
	return d.Decoder.Decode(value)
}

// page gives no metadata for a reply that is no list. A computed one, such as of metrics, has no resourceVersion in it.
func (d *itemDecoder) page(visit func([]byte)) (metadata Object, err error) {
	var value json.RawMessage
	hasItems := false
	err = d.members(func() error {
		key, err := d.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			hasItems = true
			return d.members(func() error {
				err := d.Decode(&value)
				if err == nil {
					visit(value)
				}
				return err
			})
		}
		err = d.Decode(&value)
		if err == nil && key == "metadata" {
			metadata = Parse(string(value))
		}
		return err
	})
	if !hasItems && metadata.Text("resourceVersion") == "" {
		return Object{}, err
	}
	return metadata, err
}

// members calls next for each member of the object or array that comes next. A null has none.
func (d *itemDecoder) members(next func() error) error {
	if opening, err := d.Token(); err != nil || opening == nil {
		return err
	}
	for d.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}
