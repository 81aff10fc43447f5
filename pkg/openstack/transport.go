package openstack

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/http"
	"strconv"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
)

func (s settings) httpClient() (http.Client, error) {
	timeout := wait.RequestTimeout
	if text := s["api_timeout"]; text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if positive := seconds > 0; err != nil || !positive {
			return http.Client{}, fmt.Errorf("api_timeout must be a number of seconds above 0 (got %q)", text)
		}
		timeout = wait.Seconds(seconds)
	}
	config, err := s.tlsConfig()
	if err != nil {
		return http.Client{}, err
	}
	client := web.NewClient(runlog.Transport(&http.Transport{Proxy: http.ProxyFromEnvironment, OnProxyConnectResponse: web.CheckTunnel, TLSClientConfig: config}))
	client.Timeout = timeout
	return *client, nil
}

func (s settings) tlsConfig() (*tls.Config, error) {
	verify, err := s.boolean("verify", true)
	if err != nil {
		return nil, err
	}
	insecure, err := s.boolean("insecure", false)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{InsecureSkipVerify: insecure || !verify}
	if path := ansible.ExpandPath(s["cacert"]); path != "" && !config.InsecureSkipVerify {
		if config.RootCAs, err = web.Authorities(path); err != nil {
			return nil, err
		}
	}
	if s.hasAny("key") && !s.hasAny("cert") {
		return nil, fmt.Errorf("client_key needs client_cert too")
	}
	if path := ansible.ExpandPath(s["cert"]); path != "" {
		pair, err := tls.LoadX509KeyPair(path, cmp.Or(ansible.ExpandPath(s["key"]), path))
		if err != nil {
			return nil, fmt.Errorf("cannot use client_cert and client_key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (s settings) boolean(key string, fallback bool) (bool, error) {
	if s[key] == "" {
		return fallback, nil
	}
	value, err := ansible.Bool(s[key])
	if err != nil {
		return false, fmt.Errorf("the cloud's %s %w (got %q)", key, err, s[key])
	}
	return value, nil
}
