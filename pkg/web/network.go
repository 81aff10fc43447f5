package web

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

	"settle/pkg/clock"
)

// TransientStatus reports whether an HTTP status may go away by itself.
func TransientStatus(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
		code >= 500 && code != http.StatusNotImplemented
}

// Transient reports whether waiting may cure err: a busy or failing server, or a network fault. A TLS refusal is final.
func Transient(err error) bool {
	if known, ok := errors.AsType[TransientError](err); ok {
		return known.Transient()
	}
	if answer, ok := errors.AsType[*StatusError](err); ok {
		return TransientStatus(answer.Code)
	}
	if err == nil || tlsRefusal(err) {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || Abandoned(err) || dropped(err)
}

// TurnedAway reports whether a request was certainly not acted on, and may be if it is sent again.
func TurnedAway(err error) bool {
	answer, answered := errors.AsType[*StatusError](err)
	return answered && answer.Code == http.StatusTooManyRequests || NotSent(err) && Transient(err)
}

// NotSent reports whether a request certainly never reached the server. A TLS alert alone does not prove that,
// since one can also come after the request was written.
func NotSent(err error) bool {
	_, unsent := errors.AsType[*UnsentError](err)
	return unsent || cannotConnect(err) || handshakeRejected(err)
}

// Abandoned reports whether we, or a gateway, stopped waiting for a reply, so that the server may still act on the request.
func Abandoned(err error) bool {
	answer, answered := errors.AsType[*StatusError](err)
	return timedOut(err) || answered && answer.Code == http.StatusGatewayTimeout
}

func timedOut(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout() ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, clock.ErrDeadline)
}

func cannotConnect(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && (operation.Op == "dial" || operation.Op == "proxyconnect")
}

func neverConnected(err error) bool {
	unsent, ok := errors.AsType[*UnsentError](err)
	return ok && unsent.First && cannotConnect(err)
}

func dropped(err error) bool {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return true
	}
	if _, malformed := errors.AsType[tls.RecordHeaderError](err); malformed || tlsAlert(err) {
		return true
	}
	// net/http exports no types for these.
	return mentions(err, "http2: ", "stream error: ", "server closed idle connection", "transport connection broken")
}

func tlsRefusal(err error) bool {
	return handshakeRejected(err) || tlsAlert(err) && !mentions(err, "internal error", "bad record MAC", "user canceled")
}

// handshakeRejected reports that our side ended the handshake.
func handshakeRejected(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	record, malformed := errors.AsType[tls.RecordHeaderError](err)
	// Only the error of a connection's first record holds the connection.
	return untrusted || malformed && record.Conn != nil || errors.Is(err, http.ErrSchemeMismatch)
}

func tlsAlert(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && operation.Op == "remote error"
}

// mentions reads the library's own words, also after Explain has replaced them.
func mentions(err error, parts ...string) bool {
	text := err.Error()
	if reworded, ok := errors.AsType[explained](err); ok {
		text = reworded.err.Error()
	}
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
	if known, ok := errors.AsType[TransientError](err); ok {
		return known.Error()
	}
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
	case tlsAlert(err) && tlsRefusal(err):
		return server + " refused the TLS handshake (" + operation.Err.Error() + "); check the client certificate"
	case tlsRefusal(err):
		return server + " does not speak TLS; check the scheme and the port"
	case errors.Is(err, syscall.ECONNREFUSED):
		return server + " refused the connection"
	case errors.Is(err, context.Canceled):
		return "we cut off the request to " + server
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
