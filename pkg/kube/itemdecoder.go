package kube

import (
	"encoding/json"
	"io"

	"settle/pkg/web"
)

// itemLimit is the most bytes in one watch event, or one item of a streamed list. etcd stores at most 1.5 MiB by default.
const itemLimit = 16 << 20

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
