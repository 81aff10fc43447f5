package podexec

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gorilla "github.com/gorilla/websocket"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/web"
)

const (
	briefSilence = 1200 * time.Millisecond
	success      = "\x03" + `{"status":"Success"}`
)

type quiet struct{}

func (quiet) Warn(string, ...any) {}
func (quiet) AddSecret(string)    {}

func targetOf(t *testing.T, handler http.HandlerFunc) Target {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := kube.Open(t.Context(), kube.Connection{Host: server.URL, APIKey: "token"}, quiet{})
	if err != nil {
		t.Fatal(err)
	}
	return Target{Client: client, Pod: kube.Pods.In("n").Named("p")}
}

// playing has exec play the server's side of the stream. Any other request gets the status.
func playing(t *testing.T, status int, exec func(*gorilla.Conn)) Target {
	t.Parallel()
	return targetOf(t, func(w http.ResponseWriter, r *http.Request) {
		if !gorilla.IsWebSocketUpgrade(r) {
			w.WriteHeader(status)
			return
		}
		if connection, err := (&gorilla.Upgrader{Subprotocols: []string{protocolV5}}).Upgrade(w, r, nil); err == nil {
			exec(connection)
			_ = connection.Close()
		}
	})
}

func say(connection *gorilla.Conn, messages ...string) {
	for _, message := range messages {
		_ = connection.WriteMessage(gorilla.BinaryMessage, []byte(message))
	}
}

// readInput answers pings until the input is closed, and counts its bytes.
func readInput(connection *gorilla.Conn) (count int) {
	for {
		_, message, err := connection.ReadMessage()
		if err != nil || message[0] == closeChannel {
			return count
		}
		count += len(message) - 1
	}
}

func sending(size int) Command {
	return Command{Input: func(w io.Writer) error {
		_, err := w.Write(make([]byte, size))
		return err
	}}
}

func TestQuietCommandOutlastsTheSilence(t *testing.T) {
	target := playing(t, http.StatusBadGateway, func(connection *gorilla.Conn) {
		go readInput(connection)
		time.Sleep(2 * briefSilence)
		say(connection, success)
	})
	if _, err := target.stream(t.Context(), Command{}, briefSilence); err != nil {
		t.Error(err)
	}
}

func TestCommandMayLeaveItsInputUnread(t *testing.T) {
	const size = 32 << 20
	var received atomic.Int64
	target := playing(t, http.StatusForbidden, func(connection *gorilla.Conn) {
		time.Sleep(2 * briefSilence)
		received.Store(int64(readInput(connection)))
		say(connection, success)
	})
	if _, err := target.stream(t.Context(), sending(size), briefSilence); err != nil || received.Load() != size {
		t.Errorf("%d bytes arrived: %v", received.Load(), err)
	}
}

func TestSlowWriterLosesNoOutput(t *testing.T) {
	part := "\x01" + strings.Repeat("a", 1000)
	target := playing(t, http.StatusBadGateway, func(connection *gorilla.Conn) {
		for range 1000 {
			say(connection, part)
		}
		say(connection, success)
	})
	count := 0
	_, err := target.stream(t.Context(), Command{Stdout: writerFunc(func(data []byte) (int, error) {
		if count == 0 {
			time.Sleep(2 * briefSilence)
		}
		count += len(data)
		return len(data), nil
	})}, briefSilence)
	if err != nil || count != 1000*1000 {
		t.Errorf("%d bytes arrived: %v", count, err)
	}
}

func TestSilentConnectionEnds(t *testing.T) {
	for name, c := range map[string]struct {
		command     Command
		otherwiseIs int
	}{"with no input": {Command{}, http.StatusOK}, "with input on its way": {sending(32 << 20), http.StatusBadGateway}} {
		t.Run(name, func(t *testing.T) {
			target := playing(t, c.otherwiseIs, func(*gorilla.Conn) { <-t.Context().Done() })
			_, err := target.stream(t.Context(), c.command, briefSilence)
			if !web.Abandoned(err) || !strings.Contains(err.Error(), "did not answer in time") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFailedInputIsNotClosedAsIfWhole(t *testing.T) {
	ending := make(chan error, 1)
	target := playing(t, http.StatusOK, func(connection *gorilla.Conn) {
		_, _, err := connection.ReadMessage()
		ending <- err
	})
	broken := errors.New("cannot read the file")
	_, err := target.Stream(t.Context(), Command{Input: func(io.Writer) error { return broken }})
	if !errors.Is(err, broken) || <-ending == nil {
		t.Errorf("got %v, or the server was told that the input had ended", err)
	}
}

func TestUpgradeWithAnotherProtocolIsNotRepeated(t *testing.T) {
	// The server has agreed on no protocol, but may have started the command.
	target := playing(t, http.StatusOK, func(connection *gorilla.Conn) { say(connection, success) })
	_, err := target.Stream(t.Context(), Command{Direct: true})
	if err == nil || !strings.Contains(err.Error(), "did not open a WebSocket") || ansible.IsRefused(err) {
		t.Errorf("got %v", err)
	}
}

func TestPlainRefusalOfTheUpgrade(t *testing.T) {
	for status, refused := range map[int]bool{http.StatusForbidden: true, http.StatusTooManyRequests: true, http.StatusGatewayTimeout: false} {
		_, err := targetOf(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "error: not now", status) }).Stream(t.Context(), Command{})
		if err == nil || !strings.HasSuffix(err.Error(), http.StatusText(status)+": error: not now") || ansible.IsRefused(err) != refused {
			t.Errorf("%d gives %v, refused: %v", status, err, ansible.IsRefused(err))
		}
	}
}

func TestNewerProtocolIsOfferedOnlyAfterARefusalOfTheOlder(t *testing.T) {
	const denial = `{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Forbidden", "code": 403}`
	for name, c := range map[string]struct {
		status int
		body   string
		again  bool
	}{
		"only SPDY":             {http.StatusBadRequest, "unable to upgrade: X-Stream-Protocol-Version is required", true},
		"only version 5":        {http.StatusForbidden, "", true},
		"a gateway's status":    {http.StatusBadRequest, `{"kind": "Status", "apiVersion": "v1", "code": 400}`, true},
		"no right":              {http.StatusForbidden, denial, false},
		"no pod":                {http.StatusNotFound, "pod does not exist", false},
		"a gateway that failed": {http.StatusBadGateway, "", false},
		"a gateway that waited": {http.StatusGatewayTimeout, "", false},
	} {
		var started atomic.Bool
		target := targetOf(t, func(w http.ResponseWriter, r *http.Request) {
			if gorilla.Subprotocols(r)[0] != protocolV5 {
				http.Error(w, c.body, c.status)
			} else if connection, err := (&gorilla.Upgrader{Subprotocols: []string{protocolV5}}).Upgrade(w, r, nil); err == nil {
				started.Store(true)
				say(connection, success)
				_ = connection.Close()
			}
		})
		if _, err := target.Stream(t.Context(), Command{Direct: true}); started.Load() != c.again || (err == nil) != c.again {
			t.Errorf("%s gives %v, started: %v", name, err, started.Load())
		}
	}
}
