package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // The one auth-provider that kubectl still has.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/kube/kubeconfig"
	"settle/pkg/phrase"
)

// serviceAccount is where a pod has its token and its cluster's authority.
const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

// load picks the configuration in kubernetes.core's order.
func (c Connection) load(run kubeconfig.Reporter) (*rest.Config, error) {
	server, err := c.server()
	if err != nil || c.credentialsSuffice() {
		return &rest.Config{Host: server}, err
	}
	sources, err := kubeconfig.SourcesOf(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 && c.Context == "" && os.Getenv("KUBERNETES_SERVICE_HOST") != "" {
		if err := kubeconfig.CheckSizes(serviceAccount+"token", serviceAccount+"ca.crt"); err != nil {
			return nil, err
		}
		if config, err := rest.InClusterConfig(); err == nil {
			config.Host = cmp.Or(server, config.Host)
			return config, nil
		}
	}
	// $KUBECONFIG keeps kubectl's rule, by which any of its files may be missing.
	mayFallThrough := len(sources) == 0 || c.Context != ""
	if len(sources) == 0 {
		sources, _ = kubeconfig.SourcesOf(cmp.Or(os.Getenv("KUBECONFIG"), "~/.kube/config"))
	}
	merged, files, err := kubeconfig.Merge(sources, mayFallThrough, run)
	if err != nil {
		return nil, err
	}
	return c.selectContext(merged, files, server, run)
}

func (c Connection) selectContext(merged *api.Config, files []string, server string, run kubeconfig.Reporter) (*rest.Config, error) {
	name := cmp.Or(c.Context, merged.CurrentContext)
	chosen := merged.Contexts[name]
	known := namesOf(merged.Contexts)
	switch {
	case len(merged.Contexts) == 0:
		return nil, errors.New("the kubeconfig is empty, or has no contexts")
	case name == "":
		return nil, fmt.Errorf("the kubeconfig has no current-context; give context (it has: %s)", known)
	case chosen == nil:
		return nil, fmt.Errorf("the kubeconfig has no context %q (it has: %s)", name, known)
	case merged.Clusters[chosen.Cluster] == nil && server == "":
		return nil, fmt.Errorf("context %q names the cluster %q, which the kubeconfig lacks (it has: %s)", name, chosen.Cluster, namesOf(merged.Clusters))
	case merged.AuthInfos[chosen.AuthInfo] == nil && chosen.AuthInfo != "" && !c.hasCredentials():
		return nil, fmt.Errorf("context %q names the user %q, which the kubeconfig lacks (it has: %s)", name, chosen.AuthInfo, namesOf(merged.AuthInfos))
	}
	cluster, user := cmp.Or(merged.Clusters[chosen.Cluster], api.NewCluster()), cmp.Or(merged.AuthInfos[chosen.AuthInfo], api.NewAuthInfo())
	kubeconfig.AddSecrets(user, run)
	c.dropOverridden(cluster, user)
	if err := kubeconfig.CheckEntries(cluster, user); err != nil {
		return nil, fmt.Errorf("cannot use context %q of the kubeconfig: %w", name, err)
	}
	overrides := &clientcmd.ConfigOverrides{ClusterInfo: api.Cluster{Server: server}}
	access := &clientcmd.ClientConfigLoadingRules{Precedence: files}
	config, err := clientcmd.NewNonInteractiveClientConfig(*merged, name, overrides, access).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use context %q of the kubeconfig: %w", name, err)
	}
	if !c.PersistConfig || len(files) == 0 {
		config.AuthConfigPersister = noPersister{}
	}
	// A token pasted as a YAML block ends in a newline, which no header may hold.
	config.BearerToken = strings.TrimSpace(config.BearerToken)
	return config, nil
}

func namesOf[V any](entries map[string]V) string {
	return cmp.Or(phrase.List(slices.Sorted(maps.Keys(entries))), "none")
}

// noPersister keeps a refreshed OIDC token out of the kubeconfig file.
type noPersister struct{}

func (noPersister) Persist(map[string]string) error { return nil }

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
