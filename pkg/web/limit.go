package web

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// ReplyLimit is the most bytes in one reply. The largest real ones, such as 10,000 services or VMs, have a few MiB.
const ReplyLimit = 128 << 20

type replyLimitKey struct{}

// WithReplyLimit gives another limit to a request whose reply is read piece by piece.
func WithReplyLimit(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, replyLimitKey{}, bytes)
}

func replyLimit(ctx context.Context) int64 {
	if bytes, ok := ctx.Value(replyLimitKey{}).(int64); ok {
		return bytes
	}
	return ReplyLimit
}

// TooLongError is a reply, or a piece of one, that went on past its limit.
type TooLongError struct {
	What  string
	Limit int64
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("%s is longer than the limit of %d MiB, which no real one is; check the address and any proxy", e.What, e.Limit>>20)
}

// Transient is false: a second try would fill the memory again.
func (*TooLongError) Transient() bool { return false }

// TooLong reports whether err is a TooLongError.
func TooLong(err error) bool {
	_, is := errors.AsType[*TooLongError](err)
	return is
}

// Limited is a body that fails with a TooLongError once it has given more than its limit.
type Limited struct {
	io.ReadCloser
	excess TooLongError
	count  int64
}

// Limit wraps body. what names it in the error.
func Limit(body io.ReadCloser, bytes int64, what string) *Limited {
	return &Limited{ReadCloser: body, excess: TooLongError{what, bytes}}
}

// Renew starts the count again, for the next piece of a stream.
func (l *Limited) Renew() { l.count = 0 }

func (l *Limited) Read(buffer []byte) (int, error) {
	if l.count > l.excess.Limit {
		return 0, &l.excess
	}
	count, err := l.ReadCloser.Read(buffer)
	l.count += int64(count)
	return count, err
}
