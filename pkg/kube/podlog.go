package kube

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"settle/pkg/web"
)

const podLogLimit = 4 << 20

// PodLog reads the start of a container's log, up to 4 MiB. It tries once.
func (c *Client) PodLog(ctx context.Context, pod Ref, container string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	query := url.Values{"container": {container}, "limitBytes": {strconv.Itoa(podLogLimit)}}
	body, err := c.open(ctx, request{method: http.MethodGet, ref: pod.Sub("log"), query: query})
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	text, err := io.ReadAll(io.LimitReader(body, podLogLimit))
	if err != nil {
		return "", web.Explain(err)
	}
	return string(text), nil
}
