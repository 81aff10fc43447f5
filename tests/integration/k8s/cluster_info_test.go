package k8s_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestClusterInfoDescribesTheCluster(t *testing.T) {
	s := newSite(t)
	result := lab.Spawn(t, "k8s_cluster_info", s.connection.With(lab.CheckMode)).Result(t).Unchanged(t).Expect(t, lab.Args{
		"apis.apps/v1.Deployment": lab.Args{
			"name": "deployments", "singular_name": "deployment", "short_names": []string{"deploy"}, "categories": []string{"all"},
			"namespaced": true, "preferred": true,
		},
		"apis.v1.Secret.short_names": []string{}, "apis.v1.Node.namespaced": false, "apis.v1.PodList": nil, "apis.apps/v1.Scale": nil,
		"apis.autoscaling/v1.HorizontalPodAutoscaler.preferred": false, "version.server.kubernetes.major": "1",
		"connection": lab.Args{
			"host": s.connection["host"], "ssl_ca_cert": s.connection["ca_cert"], "verify_ssl": true,
			"username": nil, "password": nil, "proxy": nil, "cert_file": nil,
		},
	})
	s.expectAsked(3)
	if client := result.Get("version.client").Str; !regexp.MustCompile(`^\d\d\.\d+\.0$`).MatchString(client) {
		t.Errorf("the client's version is %q", client)
	}
}

func TestClusterInfoShowsNoPassword(t *testing.T) {
	s := newSite(t)
	// The front is the server and its proxy at once, and logs in for the module.
	front := s.behind(func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Set("Authorization", "Bearer "+s.Token)
		return false
	})["host"].(string)
	withLogin := strings.Replace(front, "//", "//gate:hunter2-proxy@", 1)
	for _, args := range []lab.Args{
		{"host": front, "proxy": withLogin},
		{"host": strings.Replace(front, "//", "//gate:hunter2-host@", 1), "proxy": front, "proxy_headers": lab.Args{"proxy_basic_auth": "gate:hunter2-header"}},
	} {
		result := s.run("k8s_cluster_info", args, lab.Args{"api_key": nil, "username": "ann", "password": "hunter2-user"}).Expect(t, lab.Args{
			"connection.host": front, "connection.proxy": front, "connection.username": "ann", "connection.password": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER",
		})
		if strings.Contains(result.Raw, "hunter2") {
			t.Errorf("a password is in %s", result.Get("[connection,invocation]"))
		}
	}
}

func TestClusterInfoKeepsDiscoveryOnlyIfAsked(t *testing.T) {
	s := newSite(t)
	group, worker := uniqueGroup(), lab.StartWorker(t)
	kept, plural := s.connection.With(lab.Args{"invalidate_cache": false}), "apis."+strings.ReplaceAll(group, ".", `\.`)+"/v1.Newcomer.name"
	worker.Run(t, "k8s_cluster_info", kept).Expect(t, lab.Args{"apis.v1.Pod.name": "pods", "warnings": nil})
	s.expectAsked(3)
	s.serveKind(group, "Newcomer", "Cluster")
	worker.Run(t, "k8s_cluster_info", kept).Expect(t, lab.Args{"apis.v1.Pod.name": "pods", plural: nil})
	s.expectAsked(1)
	worker.Run(t, "k8s_cluster_info", s.connection).Expect(t, lab.Args{plural: "newcomers"})
	s.expectAsked(3)
}
