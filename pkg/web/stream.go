package web

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"sync"
	"time"
)

// Stream sends a request whose body or reply may have any size and take any time. It gives up only when the server has
// taken or given nothing for the time of silence. Once it returns, the request's body is no longer read.
func Stream(client *http.Client, request *http.Request, silence time.Duration) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(WithReplyLimit(request.Context(), math.MaxInt64))
	alarm := &alarm{Timer: time.AfterFunc(silence, func() { cancel(context.DeadlineExceeded) }), silence: silence}
	request = request.WithContext(ctx)
	sent := &sentBody{source: request.Body, alarm: alarm}
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = io.NopCloser(sent)
	}
	response, err := client.Do(request)
	sourceErr := sent.finish()
	alarm.Stop()
	if err != nil {
		cancel(nil)
		if sourceErr != nil {
			return nil, &sourceError{sourceErr}
		}
		return nil, Explain(err)
	}
	response.Body = &receivedBody{body: response.Body, alarm: alarm, cancel: cancel}
	return response, nil
}

// alarm cancels the request. It runs only while we wait for the server, and not while our own side is slow.
type alarm struct {
	*time.Timer
	silence time.Duration
}

func (a *alarm) start() { a.Reset(a.silence) }

// sourceError is a failure to read what was to be sent. It must not be taken for a fault of the server.
type sourceError struct{ err error }

func (e *sourceError) Error() string { return e.err.Error() }
func (*sourceError) Transient() bool { return false }

// sentBody needs a lock, since net/http may go on reading it after the reply has come.
type sentBody struct {
	source io.Reader
	alarm  *alarm

	mu       sync.Mutex
	finished bool
	err      error
}

func (b *sentBody) Read(buffer []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finished {
		return 0, io.EOF
	}
	b.alarm.Stop()
	defer b.alarm.start()
	count, err := b.source.Read(buffer)
	if err != io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
		b.err = errors.Join(b.err, err)
	}
	return count, err
}

// finish ends the reading, and returns the source's error.
func (b *sentBody) finish() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished = true
	return b.err
}

type receivedBody struct {
	body   io.ReadCloser
	alarm  *alarm
	cancel context.CancelCauseFunc
}

func (b *receivedBody) Read(buffer []byte) (int, error) {
	b.alarm.start()
	defer b.alarm.Stop()
	count, err := b.body.Read(buffer)
	if errors.Is(err, io.EOF) {
		return count, io.EOF
	}
	return count, Explain(err)
}

func (b *receivedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
