package podexec

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"

	gorilla "github.com/gorilla/websocket"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/credplugin"
	"settle/pkg/pattern"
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
	protocols := []string{protocolV5, protocolV4}
	if command.Direct {
		protocols = []string{protocolV4}
	}
	handshake, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	c := t.Client
	connection, err := credplugin.Guard(handshake, c.Config, c.Server, func(handshake context.Context) (*gorilla.Conn, error) {
		connection, err := dial(handshake, c, c.Server+t.Pod.Sub("exec").Path()+"?"+query.Encode(), protocols)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = connection.Close() })
		}
		return connection, err
	})
	return connection, web.Explain(err)
}

func dial(ctx context.Context, c *kube.Client, address string, protocols []string) (*gorilla.Conn, error) {
	transport, holder, err := websocket.RoundTripperFor(c.Config)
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
	// Asked first, since the handshake changes the URL's scheme.
	var proxy *url.URL
	if c.Config.Proxy != nil {
		proxy, _ = c.Config.Proxy(request)
	}
	connection, err := websocket.Negotiate(transport, holder, request, protocols...)
	if err == nil {
		return connection, nil
	}
	if dialed && !connected && proxy != nil && proxy.Scheme == "http" && !web.Transient(err) {
		err = &web.TunnelError{Proxy: proxy.Host, Server: request.URL.Host, Status: statusNamed(err.Error())}
	}
	if !connected {
		err = &web.UnsentError{Err: err}
	}
	return nil, handshakeError(c.Server, err)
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

// handshakeError words a failed upgrade as any other answer, and marks one after which nothing ran.
func handshakeError(server string, err error) error {
	upgrade, answered := errors.AsType[*httpstream.UpgradeFailureError](err)
	if !answered {
		return ansible.RefusedIfCertain(web.Explain(&url.Error{Op: "exec", URL: server, Err: err}))
	}
	refusal, ok := errors.AsType[*apierrors.StatusError](upgrade.Cause)
	if !ok {
		return notUpgraded(upgrade.Cause)
	}
	failure := &web.StatusError{Code: int(refusal.ErrStatus.Code), Reason: string(refusal.ErrStatus.Reason), Message: refusal.ErrStatus.Message}
	return ansible.RefusedIfCertain(failure)
}

// plainReply finds the status, and a body that is one line of text, in the words of the WebSocket library.
var plainReply = pattern.Lazy(`bad handshake \(((\d{3})[^)]*)\)(: [^<\n]{1,300}$)?`)

// notUpgraded is the error of a reply that is not the API's own, such as a proxy's or a kubelet's.
func notUpgraded(cause error) error {
	failure := &web.StatusError{Code: http.StatusBadGateway, Message: "the server or a proxy before it did not open a WebSocket for pod exec"}
	reply := plainReply().FindStringSubmatch(cause.Error())
	if reply == nil {
		return failure
	}
	failure.Message += ", but answered " + reply[1] + reply[3]
	code, _ := strconv.Atoi(reply[2])
	if code == http.StatusTooManyRequests {
		failure.Code = code
	}
	if web.NotApplied(&web.StatusError{Code: code}) {
		return ansible.Refused(failure)
	}
	return failure
}
