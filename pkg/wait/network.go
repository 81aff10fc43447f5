package wait

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
)

// StatusError is an error that stands for an HTTP status.
type StatusError interface {
	error
	HTTPStatus() int
}

// TransientStatus reports whether an HTTP status may go away by itself.
func TransientStatus(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
		code >= 500 && code != http.StatusNotImplemented
}

// Transient reports whether err is a network fault that waiting can cure. A TLS refusal is not.
func Transient(err error) bool {
	if err == nil || tlsRefusal(err) {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || Abandoned(err) || dropped(err)
}

// NotSent reports whether a request certainly never reached the server.
func NotSent(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	return tlsRefusal(err) || ok && (operation.Op == "dial" || operation.Op == "proxyconnect")
}

// Abandoned reports whether we, or a gateway, stopped waiting for a reply, so that the server may still act on the request.
func Abandoned(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	answer, answered := errors.AsType[StatusError](err)
	return ok && network.Timeout() || answered && answer.HTTPStatus() == http.StatusGatewayTimeout ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, ErrDeadline)
}

func dropped(err error) bool {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return true
	}
	// net/http exports no types for these.
	return containsAny(err.Error(), "http2: ", "stream error: ", "server closed idle connection", "transport connection broken")
}

func tlsRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	operation, ok := errors.AsType[*net.OpError](err)
	return untrusted || notTLS || errors.Is(err, http.ErrSchemeMismatch) || ok && operation.Op == "remote error"
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// Explain rewords a network fault for an operator, and returns any other error unchanged.
// The result wraps err, so Transient, NotSent and Abandoned still hold.
func Explain(err error) error {
	if _, done := errors.AsType[explained](err); done || err == nil {
		return err
	}
	server := "the server"
	if request, ok := errors.AsType[*url.Error](err); ok {
		if address, parseErr := url.Parse(request.URL); parseErr == nil && address.Host != "" {
			server = address.Host
		}
	}
	if text := describe(err, server); text != "" {
		return explained{text, err}
	}
	return err
}

func describe(err error, server string) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "the TLS certificate of " + server + " is not signed by a trusted authority; give its CA in ca_cert"
	}
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the TLS certificate of " + server + " is not valid: " + strings.TrimPrefix(invalid.Err.Error(), "x509: ")
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name " + lookup.Name + " does not resolve: " + lookup.Err
	}
	operation, network := errors.AsType[*net.OpError](err)
	switch {
	case network && operation.Op == "proxyconnect":
		return "cannot connect to the proxy for " + server + ": " + operation.Err.Error()
	case network && operation.Op == "remote error":
		return server + " refused the TLS handshake (" + operation.Err.Error() + "); check the client certificate"
	case tlsRefusal(err):
		return server + " does not speak TLS; check the scheme and the port"
	case errors.Is(err, syscall.ECONNREFUSED):
		return server + " refused the connection"
	case Abandoned(err):
		return server + " did not answer in time"
	case dropped(err):
		return "the connection to " + server + " was lost before the reply was complete"
	}
	return ""
}

type explained struct {
	text string
	err  error
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.err }
