package worker

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/ansible"
)

// pipeListener works on synctest's clock, which a real socket does not.
type pipeListener struct {
	net.Listener
	connections chan net.Conn
	closed      chan struct{}
}

func (l pipeListener) Close() error { close(l.closed); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case connection := <-l.connections:
		return connection, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func TestAWorkerEndsAMinuteAfterItsLastTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := ansible.Define(ansible.Docs{Name: "slow"}, func(context.Context, *ansible.Run, *struct{}, *struct{}) error {
			time.Sleep(5 * time.Minute)
			return nil
		})
		listener := pipeListener{connections: make(chan net.Conn), closed: make(chan struct{})}
		ask := func(setting, want string) {
			ours, theirs := net.Pipe()
			listener.connections <- theirs
			_, _ = fmt.Fprintf(ours, "slow\n%s\n{}\n", setting)
			if got, _ := io.ReadAll(ours); !strings.Contains(string(got), want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		go func() {
			ask("first", `"failed":false`)
			time.Sleep(59 * time.Second)
			ask("first", `"failed":false`)
			time.Sleep(30 * time.Second)
			ask("another", "unfit")
		}()
		began := time.Now()
		newWorker([]ansible.Module{slow}, listener, filepath.Join(t.TempDir(), "socket")).serve(t.Context())
		if lived := time.Since(began); lived != 11*time.Minute+59*time.Second {
			t.Errorf("it lived for %s", lived)
		}
	})
}
