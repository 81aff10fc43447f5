package podexec

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"

	gorilla "github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
	"k8s.io/client-go/rest"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/credplugin"
	"settle/pkg/web"
)

// Kubernetes 1.30 added v5, which can close the input.
const (
	protocolV5 = "v5.channel.k8s.io"
	protocolV4 = "v4.channel.k8s.io"
)

// open starts the command. The connection is closed when ctx ends.
func (t Target) open(ctx context.Context, command Command) (*gorilla.Conn, error) {
	if err := t.Pod.Check(); err != nil {
		return nil, ansible.Refused(err)
	}
	query := url.Values{"container": {t.Container}, "command": command.Argv, "stdout": {"true"}, "stderr": {"true"}}
	if command.Input != nil {
		query.Set("stdin", "true")
	}
	address := t.Client.Server + t.Pod.Sub("exec").Path() + "?" + query.Encode()
	if command.Direct {
		if connection, err := t.connect(ctx, address, protocolV4); !refusesProtocol(err) {
			return connection, err
		}
	}
	return t.connect(ctx, address, protocolV5, protocolV4)
}

// refusesProtocol reports that nothing ran, and that a node or a gateway may take another protocol. One that speaks only
// SPDY answers 400, and a WebSocket server that knows none of the versions answers 403.
func refusesProtocol(err error) bool {
	return web.HasStatus(err, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusUpgradeRequired) ||
		web.HasStatus(err, http.StatusForbidden) && web.Reason(err) == ""
}

func (t Target) connect(ctx context.Context, address string, protocols ...string) (*gorilla.Conn, error) {
	handshake, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	c := t.Client
	connection, err := credplugin.Guard(handshake, c.Config, c.Server, func(handshake context.Context) (*gorilla.Conn, error) {
		connection, err := dial(handshake, c, address, protocols)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = connection.Close() })
		}
		return connection, err
	})
	if web.Status(err) != 0 {
		return nil, err
	}
	return connection, web.Explain(err)
}

// upgrader is the innermost transport. The one of client-go loses the status of a plain reply that is also valid YAML.
type upgrader struct {
	gorilla.Dialer
	connection *gorilla.Conn
}

func (u *upgrader) RoundTrip(request *http.Request) (response *http.Response, err error) {
	address := "ws" + strings.TrimPrefix(request.URL.String(), "http")
	if u.connection, response, err = u.DialContext(request.Context(), address, request.Header); errors.Is(err, gorilla.ErrBadHandshake) {
		return response, nil
	}
	return response, err
}

func dial(ctx context.Context, c *kube.Client, address string, protocols []string) (*gorilla.Conn, error) {
	secure, err := rest.TLSConfigFor(c.Config)
	if err != nil {
		return nil, ansible.Refused(err)
	}
	const frame = 1 + chunkSize
	u := &upgrader{Dialer: gorilla.Dialer{
		Proxy: c.Config.Proxy, TLSClientConfig: secure, Subprotocols: protocols, ReadBufferSize: frame, WriteBufferSize: frame,
	}}
	transport, err := rest.HTTPWrappersForConfig(c.Config, u)
	if err != nil {
		return nil, ansible.Refused(err)
	}
	var dialed, connected bool
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { dialed = true },
		GotConn: func(httptrace.GotConnInfo) { connected = true },
	}), http.MethodGet, address, nil)
	if err != nil {
		return nil, ansible.Refused(err)
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		if u.connection != nil && slices.Contains(protocols, u.connection.Subprotocol()) {
			return u.connection, nil
		}
		if u.connection != nil {
			_ = u.connection.Close()
		}
		return nil, ansible.RefusedIfCertain(notUpgraded(response))
	}
	proxy, _ := c.Config.Proxy(request)
	if dialed && !connected && proxy != nil && proxy.Scheme == "http" && !web.Transient(err) {
		err = &web.TunnelError{Proxy: proxy.Host, Server: request.URL.Host, Status: statusNamed(err.Error())}
	}
	if !connected {
		err = &web.UnsentError{Err: err}
	}
	return nil, ansible.RefusedIfCertain(web.Explain(&url.Error{Op: "exec", URL: c.Server, Err: err}))
}

// statusNamed finds a status by its phrase, which is all that the WebSocket library tells of a refused tunnel.
func statusNamed(phrase string) int {
	for code := http.StatusBadRequest; code <= http.StatusNetworkAuthenticationRequired; code++ {
		if strings.EqualFold(phrase, http.StatusText(code)) {
			return code
		}
	}
	return http.StatusBadGateway
}

// notUpgraded words the API's refusal as any other. Of another's, such as a kubelet's, it quotes a body that is one line.
func notUpgraded(response *http.Response) error {
	// The WebSocket library has kept the first KiB.
	body, _ := io.ReadAll(response.Body)
	if status := gjson.ParseBytes(body); status.Get("kind").Str == "Status" {
		return kube.ReplyError(response.StatusCode, response.Header, status)
	}
	message := "the server or a proxy before it did not open a WebSocket for pod exec, but answered " + response.Status
	if line := strings.TrimSpace(string(body)); line != "" && len(line) <= 300 && !strings.ContainsAny(line, "<\n") {
		message += ": " + line
	}
	return web.NewStatusError(response.StatusCode, response.Header, message)
}
