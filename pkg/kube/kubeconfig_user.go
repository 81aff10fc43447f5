package kube

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/pattern"
)

const (
	execV1      = "client.authentication.k8s.io/v1"
	execV1beta1 = "client.authentication.k8s.io/v1beta1"
)

// hasLogin reports whether the options carry a token or a password.
func (c Connection) hasLogin() bool {
	return strings.TrimSpace(c.APIKey) != "" || c.Username != "" && c.Password != ""
}

// hasCredentials reports whether the options say who the user is.
func (c Connection) hasCredentials() bool { return c.hasLogin() || c.ClientCert != "" }

// dropOverridden removes what the options replace, so that a stale part of the kubeconfig is not refused.
// Their credentials replace every kind, since the server takes the first that it accepts, and a certificate before a token.
func (c Connection) dropOverridden(cluster *api.Cluster, user *api.AuthInfo) {
	if c.hasCredentials() {
		user.Token, user.TokenFile, user.Username, user.Password, user.Exec, user.AuthProvider = "", "", "", "", nil, nil
	}
	if c.ClientCert != "" && c.ClientKey != "" || c.ClientCert == "" && c.hasLogin() {
		user.ClientCertificate, user.ClientCertificateData, user.ClientKey, user.ClientKeyData = "", nil, "", nil
	}
	if c.CACert != "" || c.ValidateCerts != nil && !*c.ValidateCerts {
		cluster.CertificateAuthority, cluster.CertificateAuthorityData = "", nil
	}
	if c.Proxy != "" {
		cluster.ProxyURL = ""
	}
}

// checkEntries refuses, with a remedy, what client-go would refuse with no advice or by quoting a password.
func checkEntries(cluster *api.Cluster, user *api.AuthInfo) error {
	if _, ok := parseAddress(cluster.ProxyURL); !ok && cluster.ProxyURL != "" {
		return errors.New("its proxy-url is not a URL such as http://HOST:PORT; a password in it must be percent-encoded")
	}
	if err := checkSizes(user.TokenFile); err != nil {
		return err
	}
	if provider := user.AuthProvider; provider != nil {
		switch provider.Name {
		case "oidc":
			if err := checkSizes(provider.Config["idp-certificate-authority"]); err != nil {
				return err
			}
		case "gcp":
			return errors.New("Kubernetes has removed the auth-provider gcp; install gke-gcloud-auth-plugin, and run gcloud container clusters get-credentials again")
		case "azure":
			return errors.New("Kubernetes has removed the auth-provider azure; install kubelogin, and run kubelogin convert-kubeconfig")
		default:
			return fmt.Errorf("Kubernetes has no auth-provider %q; use an exec credential plugin", provider.Name)
		}
	}
	switch plugin := user.Exec; {
	case plugin == nil:
	case plugin.APIVersion != execV1 && plugin.APIVersion != execV1beta1:
		return fmt.Errorf("its credential plugin has the apiVersion %q, which Kubernetes does not take; change it to %s, and update the plugin if it is old",
			plugin.APIVersion, execV1beta1)
	case plugin.InteractiveMode == "":
		return fmt.Errorf("a credential plugin with the apiVersion %s must say whether it prompts; add interactiveMode: Never under exec", execV1)
	case plugin.InteractiveMode == api.AlwaysExecInteractiveMode:
		return errors.New("its credential plugin has interactiveMode: Always, and a task cannot answer a prompt; log in first, and set it to IfAvailable")
	}
	return nil
}

var secretVariable = pattern.Lazy(`(?i)(token|secret|password|key)$`)

// addSecrets reports the user's secrets that a plugin or an OIDC issuer may quote.
func addSecrets(user *api.AuthInfo, run Reporter) {
	if user.Exec != nil {
		for _, variable := range user.Exec.Env {
			if secretVariable().MatchString(variable.Name) {
				run.AddSecret(variable.Value)
			}
		}
	}
	if user.AuthProvider != nil {
		for _, key := range []string{"id-token", "refresh-token", "client-secret"} {
			run.AddSecret(user.AuthProvider.Config[key])
		}
	}
}
