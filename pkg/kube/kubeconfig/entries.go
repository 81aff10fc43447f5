package kubeconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/pattern"
	"settle/pkg/web"
)

const (
	execV1      = "client.authentication.k8s.io/v1"
	execV1beta1 = "client.authentication.k8s.io/v1beta1"
)

// CheckEntries refuses, with a remedy, what client-go would refuse with no advice or by quoting a password.
func CheckEntries(cluster *api.Cluster, user *api.AuthInfo) error {
	if _, ok := ParseAddress(cluster.ProxyURL); !ok && cluster.ProxyURL != "" {
		return errors.New("its proxy-url is not a URL such as http://HOST:PORT; a password in it must be percent-encoded")
	}
	if err := CheckSizes(user.TokenFile); err != nil {
		return err
	}
	if provider := user.AuthProvider; provider != nil {
		switch provider.Name {
		case "oidc":
			if err := CheckSizes(provider.Config["idp-certificate-authority"]); err != nil {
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

// AddSecrets reports the user's secrets that a plugin or an OIDC issuer may quote.
func AddSecrets(user *api.AuthInfo, run Reporter) {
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

// ParseAddress refuses an @ after the host. That is a password with a bare /, ? or #, whose user would be dialled.
// It returns no error, since the parser's quotes a part of the password.
func ParseAddress(text string) (*url.URL, bool) {
	address, err := url.Parse(strings.TrimSpace(text))
	return address, err == nil && address.Host != "" && !strings.Contains(address.Path+address.RawQuery+address.Fragment, "@")
}

// CheckSizes holds the files that client-go reads to the limit on settings, since it has none of its own. It keeps
// the paths, so that a long wait follows a rotated token or certificate, and it reports a file that cannot be read.
func CheckSizes(paths ...string) error {
	_, err := ReadWithinLimit(paths...)
	return err
}

// ReadWithinLimit is CheckSizes for a caller that needs the contents too. That of an unreadable file is empty.
func ReadWithinLimit(paths ...string) (contents [][]byte, err error) {
	for _, path := range paths {
		content, err := web.ReadSettings(path)
		if _, unreadable := errors.AsType[*fs.PathError](err); err != nil && !unreadable {
			return nil, err
		}
		contents = append(contents, content)
	}
	return contents, nil
}
