package kube

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/rest"

	"settle/pkg/ansible"
	"settle/pkg/kube/kubeconfig"
	"settle/pkg/lists"
)

// Connection holds kubernetes.core's connection options. Embed it in a module's options.
type Connection struct {
	ansible.Origins
	Kubeconfig        any          `option:"kubeconfig,document" env:"K8S_AUTH_KUBECONFIG" secret_keys:"token,password,client-key-data,id-token,refresh-token,access-token,client-secret,value" doc:"A kubeconfig's path, several paths (a list, or joined by colons), or its content. With neither this, context, nor host and credentials, the pod's service account is used, and then $KUBECONFIG or ~/.kube/config. On a local connection a path is also looked up under files/, and may be vaulted. If the task gives this or context, the K8S_AUTH variables for the host, credentials and TLS are ignored. Without context, a missing file before the one with the current context is an error."`
	Context           string       `option:"context" env:"K8S_AUTH_CONTEXT" doc:"The kubeconfig context to use instead of the current one."`
	Host              string       `option:"host,address" env:"K8S_AUTH_HOST" doc:"The API server's URL. Given with api_key, username and password, or client_cert and client_key, no kubeconfig is read."`
	APIKey            string       `option:"api_key,secret" env:"K8S_AUTH_API_KEY" doc:"A bearer token. It replaces the kubeconfig's login, and its client certificate too. For a proxy that wants both, also give client_cert."`
	Username          string       `option:"username" env:"K8S_AUTH_USERNAME" doc:"The user for HTTP basic authentication."`
	Password          string       `option:"password,secret" env:"K8S_AUTH_PASSWORD" doc:"The password for HTTP basic authentication."`
	ValidateCerts     *bool        `option:"validate_certs,truthy_env" aliases:"verify_ssl" env:"K8S_AUTH_VALIDATE_CERTS,K8S_AUTH_VERIFY_SSL" doc:"Whether to verify the server's certificate. Left out, it is verified if the task gives ca_cert, and otherwise unless the variable or the kubeconfig says not to."`
	CACert            string       `option:"ca_cert,path" aliases:"ssl_ca_cert" env:"K8S_AUTH_CA_CERT,K8S_AUTH_SSL_CA_CERT" doc:"A PEM file of the authorities to trust. In a task it turns verification on, unless that task has validate_certs: false."`
	ClientCert        string       `option:"client_cert,path" aliases:"cert_file" env:"K8S_AUTH_CLIENT_CERT,K8S_AUTH_CERT_FILE" doc:"A PEM file with the client certificate. It replaces the kubeconfig's login."`
	ClientKey         string       `option:"client_key,path" aliases:"key_file" env:"K8S_AUTH_CLIENT_KEY,K8S_AUTH_KEY_FILE" doc:"A PEM file with the client certificate's key."`
	Proxy             string       `option:"proxy,address" env:"K8S_AUTH_PROXY" doc:"The URL of an HTTP or SOCKS5 proxy."`
	NoProxy           string       `option:"no_proxy" env:"K8S_AUTH_NO_PROXY" doc:"Hosts, domains and CIDR ranges, joined by commas, that are reached without a proxy."`
	ProxyHeaders      ProxyHeaders `option:"proxy_headers" doc:"Headers for the proxy."`
	PersistConfig     bool         `option:"persist_config,truthy_env" env:"K8S_AUTH_PERSIST_CONFIG" doc:"Save a refreshed OIDC token back to the kubeconfig file."`
	ImpersonateUser   string       `option:"impersonate_user" env:"K8S_AUTH_IMPERSONATE_USER" doc:"The user to act as."`
	ImpersonateGroups []string     `option:"impersonate_groups" env:"K8S_AUTH_IMPERSONATE_GROUPS" doc:"The groups to act as."`
}

// credentialsSuffice says that the options alone reach a cluster, so that no kubeconfig is read.
func (c Connection) credentialsSuffice() bool {
	return c.Host != "" && (c.APIKey != "" || c.Username != "" && c.Password != "" || c.ClientCert != "" && c.ClientKey != "")
}

// server is the host option as a URL. Without a scheme it is https, so that a token never travels in the clear by accident.
func (c Connection) server() (string, error) {
	host := strings.TrimRight(strings.TrimSpace(c.Host), "/")
	if host == "" {
		return "", nil
	}
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	if address, ok := kubeconfig.ParseAddress(host); !ok || address.Scheme != "https" && address.Scheme != "http" {
		return "", fmt.Errorf("host %q is not an http or https URL", c.Host)
	}
	return host, nil
}

// override lays the options over what was loaded.
func (c Connection) override(config *rest.Config) error {
	if c.hasCredentials() {
		// This is the pod's service account. dropOverridden has done the same for a kubeconfig.
		config.BearerToken, config.BearerTokenFile = "", ""
	}
	switch token := strings.TrimSpace(c.APIKey); {
	case token != "":
		config.BearerToken = token
	case c.hasLogin():
		config.Username, config.Password = c.Username, c.Password
	case c.Username != "" || c.Password != "":
		if config.Username == "" {
			return errors.New("username and password must be given together")
		}
		config.Username, config.Password = cmp.Or(c.Username, config.Username), cmp.Or(c.Password, config.Password)
	}
	if c.CACert != "" {
		config.CAFile, config.CAData = c.CACert, nil
	}
	if c.ClientCert != "" {
		config.CertFile, config.CertData = c.ClientCert, nil
	}
	if c.ClientKey != "" {
		config.KeyFile, config.KeyData = c.ClientKey, nil
	}
	if c.ClientCert != "" && config.KeyFile == "" && config.KeyData == nil {
		// One PEM file may hold both.
		config.KeyFile = c.ClientCert
	}
	if c.ValidateCerts != nil {
		config.Insecure = !*c.ValidateCerts
	}
	if config.Insecure {
		config.CAFile, config.CAData = "", nil
	}
	if c.ImpersonateUser != "" {
		config.Impersonate = rest.ImpersonationConfig{UserName: c.ImpersonateUser}
	}
	if groups := lists.Keep(c.ImpersonateGroups, func(group string) bool { return group != "" }); len(groups) > 0 {
		if config.Impersonate.UserName == "" {
			return errors.New("impersonate_groups needs impersonate_user too")
		}
		config.Impersonate.Groups = groups
	}
	return c.configureProxy(config)
}

// resolve drops the K8S_AUTH_* variables that would take the task to another server, or make it another user,
// than the task itself names.
func (c Connection) resolve() (Connection, error) {
	taskOnly := c.withoutVariables()
	switch {
	case c.namesKubeconfig():
		c = taskOnly
	case taskOnly.hasOtherHostThan(os.Getenv("K8S_AUTH_HOST")):
		if c.hasCredentials() && !taskOnly.hasCredentials() {
			return c, errors.New("the credentials in the K8S_AUTH_* variables are for K8S_AUTH_HOST, and host names another server; " +
				"give api_key or other credentials in the task, or leave host out")
		}
		c = taskOnly
	case taskOnly.APIKey != "" || taskOnly.Username != "":
		// A certificate would outrank the task's login, and a token its password.
		c.APIKey = taskOnly.APIKey
		if taskOnly.ClientCert == "" {
			c.ClientCert, c.ClientKey = "", ""
		}
	}
	if taskOnly.CACert != "" && taskOnly.ValidateCerts == nil {
		c.ValidateCerts = new(true)
	}
	return c, nil
}

// withoutVariables keeps only what the task says of the host, the credentials and TLS.
func (c Connection) withoutVariables() Connection {
	for option, value := range map[string]*string{
		"host": &c.Host, "api_key": &c.APIKey, "username": &c.Username, "password": &c.Password,
		"ca_cert": &c.CACert, "client_cert": &c.ClientCert, "client_key": &c.ClientKey,
	} {
		if c.FromEnvironment(option) {
			*value = ""
		}
	}
	if c.FromEnvironment("validate_certs") {
		c.ValidateCerts = nil
	}
	return c
}

// namesKubeconfig reports whether the task gives kubeconfig or context. An empty one counts as left out.
func (c Connection) namesKubeconfig() bool {
	sources, err := kubeconfig.SourcesOf(c.Kubeconfig)
	hasKubeconfig := err != nil || len(sources) > 0
	return hasKubeconfig && !c.FromEnvironment("kubeconfig") || c.Context != "" && !c.FromEnvironment("context")
}

// hasOtherHostThan is false unless both are given.
func (c Connection) hasOtherHostThan(host string) bool {
	ours, _ := c.server()
	theirs, _ := Connection{Host: host}.server()
	return ours != "" && theirs != "" && !strings.EqualFold(strings.TrimSuffix(ours, ":443"), strings.TrimSuffix(theirs, ":443"))
}
