package openstack

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"settle/pkg/ansible/python"
	"settle/pkg/clock"
	"settle/pkg/openstack/cloudconfig"
	"settle/pkg/web"
)

// apiTimeout is 0 if the user has set none.
func apiTimeout(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds <= 0 || math.IsNaN(seconds) {
		return 0, fmt.Errorf("api_timeout must be a number of seconds above 0 (got %q)", text)
	}
	return clock.Seconds(seconds), nil
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel, TLSClientConfig: config}
}

// lazyTLS reads certificates at the first request that needs them. A deployment often names files that
// only its containers have, which does no harm while its API is http.
type lazyTLS struct {
	trust tlsSettings
	// secure is nil until a request needs it.
	plain, secure *http.Transport
}

func (l *lazyTLS) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, _ := l.plain.Proxy(request)
	if request.URL.Scheme != "https" && (proxy == nil || proxy.Scheme != "https") {
		return l.plain.RoundTrip(request)
	}
	if l.secure == nil {
		config, err := l.trust.load()
		if err != nil {
			return nil, certificateError{err}
		}
		l.secure = newTransport(config)
	}
	return l.secure.RoundTrip(request)
}

func (l *lazyTLS) closeIdleConnections() {
	l.plain.CloseIdleConnections()
	if l.secure != nil {
		l.secure.CloseIdleConnections()
	}
}

// certificateError is a file that cannot be used, which waiting does not cure.
type certificateError struct{ error }

func (certificateError) Transient() bool { return false }

// tlsSettings say whom to trust, and which certificate to show. Making them reads no file.
type tlsSettings struct {
	insecure bool
	// authorities is a file or a folder, or empty for the system's. authoritiesName is what messages call it.
	authorities, authoritiesName string
	extraPEM                     string
	cert, key                    string
}

func tlsSettingsOf(s cloudconfig.Settings) (tlsSettings, error) {
	verify, verifyErr := boolean(s, "verify", true)
	insecure, insecureErr := boolean(s, "insecure", false)
	if err := cmp.Or(verifyErr, insecureErr, checkCertificateSettings(s)); err != nil {
		return tlsSettings{}, err
	}
	found := tlsSettings{
		insecure: insecure || !verify, authorities: python.ExpandPath(s["cacert"]), authoritiesName: "ca_cert",
		extraPEM: s["extra_ca_certs"], cert: python.ExpandPath(s["cert"]), key: python.ExpandPath(s["key"]),
	}
	// Python's requests, and so openstacksdk, falls back on these.
	for _, variable := range []string{"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		if found.authorities == "" {
			found.authorities, found.authoritiesName = strings.TrimSpace(os.Getenv(variable)), variable
		}
	}
	return found, nil
}

func checkCertificateSettings(s cloudconfig.Settings) error {
	switch extra := s["extra_ca_certs"]; {
	case cloudconfig.IsPEM(s["cacert"]):
		return errors.New("ca_cert must be a path; give PEM text in extra_ca_certs")
	case cloudconfig.IsPEM(s["cert"]) || cloudconfig.IsPEM(s["key"]):
		return errors.New("client_cert and client_key must be paths, and not PEM text")
	case s.HasAny("key") && !s.HasAny("cert"):
		return errors.New("client_key needs client_cert too")
	case extra != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(extra)):
		return errors.New("extra_ca_certs holds no PEM certificate; it takes text, and ca_cert takes a path")
	}
	return nil
}

func boolean(s cloudconfig.Settings, key string, fallback bool) (bool, error) {
	if s[key] == "" {
		return fallback, nil
	}
	value, err := python.Bool(s[key])
	if err != nil {
		return false, fmt.Errorf("the cloud's %s %w (got %q)", key, err, s[key])
	}
	return value, nil
}

func (t tlsSettings) load() (config *tls.Config, err error) {
	config = &tls.Config{InsecureSkipVerify: t.insecure}
	if !t.insecure && t.authorities+t.extraPEM != "" {
		config.RootCAs, err = t.loadAuthorities()
		if err != nil {
			return nil, err
		}
		config.RootCAs.AppendCertsFromPEM([]byte(t.extraPEM))
	}
	if t.cert != "" {
		pair, err := t.loadKeyPair()
		if err != nil {
			return nil, fmt.Errorf("cannot use client_cert and client_key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (t tlsSettings) loadKeyPair() (tls.Certificate, error) {
	cert, certErr := web.ReadSettings(t.cert)
	key, keyErr := web.ReadSettings(cmp.Or(t.key, t.cert))
	if err := cmp.Or(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// fileContents is what load would read. A file that cannot be read is left for load to report.
func (t tlsSettings) fileContents() []byte {
	var all []byte
	for _, path := range []string{t.authorities, t.cert, t.key} {
		content, _ := readFileOrFolder(path)
		all = append(append(all, content...), 0)
	}
	return all
}

func (t tlsSettings) loadAuthorities() (*x509.CertPool, error) {
	if t.authorities == "" {
		return x509.SystemCertPool()
	}
	pem, err := readFileOrFolder(t.authorities)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", t.authoritiesName, err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s %s holds no PEM certificate", t.authoritiesName, t.authorities)
	}
	return pool, nil
}

func readFileOrFolder(path string) ([]byte, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return web.ReadSettings(path)
	}
	var all []byte
	for _, entry := range entries {
		content, err := web.ReadSettings(filepath.Join(path, entry.Name()))
		// Such a folder also holds subfolders, dangling links and private keys, which cannot be read.
		if _, unreadable := errors.AsType[*fs.PathError](err); err != nil && !unreadable {
			return nil, err
		}
		all = append(append(all, content...), '\n')
	}
	return all, nil
}
