package strict

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

// BreakConnection is an answer of an upload's disturbance.
const BreakConnection = -1

// transfers is what the uploads to datastores and to leases have in common.
type transfers struct {
	mu      sync.Mutex
	disturb func(received int64) (status int)
}

// DisturbUploads has disturb called before each piece of an upload is taken, with the bytes so far. It may block.
// It returns 0 to go on, BreakConnection, or the HTTP status to answer with at once.
func (l *Layer) DisturbUploads(disturb func(received int64) (status int)) {
	state := stateOf[transfers](l)
	state.mu.Lock()
	defer state.mu.Unlock()
	state.disturb = disturb
}

// ServeTransfer answers a request for a datastore's file or a lease's disk, without buffering it. It reports whether it was one.
func (l *Layer) ServeTransfer(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case strings.HasPrefix(r.URL.Path, "/folder/"):
		l.serveDatastore(w, r)
	case strings.HasPrefix(r.URL.Path, "/nfc/"):
		l.serveLease(w, r)
	default:
		return false
	}
	return true
}

// AwaitWrites waits for the calls and uploads that have arrived. Unlike Rest, it does not wait for a lease to end.
func (l *Layer) AwaitWrites() {
	for l.countUnfinished(0) > 0 {
		time.Sleep(time.Millisecond)
	}
}

// receive stores an upload as it comes, and reports whether all of it came. If not, it has answered.
func (l *Layer) receive(w http.ResponseWriter, r *http.Request, store io.Writer) bool {
	l.countUnfinished(1)
	defer l.countUnfinished(-1)
	state := stateOf[transfers](l)
	state.mu.Lock()
	disturb := state.disturb
	state.mu.Unlock()
	const piece = 1 << 16
	buffer := make([]byte, piece)
	for received := int64(0); ; {
		status := 0
		if disturb != nil {
			status = disturb(received)
		}
		if status == BreakConnection {
			panic(http.ErrAbortHandler)
		}
		if status != 0 {
			w.WriteHeader(status)
			return status < http.StatusMultipleChoices
		}
		count, err := r.Body.Read(buffer)
		received += int64(count)
		if _, failed := store.Write(buffer[:count]); failed != nil || err != nil && !errors.Is(err, io.EOF) {
			w.WriteHeader(http.StatusInternalServerError)
			return false
		}
		if err != nil {
			return true
		}
	}
}
