package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // The one auth-provider that kubectl still has.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/phrase"
)

// serviceAccount is where a pod has its token and its cluster's authority.
const serviceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/"

// load picks the configuration in kubernetes.core's order.
func (c Connection) load(run Reporter) (*rest.Config, error) {
	server, err := c.server()
	if err != nil || c.credentialsSuffice() {
		return &rest.Config{Host: server}, err
	}
	sources, err := sourcesOf(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 && c.Context == "" && os.Getenv("KUBERNETES_SERVICE_HOST") != "" {
		if err := checkSizes(serviceAccount+"token", serviceAccount+"ca.crt"); err != nil {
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
		sources, _ = sourcesOf(cmp.Or(os.Getenv("KUBECONFIG"), "~/.kube/config"))
	}
	merged, files, err := merge(sources, mayFallThrough, run)
	if err != nil {
		return nil, err
	}
	return c.selectContext(merged, files, server, run)
}

// merge combines kubeconfigs as kubectl does: the first to define a name wins. Unless mayFallThrough is set, it
// refuses a current context that stands in for a missing file's, since that may be another cluster's.
func merge(sources []source, mayFallThrough bool, run Reporter) (merged *api.Config, files []string, err error) {
	merged = api.NewConfig()
	var missing []string
	missingBeforeContext := ""
	for _, from := range slices.Backward(sources) {
		config, err := from.read(run)
		if errors.Is(err, fs.ErrNotExist) {
			missing, missingBeforeContext = append(missing, from.path), from.path
			continue
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the kubeconfig %s: %w", cmp.Or(from.path, "given in the task"), err)
		}
		maps.Copy(merged.Clusters, config.Clusters)
		maps.Copy(merged.AuthInfos, config.AuthInfos)
		maps.Copy(merged.Contexts, config.Contexts)
		if config.CurrentContext != "" {
			merged.CurrentContext, missingBeforeContext = config.CurrentContext, ""
		}
		if from.path != "" {
			files = slices.Insert(files, 0, from.path)
		}
	}
	if len(missing) == len(sources) {
		return nil, nil, fmt.Errorf("there is no kubeconfig at %s on the host that runs the task; give kubeconfig, or host with credentials",
			strings.Join(missing, " or "))
	}
	if missingBeforeContext != "" && merged.CurrentContext != "" && !mayFallThrough {
		return nil, nil, fmt.Errorf("the kubeconfig %s does not exist, and a later one would choose the context %q in its place; "+
			"correct the path, or give context", missingBeforeContext, merged.CurrentContext)
	}
	for _, path := range missing {
		run.Warn("The kubeconfig %s does not exist and was left out.", path)
	}
	return merged, files, nil
}

func (c Connection) selectContext(merged *api.Config, files []string, server string, run Reporter) (*rest.Config, error) {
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
	addSecrets(user, run)
	c.dropOverridden(cluster, user)
	if err := checkEntries(cluster, user); err != nil {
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
