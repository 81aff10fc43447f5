package lab

import (
	"net"
	"sync"
	"sync/atomic"
)

// freezer makes listeners act like a stopped process: connections open, and no byte is answered.
type freezer struct {
	frozen atomic.Bool
	// ended is closed when the test ends, to let the blocked writes go.
	ended  chan struct{}
	ending sync.Once
}

func (f *freezer) end() { f.ending.Do(func() { close(f.ended) }) }

type freezingListener struct {
	net.Listener
	*freezer
}

func (l freezingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return freezingConnection{connection, l.freezer}, err
}

type freezingConnection struct {
	net.Conn
	*freezer
}

func (c freezingConnection) Read(buffer []byte) (int, error) {
	count, err := c.Conn.Read(buffer)
	if c.frozen.Load() {
		<-c.ended
		return 0, net.ErrClosed
	}
	return count, err
}

func (c freezingConnection) Write(buffer []byte) (int, error) {
	if c.frozen.Load() {
		<-c.ended
		return 0, net.ErrClosed
	}
	return c.Conn.Write(buffer)
}
