package datastore

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"settle/pkg/web"
)

// Upload is the content of a file.
type Upload struct {
	// Open gives the content from its start. It is called again if the server turns a request away.
	Open func() (io.Reader, error)
	// Size is -1 if it is not known.
	Size int64
	// Silence is for how long the server may take nothing, or leave the whole content unanswered.
	Silence time.Duration
}

// Send makes one request with the content as its body.
func (u Upload) Send(ctx context.Context, client *http.Client, method, address string, header http.Header) error {
	body, err := u.Open()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, io.NopCloser(body))
	if err != nil {
		return err
	}
	request.Header, request.ContentLength = header.Clone(), u.Size
	if u.Size == 0 {
		request.Body = http.NoBody
	}
	response, err := web.Stream(client, request, u.Silence)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return web.Unexpected(response)
	}
	size, err := io.Copy(io.Discard, web.Limit(response.Body, web.ReplyLimit, "the reply to an upload"))
	if size > 0 && response.StatusCode == http.StatusOK && isPage(response) {
		return fmt.Errorf("%s answered the upload with a web page; check any proxy", request.URL.Host)
	}
	return err
}

func isPage(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
}
