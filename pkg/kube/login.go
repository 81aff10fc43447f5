package kube

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"settle/pkg/ansible/kept"
	"settle/pkg/kube/credplugin"
)

// login is what a worker keeps for its next task: the connections, discovery, and the credential that a plugin or an issuer gave.
type login struct {
	config    *rest.Config
	transport http.RoundTripper
	// A plugin's credential serves only the stretch of tasks in which it was given, since any other task may switch
	// the account. tokenConnections outlive it: they say nothing of who uses them.
	stretch          string
	tokenConnections http.RoundTripper
	discovered       sync.Map
}

func (l *login) End(context.Context) {
	utilnet.CloseIdleConnectionsFor(l.transport)
	utilnet.CloseIdleConnectionsFor(l.tokenConnections)
}

// Secrets is empty, since only client-go sees a plugin's token, and each task reads its own kubeconfig.
func (*login) Secrets() []string { return nil }

// loginFor takes the worker's login for these settings, or makes one. tlsFiles are the contents of its certificate files.
func (c Connection) loginFor(ctx context.Context, config *rest.Config, server *url.URL, tlsFiles [][]byte) (*login, error) {
	if !kept.Enabled(ctx) {
		return newLogin(config)
	}
	key := c.key(config, server, tlsFiles)
	held, found := kept.Take[*login](ctx, key)
	var err error
	switch {
	case !found && config.ExecProvider == nil:
		held, err = newSeparateLogin(config)
	case !found:
		held, err = newPluginLogin(config, kept.Stretch(ctx), nil)
	case config.ExecProvider != nil && held.stretch != kept.Stretch(ctx):
		utilnet.CloseIdleConnectionsFor(held.transport)
		held, err = newPluginLogin(config, kept.Stretch(ctx), held.tokenConnections)
	}
	if err != nil {
		return nil, err
	}
	kept.Keep(ctx, key, held)
	if config.ExecProvider != nil {
		credplugin.ForgetOutput()
	}
	return held, nil
}

func newLogin(config *rest.Config) (*login, error) {
	settings, err := credplugin.TransportSettings(config)
	if err != nil {
		return nil, err
	}
	connections, err := transport.New(settings)
	return &login{config: config, transport: connections}, err
}

// newSeparateLogin keeps client-go from reusing an earlier task's OIDC token. It remembers one for the whole process,
// under the server's address and the issuer, whoever the user is.
func newSeparateLogin(config *rest.Config) (*login, error) {
	if config.AuthProvider != nil {
		provider, err := rest.GetAuthProvider(rand.Text(), config.AuthProvider, config.AuthConfigPersister)
		if err != nil {
			return nil, err
		}
		config.AuthProvider = nil
		config.Wrap(provider.WrapTransport)
	}
	return newLogin(config)
}

// newPluginLogin will ask the plugin at its first request. It takes over an earlier login's tokenConnections, if any.
func newPluginLogin(config *rest.Config, stretch string, tokenConnections http.RoundTripper) (_ *login, err error) {
	if tokenConnections == nil {
		plain := *config
		plain.ExecProvider = nil
		if tokenConnections, err = rest.TransportFor(&plain); err != nil {
			return nil, err
		}
	}
	// client-go remembers a credential for the whole process, under the plugin's settings. This one is shown only for
	// a plugin that must prompt, and kubeconfig.CheckEntries has refused those.
	config.ExecProvider.StdinUnavailableMessage = rand.Text()
	chooser, routed := &connectionChooser{shared: tokenConnections}, *config
	routed.Wrap(chooser.before)
	settings, err := credplugin.TransportSettings(&routed)
	if err != nil {
		return nil, err
	}
	chooser.certificate = settings.TLS.GetCertHolder
	connections, err := transport.New(settings)
	return &login{config: config, transport: connections, stretch: stretch, tokenConnections: tokenConnections}, err
}

// connectionChooser sends a request over the shared connections unless the plugin gave a client certificate,
// which a connection would go on showing after the account was switched.
type connectionChooser struct {
	own, shared http.RoundTripper
	// certificate is nil if the kubeconfig has a login beside the plugin, which client-go then does not run.
	certificate *transport.GetCertHolder
}

func (c *connectionChooser) before(own http.RoundTripper) http.RoundTripper {
	c.own = own
	return c
}

func (c *connectionChooser) WrappedRoundTripper() http.RoundTripper { return c.own }

func (c *connectionChooser) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.certificate != nil {
		if certificate, err := c.certificate.GetCert(); certificate != nil || err != nil {
			return c.own.RoundTrip(request)
		}
	}
	return c.shared.RoundTrip(request)
}

func (c Connection) key(config *rest.Config, server *url.URL, tlsFiles [][]byte) kept.Key {
	proxy, _ := config.Proxy(&http.Request{URL: server})
	tls := config.TLSClientConfig
	settings := []any{
		server.String(), fmt.Sprint(proxy), c.ProxyHeaders, config.DisableCompression, config.Impersonate,
		config.BearerToken, config.BearerTokenFile, config.Username, config.Password,
		tls.Insecure, tls.ServerName, tls.CAData, tls.CertData, tls.KeyData,
	}
	for _, content := range tlsFiles {
		settings = append(settings, content)
	}
	if provider := config.AuthProvider; provider != nil {
		// A refreshed token is saved to the files that the first task named.
		settings = append(settings, provider.Name, provider.Config, c.PersistConfig, fmt.Sprint(c.Kubeconfig))
	}
	if plugin := config.ExecProvider; plugin != nil {
		command, _ := exec.LookPath(plugin.Command)
		settings = append(settings, plugin.APIVersion, plugin.Command, plugin.Args, plugin.Env, plugin.InstallHint,
			plugin.ProvideClusterInfo, fmt.Sprint(plugin.Config), versionOfFile(command))
		for _, argument := range plugin.Args {
			settings = append(settings, versionOfFile(argument))
		}
		for _, variable := range plugin.Env {
			settings = append(settings, versionOfFile(variable.Value))
		}
	}
	return kept.KeyOf(settings...)
}

// versionOfFile changes when a plugin, or a file that it is given, is rewritten. A plugin is too large to hash for each task.
func versionOfFile(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}
