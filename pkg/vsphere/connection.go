// Package vsphere is a small client for the vSphere Web Services API, on vCenter and standalone ESXi.
// It sends any request, reads many objects at once, and watches them across dropped connections and expired sessions.
// What can be done with each kind of object is in the packages below it.
package vsphere

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/kept"
	"settle/pkg/web"
)

// Connection holds the options that every vSphere module takes.
type Connection struct {
	Hostname      string `option:"hostname,required,address" env:"VMWARE_HOST" doc:"The name or address of the vCenter or ESXi server."`
	Username      string `option:"username,required" aliases:"user,admin" env:"VMWARE_USER" doc:"The user to log in as."`
	Password      string `option:"password,required,secret" aliases:"pass,pwd" env:"VMWARE_PASSWORD" doc:"The user's password."`
	Port          int    `option:"port" default:"443" min:"1" env:"VMWARE_PORT" doc:"The server's HTTPS port."`
	ValidateCerts bool   `option:"validate_certs" default:"true" env:"VMWARE_VALIDATE_CERTS" doc:"Whether to verify the server's TLS certificate."`
	CACert        string `option:"ca_cert,path" doc:"A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too."`
	ProxyHost     string `option:"proxy_host,address" env:"VMWARE_PROXY_HOST" doc:"An HTTP proxy to connect through."`
	ProxyPort     int    `option:"proxy_port" min:"1" env:"VMWARE_PROXY_PORT" doc:"The proxy's port. Left out, it is 80."`

	ansible.Origins
	// proxyTLS is set by RESTConnection.
	proxyTLS bool
}

func (c Connection) settings() Connection { return c }

// NeedsSOAP makes Connect log in to the Web Services API.
func (Connection) NeedsSOAP() bool { return true }

// Verifies reports whether certificates are checked. A task that gives ca_cert wants that, whatever the environment says.
func (c Connection) Verifies() bool {
	return c.ValidateCerts || c.CACert != "" && c.FromEnvironment("validate_certs")
}

// address reads a server as people paste it: a name, an IPv6 address, name:port or a whole URL.
func address(server string, port int) (string, error) {
	server = strings.TrimSpace(server)
	if _, rest, found := strings.Cut(server, "://"); found {
		server = rest
	}
	if net.ParseIP(server) != nil {
		return net.JoinHostPort(server, strconv.Itoa(port)), nil
	}
	parsed, err := url.Parse("//" + server)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil {
		return "", errors.New("must be a host name or an address")
	}
	return net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), strconv.Itoa(port))), nil
}

func (c Connection) transport() (*http.Transport, error) {
	transport := &http.Transport{OnProxyConnectResponse: web.CheckTunnel, TLSClientConfig: &tls.Config{InsecureSkipVerify: !c.Verifies()}}
	if c.CACert != "" && c.Verifies() {
		var err error
		if transport.TLSClientConfig.RootCAs, err = web.Authorities(c.CACert); err != nil {
			return nil, err
		}
	}
	if c.ProxyHost != "" {
		proxy, err := address(c.ProxyHost, cmp.Or(c.ProxyPort, 80))
		if err != nil {
			return nil, fmt.Errorf("proxy_host %w", err)
		}
		scheme := "http"
		if c.proxyTLS {
			scheme = "https"
		}
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: scheme, Host: proxy})
	}
	return transport, nil
}

func newLogin(connection Connection, key kept.Key) (*login, error) {
	server, err := address(connection.Hostname, connection.Port)
	if err != nil {
		return nil, fmt.Errorf("hostname %w", err)
	}
	transport, err := connection.transport()
	if err != nil {
		return nil, err
	}
	cookies, _ := cookiejar.New(nil)
	return &login{Server: server, Transport: transport, key: key, cookies: cookies}, nil
}

// key leaves a file that cannot be read to newLogin, which says so.
func (c Connection) key() kept.Key {
	authorities, _ := web.ReadSettings(c.CACert)
	return kept.KeyOf(c, authorities)
}
