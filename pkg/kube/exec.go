package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"

	"settle/pkg/ansible"
	"settle/pkg/wait"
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

// Exec runs argv in a container, with no shell and no input, until ctx ends. A non-zero exit code is not an error.
//
// It does not use client-go's remotecommand, which reports a stream that ends with no exit status as a success.
func (c *Client) Exec(ctx context.Context, pod Ref, container string, argv []string) (Output, error) {
	query := url.Values{"container": {container}, "command": argv, "stdout": {"true"}, "stderr": {"true"}}
	type reply struct {
		output Output
		err    error
	}
	// The handshake does not look at the context.
	replied := make(chan reply, 1)
	go func() {
		output, err := c.exec(ctx, c.Server+pod.Sub("exec").Path()+"?"+query.Encode())
		replied <- reply{output, err}
	}()
	select {
	case got := <-replied:
		if got.err == nil || ctx.Err() == nil {
			return got.output, got.err
		}
	case <-ctx.Done():
	}
	return Output{}, wait.Explain(&url.Error{Op: "exec", URL: c.Server, Err: ctx.Err()})
}

func (c *Client) exec(ctx context.Context, address string) (Output, error) {
	transport, holder, err := websocket.RoundTripperFor(c.Config)
	if err != nil {
		return Output{}, ansible.Refused(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Output{}, ansible.Refused(err)
	}
	// Kubernetes 1.30 added v5. Without input the two are the same.
	connection, err := websocket.Negotiate(transport, holder, request, "v5.channel.k8s.io", "v4.channel.k8s.io")
	if err != nil {
		return Output{}, c.handshakeError(err)
	}
	defer func() { _ = connection.Close() }()
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()

	var channels [statusChannel + 1][]byte
	for {
		_, message, err := connection.ReadMessage()
		if err != nil {
			break
		}
		if len(message) > 0 && message[0] <= statusChannel {
			channels[message[0]] = append(channels[message[0]], message[1:]...)
		}
	}
	if !gjson.ValidBytes(channels[statusChannel]) {
		return Output{}, wait.Explain(&url.Error{Op: "exec", URL: c.Server, Err: io.ErrUnexpectedEOF})
	}
	status := gjson.ParseBytes(channels[statusChannel])
	code := status.Get(`details.causes.#(reason=="ExitCode").message`)
	if status.Get("status").String() != "Success" && !code.Exists() {
		return Output{}, fmt.Errorf("the command did not run to its end: %s", status.Get("message"))
	}
	return Output{string(channels[stdoutChannel]), string(channels[stderrChannel]), int(code.Int())}, nil
}

// handshakeError words a failed upgrade as any other answer, and marks one after which nothing ran.
func (c *Client) handshakeError(err error) error {
	upgrade, answered := errors.AsType[*httpstream.UpgradeFailureError](err)
	if !answered {
		explained := wait.Explain(&url.Error{Op: "exec", URL: c.Server, Err: err})
		if wait.NotSent(err) {
			return ansible.Refused(explained)
		}
		return explained
	}
	refusal, ok := errors.AsType[*apierrors.StatusError](upgrade.Cause)
	if !ok {
		return &APIError{Code: http.StatusBadGateway, Message: "the server or a proxy before it did not open a WebSocket for pod exec"}
	}
	failure := &APIError{Code: int(refusal.ErrStatus.Code), Reason: string(refusal.ErrStatus.Reason), Message: refusal.ErrStatus.Message}
	if failure.Code < http.StatusInternalServerError {
		return ansible.Refused(failure)
	}
	return failure
}
