// Package web is what every client shares of HTTP: the set-up, the error of a status, which faults pass, and how a read
// and a write are retried.
package web

import (
	"crypto/x509"
	"fmt"
	"net/http"
)

// NewClient follows no redirect. That would send a password elsewhere, or turn a write into a read that looks like a success.
// It limits the size of replies, and marks the error of a request that was never sent.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: &guard{next: transport}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Authorities reads the file of the option ca_cert.
func Authorities(path string) (*x509.CertPool, error) {
	pem, err := ReadSettings(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read ca_cert: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("ca_cert %s holds no PEM certificate", path)
	}
	return pool, nil
}
