// Package podexec runs a command in a pod.
package podexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"

	gorilla "github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/credplugin"
	"settle/pkg/web"
)

// The first byte of each message names its channel.
const (
	stdoutChannel = 1
	stderrChannel = 2
	statusChannel = 3
)

// Output is what a command that ran to its end left behind.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs argv in a container, with no shell and no input, until ctx ends. A non-zero exit code is not an error.
//
// It does not use client-go's remotecommand, which reports a stream that ends with no exit status as a success.
func Run(ctx context.Context, c *kube.Client, pod kube.Ref, container string, argv []string) (Output, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query := url.Values{"container": {container}, "command": argv, "stdout": {"true"}, "stderr": {"true"}}
	connection, err := credplugin.Guard(ctx, c.Config, c.Server, func(ctx context.Context) (*gorilla.Conn, error) {
		return dial(ctx, c, c.Server+pod.Sub("exec").Path()+"?"+query.Encode())
	})
	if err != nil {
		return Output{}, web.Explain(err)
	}

	var channels [statusChannel + 1][]byte
	connection.SetReadLimit(web.ReplyLimit)
	for total := 0; ; {
		_, message, err := connection.ReadMessage()
		total += len(message)
		if total > web.ReplyLimit || errors.Is(err, gorilla.ErrReadLimit) {
			return Output{}, &web.TooLongError{What: "the output of a command in the pod " + pod.Name, Limit: web.ReplyLimit}
		}
		if err != nil {
			break
		}
		if len(message) > 0 && message[0] <= statusChannel {
			channels[message[0]] = append(channels[message[0]], message[1:]...)
		}
	}
	if !gjson.ValidBytes(channels[statusChannel]) {
		return Output{}, web.Explain(&url.Error{Op: "exec", URL: c.Server, Err: cmp.Or(ctx.Err(), io.ErrUnexpectedEOF)})
	}
	status := gjson.ParseBytes(channels[statusChannel])
	code := status.Get(`details.causes.#(reason=="ExitCode").message`)
	if status.Get("status").String() != "Success" && !code.Exists() {
		return Output{}, fmt.Errorf("the command did not run to its end: %s", status.Get("message"))
	}
	return Output{string(channels[stdoutChannel]), string(channels[stderrChannel]), int(code.Int())}, nil
}

// dial opens the WebSocket, and has it closed when ctx ends.
func dial(ctx context.Context, c *kube.Client, address string) (*gorilla.Conn, error) {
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
	// Kubernetes 1.30 added v5. Without input the two are the same.
	connection, err := websocket.Negotiate(transport, holder, request, "v5.channel.k8s.io", "v4.channel.k8s.io")
	if err == nil {
		context.AfterFunc(ctx, func() { _ = connection.Close() })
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
		return &web.StatusError{Code: http.StatusBadGateway, Message: "the server or a proxy before it did not open a WebSocket for pod exec"}
	}
	failure := &web.StatusError{Code: int(refusal.ErrStatus.Code), Reason: string(refusal.ErrStatus.Reason), Message: refusal.ErrStatus.Message}
	return ansible.RefusedIfCertain(failure)
}
