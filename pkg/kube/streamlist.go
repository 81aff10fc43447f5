package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"settle/pkg/web"
)

// streamedListLimit is above web.ReplyLimit, since such a list is never held whole.
const streamedListLimit = 1 << 30

// Digest lists a collection of any size in one request, and keeps only what reduce makes of each item.
// Items are decoded one at a time, so memory does not grow with their text.
func Digest[V any](ctx context.Context, c *Client, query Query, reduce func(Object) V) (values []V, resourceVersion string, err error) {
	err = web.RetryRead(ctx, new(Outage).Curable, func() error {
		values = nil
		resourceVersion, err = c.stream(ctx, query, func(item Object) { values = append(values, reduce(item)) })
		return err
	})
	return values, resourceVersion, err
}

func (c *Client) stream(ctx context.Context, query Query, visit func(Object)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	body, err := c.open(web.WithReplyLimit(ctx, streamedListLimit), query.request())
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	version, err := decodeList(newItemDecoder(body), visit)
	if web.Transient(err) || web.TooLong(err) || ctx.Err() != nil && err != nil {
		return "", web.Explain(err)
	}
	if err != nil || version == "" {
		return "", fmt.Errorf("the reply from %s is not a Kubernetes list; check host", c.Server)
	}
	return version, nil
}

func decodeList(decoder *itemDecoder, visit func(Object)) (version string, err error) {
	var value json.RawMessage
	err = decodeMembers(decoder, func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			return decodeMembers(decoder, func() error {
				err := decoder.Decode(&value)
				if err == nil {
					visit(Parse(string(value)))
				}
				return err
			})
		}
		err = decoder.Decode(&value)
		if err == nil && key == "metadata" {
			version = Parse(string(value)).Text("resourceVersion")
		}
		return err
	})
	return version, err
}

// decodeMembers calls next for each member of the object or array that comes next. A null has none.
func decodeMembers(decoder *itemDecoder, next func() error) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
