package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"settle/pkg/clock"
)

// StatusError is a reply whose status is not the one that was asked for.
type StatusError struct {
	Code int
	// Reason is the API's own word for its refusal, such as NotFound. It is empty if something else answered, such as a proxy.
	Reason  string
	Message string
	// Delay is the reply's Retry-After, which the back-off honours.
	Delay time.Duration
}

func (e *StatusError) Error() string { return e.Message }

// NewStatusError makes the error of a reply with that status and header.
func NewStatusError(code int, header http.Header, message string) *StatusError {
	return &StatusError{Code: code, Message: message, Delay: delayOf(header)}
}

// Unexpected is the error of a reply of which nothing is known but its status.
func Unexpected(response *http.Response) *StatusError {
	text := fmt.Sprintf("%s answered HTTP %d %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	return NewStatusError(response.StatusCode, response.Header, text)
}

// Status is the status with which a request was answered, or 0. A request whose login failed has none.
func Status(err error) int {
	if answer, answered := errors.AsType[*StatusError](err); answered && !LoginFailed(err) {
		return answer.Code
	}
	return 0
}

// HasStatus reports whether a request was answered with one of those statuses.
func HasStatus(err error, codes ...int) bool { return slices.Contains(codes, Status(err)) }

// Reason is the API's own word for why it refused a request, or "".
func Reason(err error) string {
	if answer, answered := errors.AsType[*StatusError](err); answered {
		return answer.Reason
	}
	return ""
}

// RetryAfter is how long the server or proxy that gave err asked to be left alone, or 0.
func RetryAfter(err error) time.Duration {
	if tunnel, refused := errors.AsType[*TunnelError](err); refused {
		return tunnel.delay
	}
	if answer, answered := errors.AsType[*StatusError](err); answered {
		return answer.Delay
	}
	return 0
}

// delayOf reads Retry-After, which is seconds or a date on the server's clock.
func delayOf(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		return clock.Seconds(max(seconds, 0))
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), clock.Forever)
}
