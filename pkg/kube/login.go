package kube

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"settle/pkg/internal/kept"
)

// login is what a worker keeps for its next task: the connections, and the credential that a plugin or an issuer gave.
type login struct {
	config    *rest.Config
	transport http.RoundTripper
}

func (l *login) End(context.Context) { utilnet.CloseIdleConnectionsFor(l.transport) }

// Secrets is empty, since only client-go sees a plugin's token, and each task reads its own kubeconfig.
func (*login) Secrets() []string { return nil }

// loginFor takes the worker's login for these settings, or makes one.
func (c Connection) loginFor(ctx context.Context, config *rest.Config, server *url.URL) (*login, error) {
	if !kept.Enabled(ctx) {
		return newLogin(config)
	}
	key := c.key(config, server)
	held, found := kept.Take[*login](ctx, key)
	if !found {
		var err error
		if held, err = newSeparateLogin(config); err != nil {
			return nil, err
		}
	}
	kept.Keep(ctx, key, held)
	if config.ExecProvider != nil {
		forgetPluginOutput()
	}
	return held, nil
}

func newLogin(config *rest.Config) (*login, error) {
	transport, err := transportFor(config)
	return &login{config, transport}, err
}

// newSeparateLogin keeps client-go from reusing an earlier task's credential. It remembers one for the whole process,
// under the plugin's settings, or under the server's address and the issuer, whoever the user is.
func newSeparateLogin(config *rest.Config) (*login, error) {
	unique := rand.Text()
	if config.ExecProvider != nil {
		// This is shown only for a plugin that must prompt, and checkEntries has refused those.
		config.ExecProvider.StdinUnavailableMessage = unique
	}
	if config.AuthProvider != nil && config.ExecProvider == nil {
		provider, err := rest.GetAuthProvider(unique, config.AuthProvider, config.AuthConfigPersister)
		if err != nil {
			return nil, err
		}
		config.AuthProvider = nil
		config.Wrap(provider.WrapTransport)
	}
	return newLogin(config)
}

// key leaves a file that cannot be read to newLogin, which says so.
func (c Connection) key(config *rest.Config, server *url.URL) kept.Key {
	proxy, _ := config.Proxy(&http.Request{URL: server})
	tls := config.TLSClientConfig
	settings := []any{
		server.String(), fmt.Sprint(proxy), c.ProxyHeaders, config.DisableCompression, config.Impersonate,
		config.BearerToken, config.BearerTokenFile, config.Username, config.Password,
		tls.Insecure, tls.ServerName, tls.CAData, tls.CertData, tls.KeyData,
	}
	for _, path := range []string{tls.CAFile, tls.CertFile, tls.KeyFile} {
		content, _ := os.ReadFile(path)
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
