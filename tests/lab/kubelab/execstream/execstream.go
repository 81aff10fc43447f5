// Package execstream is a node's side of pod exec: version 4 of the remote command protocol. The API server speaks it
// over SPDY for a client that has asked for version 5, and passes an older client's WebSocket through.
package execstream

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

const protocol = "v4.channel.k8s.io"

// Streams are a command's. One that the client has not asked for is nil. Stdin ends when the client hangs up.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ErrHangUp ends the connection with no status, as a node that dies does.
var ErrHangUp = errors.New("hang up")

// Serve upgrades the request, calls run, and sends its exit code. An error is sent as the runtime's.
func Serve(w http.ResponseWriter, r *http.Request, run func(Streams) (code int, err error)) {
	wanted := map[string]bool{corev1.StreamTypeError: true}
	for kind, parameter := range map[string]string{
		corev1.StreamTypeStdin: corev1.ExecStdinParam, corev1.StreamTypeStdout: corev1.ExecStdoutParam, corev1.StreamTypeStderr: corev1.ExecStderrParam,
	} {
		if r.FormValue(parameter) == "1" {
			wanted[kind] = true
		}
	}
	upgrade := overSPDY
	if wsstream.IsWebSocketRequest(r) {
		upgrade = overWebSocket
	}
	connection, opened := upgrade(w, r, wanted)
	if connection == nil {
		return
	}
	defer func() { _ = connection.Close() }()
	code, err := run(Streams{opened[corev1.StreamTypeStdin], opened[corev1.StreamTypeStdout], opened[corev1.StreamTypeStderr]})
	if !errors.Is(err, ErrHangUp) {
		status, _ := json.Marshal(statusOf(code, err))
		_, _ = opened[corev1.StreamTypeError].Write(status)
	}
}

func statusOf(code int, err error) metav1.Status {
	switch {
	case err != nil:
		return metav1.Status{
			Status: metav1.StatusFailure, Reason: metav1.StatusReasonInternalError, Code: http.StatusInternalServerError,
			Message: "Internal error occurred: error executing command in container: " + err.Error(),
		}
	case code != 0:
		return metav1.Status{
			Status: metav1.StatusFailure, Reason: "NonZeroExitCode", Message: "command terminated with non-zero exit code",
			Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: "ExitCode", Message: strconv.Itoa(code)}}},
		}
	}
	return metav1.Status{Status: metav1.StatusSuccess}
}

func overSPDY(w http.ResponseWriter, r *http.Request, wanted map[string]bool) (io.Closer, map[string]io.ReadWriter) {
	if _, err := httpstream.Handshake(r, w, []string{protocol}); err != nil {
		return nil, nil
	}
	arrivals := make(chan httpstream.Stream, len(wanted))
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			arrivals <- stream
		}()
		return nil
	})
	if connection == nil {
		return nil, nil
	}
	opened := map[string]io.ReadWriter{}
	for len(opened) < len(wanted) {
		select {
		case stream := <-arrivals:
			opened[stream.Headers().Get(corev1.StreamType)] = stream
		case <-connection.CloseChan():
			_ = connection.Close()
			return nil, nil
		}
	}
	return connection, opened
}

func overWebSocket(w http.ResponseWriter, r *http.Request, wanted map[string]bool) (io.Closer, map[string]io.ReadWriter) {
	kinds := []string{corev1.StreamTypeStdin, corev1.StreamTypeStdout, corev1.StreamTypeStderr, corev1.StreamTypeError}
	directions := []wsstream.ChannelType{wsstream.IgnoreChannel, wsstream.WriteChannel, wsstream.WriteChannel, wsstream.WriteChannel}
	if wanted[corev1.StreamTypeStdin] {
		directions[0] = wsstream.ReadChannel
	}
	connection := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{protocol: {Binary: true, Channels: directions}})
	_, channels, err := connection.Open(w, r)
	if err != nil {
		return nil, nil
	}
	opened := map[string]io.ReadWriter{}
	for i, kind := range kinds {
		if wanted[kind] {
			opened[kind] = channels[i]
		}
	}
	// An empty message tells the client that the streams are ready.
	_, _ = channels[1].Write(nil)
	return connection, opened
}
