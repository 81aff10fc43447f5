package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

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
	if answer, ok := errors.AsType[*StatusError](err); ok {
		return answer.Code >= http.StatusMultipleChoices && answer.Code < http.StatusInternalServerError
	}
	return NotSent(err)
}

// TunnelError is a proxy's refusal to open a tunnel, so the server itself saw nothing.
type TunnelError struct {
	Proxy, Server string
	Status        int
	delay         time.Duration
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

type loginError struct{ error }

func (e loginError) Unwrap() error  { return e.error }
func (loginError) NotApplied() bool { return true }

// FailedLogin marks the failure of the login that a request needed, so that the request itself did nothing.
func FailedLogin(err error) error { return loginError{err} }

// LoginFailed reports whether err came from logging in, and not from the request.
func LoginFailed(err error) bool {
	_, failed := errors.AsType[loginError](err)
	return failed
}
