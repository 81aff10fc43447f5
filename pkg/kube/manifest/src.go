package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

const downloadTime = 2 * time.Minute

var oneURL = pattern.Lazy(`^[a-zA-Z][a-zA-Z0-9+.-]*://.*$`)

func (c *collector) addSrc(ctx context.Context, src string) error {
	var content []byte
	var err error
	switch decrypted := c.run.Files("src"); {
	case len(decrypted) > 0:
		content = decrypted[0].Content
	case isURL(src):
		var address *url.URL
		if address, err = parseURL(src); err == nil {
			// A document's place may be shown anywhere.
			src = address.Scheme + "://" + address.Host + address.EscapedPath()
			content, err = download(ctx, address.String(), src)
		}
	case ansible.IsPaths(src):
		content, err = readFile(python.ExpandPath(src))
	default:
		err = errors.New("src takes a path or a URL; give the objects themselves in definition")
	}
	if err != nil {
		return err
	}
	if err = c.addStream(parse(content), src); err == nil && len(c.documents) == 0 {
		c.run.Warn("src %s holds no object.", src)
	}
	return err
}

func isURL(src string) bool { return oneURL().MatchString(strings.TrimSpace(src)) }

func parseURL(src string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(src))
	switch {
	case err != nil:
		// The library's error quotes a piece of the login.
		return nil, errors.New("src is not a valid URL; percent-encode any special characters in its password or path")
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, fmt.Errorf("src is a URL with the scheme %s, and only http and https are fetched; "+
			"give a path, and fetch the file with ansible.builtin.get_url if need be", address.Scheme)
	}
	return address, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ansible.Missing(fmt.Errorf("src %s does not exist on the host that runs the task; "+
			"only a task on a local connection finds the controller's files, also under files/", path))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read src: %w", err)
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
func download(ctx context.Context, address, name string) (content []byte, err error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel,
		TLSHandshakeTimeout: web.RequestTimeout, ResponseHeaderTimeout: web.RequestTimeout}
	defer transport.CloseIdleConnections()
	client := web.NewDownloader(transport)
	client.Timeout = downloadTime
	err = web.RetryRead(ctx, web.Transient, func() error {
		content, err = get(ctx, client, address)
		return err
	})
	if err != nil {
		// The cluster's ca_cert is not for this server.
		problem := strings.Replace(web.Explain(err).Error(),
			"give its CA in ca_cert", "trust its CA on this host, or name it in SSL_CERT_FILE", 1)
		return nil, fmt.Errorf("cannot fetch src %s: %s", name, problem)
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
	if err == nil && strings.HasPrefix(http.DetectContentType(content), "text/html") {
		return nil, errors.New("the answer is a web page; give the address of the raw file, and any login that it needs")
	}
	return content, err
}
