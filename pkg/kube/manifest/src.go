package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

var scheme = pattern.Lazy(`^([a-zA-Z][a-zA-Z0-9+.-]*)://`)

func (c *collector) addSrc(ctx context.Context, src string) error {
	var content []byte
	var err error
	switch found := scheme().FindStringSubmatch(strings.TrimSpace(src)); {
	case len(c.run.Files("src")) > 0:
		content = c.run.Files("src")[0].Content
	case !isLocation(src):
		err = errors.New("src takes a path or a URL; give the objects themselves in definition")
	case found == nil:
		content, err = readFile(python.ExpandPath(src))
	case strings.EqualFold(found[1], "http"), strings.EqualFold(found[1], "https"):
		src = strings.TrimSpace(src)
		content, err = download(ctx, src)
	default:
		err = fmt.Errorf("src is a URL with the scheme %s, and only http and https are fetched; "+
			"give a path, and fetch the file with ansible.builtin.get_url if need be", found[1])
	}
	if err != nil {
		return err
	}
	return c.addStream(parse(content), src)
}

// isLocation is false for a file's content that was given in place of its path.
func isLocation(src string) bool {
	src = strings.TrimSpace(src)
	return ansible.IsPaths(src) || scheme().MatchString(src) && !strings.Contains(src, "\n")
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read src on the host that runs the task: %w", err)
	}
	defer func() { _ = file.Close() }()
	content, err := readLimited(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read src %s: %w", path, err)
	}
	return content, nil
}

func readLimited(source io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(source, maxTextMiB<<20+1))
	if len(content) > maxTextMiB<<20 {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxTextMiB)
	}
	return content, err
}

// download has a client of its own, so that nothing of the cluster's connection applies to it.
func download(ctx context.Context, address string) (content []byte, err error) {
	if _, err := url.Parse(address); err != nil {
		return nil, errors.New("src is not a valid URL; percent-encode any special characters in its password or path")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel}
	defer transport.CloseIdleConnections()
	client := web.NewDownloader(transport)
	client.Timeout = 4 * web.RequestTimeout
	transport.TLSHandshakeTimeout, transport.ResponseHeaderTimeout = web.RequestTimeout, web.RequestTimeout
	err = web.RetryRead(ctx, web.Transient, func() error {
		content, err = get(ctx, client, address)
		return err
	})
	if err != nil {
		// The cluster's ca_cert is not for this server.
		problem := strings.Replace(web.Explain(err).Error(), "give its CA in ca_cert", "trust its CA on this host, or name it in SSL_CERT_FILE", 1)
		return nil, fmt.Errorf("cannot fetch src %s: %s", address, problem)
	}
	return content, nil
}

func get(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, web.Unexpected(response)
	}
	content, err := readLimited(response.Body)
	if err == nil && isWebPage(content) {
		return nil, errors.New("the answer is a web page; give the address of the raw file, and any login that it needs")
	}
	return content, err
}

func isWebPage(content []byte) bool {
	return strings.HasPrefix(http.DetectContentType(content), "text/html")
}
