package wait

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

// StatusError is an error that stands for an HTTP status.
type StatusError interface {
	error
	HTTPStatus() int
}

// TransientError is an error that knows for itself whether waiting may cure it, such as a SOAP fault.
type TransientError interface {
	error
	Transient() bool
}

// NotAppliedError is an error that knows for itself whether the request that gave it certainly changed nothing.
type NotAppliedError interface {
	error
	NotApplied() bool
}

// NotApplied reports whether the request that gave err certainly changed nothing: it was never sent, it was
// answered with a status below 500, or the error says so.
func NotApplied(err error) bool {
	if known, ok := errors.AsType[NotAppliedError](err); ok {
		return known.NotApplied()
	}
	if answer, ok := errors.AsType[StatusError](err); ok {
		return answer.HTTPStatus() >= http.StatusMultipleChoices && answer.HTTPStatus() < http.StatusInternalServerError
	}
	return NotSent(err)
}

// Delay is a reply's Retry-After. A status error embeds it, and the back-off then honours it.
type Delay struct{ delay time.Duration }

// DelayOf reads Retry-After, which is seconds or a date on the server's clock.
func DelayOf(header http.Header) Delay {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Delay{Seconds(max(seconds, 0))}
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return Delay{}
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return Delay{min(max(until.Sub(now), 0), forever)}
}

func (d Delay) retryAfter() time.Duration { return d.delay }

// RetryAfter is how long the server that gave err asked to be left alone, or 0.
func RetryAfter(err error) time.Duration {
	var delayed interface{ retryAfter() time.Duration }
	if errors.As(err, &delayed) {
		return delayed.retryAfter()
	}
	return 0
}

// TunnelError is a proxy's refusal to open a tunnel, so the server itself saw nothing.
type TunnelError struct {
	Proxy, Server string
	Status        int
	Delay
}

func (e *TunnelError) Error() string {
	text := fmt.Sprintf("the proxy %s answered %d %s when asked for a tunnel to %s", e.Proxy, e.Status, cmp.Or(http.StatusText(e.Status), "Error"), e.Server)
	if e.Status == http.StatusProxyAuthRequired {
		text += "; check the proxy's user and password"
	}
	return text
}

// Transient makes it a TransientError.
func (e *TunnelError) Transient() bool { return TransientStatus(e.Status) }

// UnsentError is the failure of a request that never got a connection.
type UnsentError struct {
	Err error
	// First says that this server has not answered any request of the run.
	First bool
}

func (e *UnsentError) Error() string { return e.Err.Error() }
func (e *UnsentError) Unwrap() error { return e.Err }

// Timeout is what url.Error asks of the error that it wraps.
func (e *UnsentError) Timeout() bool {
	network, ok := errors.AsType[net.Error](e.Err)
	return ok && network.Timeout()
}
