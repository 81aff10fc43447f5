package kube_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestAWorkerRunsACredentialPluginOnce(t *testing.T) {
	t.Parallel()
	cluster, worker := sharedCluster(t), lab.StartWorker(t)
	plugin := kubelab.NewPlugin(t, cluster.Token, 0)
	args := lookUpArgs.With(lab.Args{"kubeconfig": cluster.KubeconfigFor(plugin.User())})
	for range 3 {
		worker.Run(t, "kubevirt_pvc", args).Unchanged(t)
	}
	if runs := plugin.Runs(t); runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
	plugin.Give(t, "another-token")
	worker.Run(t, "kubevirt_pvc", args).Failed(t, "connect", "401")
}

func TestAPluginIsAskedAgainInANewStretch(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	certificate := func(group string) lab.Args {
		issued := cluster.CA.Issue(t, "someone", group)
		return lab.Args{"clientCertificateData": lab.ReadFile(t, issued.CertFile), "clientKeyData": lab.ReadFile(t, issued.KeyFile)}
	}
	admins := map[string]lab.Args{"token": {"token": cluster.Token}, "certificate": certificate("system:masters")}
	strangers := map[string]lab.Args{
		"token":       {"token": cluster.User(t, `[{apiGroups: [""], resources: [configmaps], verbs: [get]}]`)},
		"certificate": certificate("nobody"),
	}
	for from, admin := range admins {
		for to, stranger := range strangers {
			t.Run(from+" to "+to, func(t *testing.T) {
				worker, plugin := lab.StartWorker(t), kubelab.NewPlugin(t, "", 0)
				in := func(stretch string, account lab.Args) lab.Result {
					lab.WriteFile(t, plugin.Account(), kubelab.Credential(t, account))
					return worker.Run(t, "kubevirt_pvc", lookUpArgs.With(lab.Args{"kubeconfig": cluster.KubeconfigFor(plugin.User()), "_settle_stretch": stretch}))
				}
				in("first", admin).Unchanged(t)
				in("first", admin).Unchanged(t)
				if result := in("second", stranger); !strings.Contains(result.Get("msg").String(), "forbidden") {
					t.Errorf("the second account got %s", result.Raw)
				}
				in("third", admin).Unchanged(t)
				if runs := plugin.Runs(t); runs != 3 {
					t.Errorf("the plugin ran %d times in three stretches", runs)
				}
			})
		}
	}
}

func TestTheConnectionOutlivesAPluginsToken(t *testing.T) {
	t.Parallel()
	cluster, worker, tunnel := sharedCluster(t), lab.StartWorker(t), lab.NewTunnel(t)
	plugin := kubelab.NewPlugin(t, cluster.Token, 0)
	args := lookUpArgs.With(lab.Args{"kubeconfig": cluster.KubeconfigFor(plugin.User()), "proxy": tunnel.URL})
	for _, stretch := range []string{"first", "second", "third"} {
		worker.Run(t, "kubevirt_pvc", args.With(lab.Args{"_settle_stretch": stretch})).Unchanged(t)
	}
	if opened, _ := tunnel.Counts(); opened != 1 || plugin.Runs(t) != 3 {
		t.Errorf("%d connections, and %d runs of the plugin", opened, plugin.Runs(t))
	}
}

func TestAWorkerTellsTwoUsersOfOneIssuerApart(t *testing.T) {
	t.Parallel()
	cluster, worker := sharedCluster(t), lab.StartWorker(t)
	// The issuer is a stand-in. For a refresh token it hands out a service account's token, which the real API server accepts.
	tokens := map[string]string{
		"reader":   cluster.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}]`),
		"stranger": cluster.User(t, `[{apiGroups: [""], resources: [configmaps], verbs: [get]}]`),
	}
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"token_endpoint": "http://%s/token", "access_token": "a", "id_token": %q}`, r.Host, tokens[r.FormValue("refresh_token")])
	}))
	defer issuer.Close()
	as := func(user string) lab.Result {
		return worker.Run(t, "kubevirt_pvc", lookUpArgs.With(lab.Args{"kubeconfig": cluster.KubeconfigFor(lab.Args{"auth-provider": lab.Args{
			"name": "oidc", "config": lab.Args{"idp-issuer-url": issuer.URL, "client-id": "c", "refresh-token": user},
		}})}))
	}
	as("reader").Unchanged(t)
	if result := as("stranger"); !strings.Contains(result.Get("msg").String(), "forbidden") {
		t.Errorf("the second user got %s", result.Raw)
	}
	as("reader").Unchanged(t)
}

func TestAWorkerNoticesARewrittenCertificate(t *testing.T) {
	t.Parallel()
	cluster, worker, dir := sharedCluster(t), lab.StartWorker(t), t.TempDir()
	as := func(group string) lab.Result {
		issued := cluster.CA.Issue(t, "someone", group)
		file := lab.WriteFile(t, filepath.Join(dir, "client.pem"), lab.ReadFile(t, issued.CertFile)+lab.ReadFile(t, issued.KeyFile))
		return worker.Run(t, "kubevirt_pvc", lookUpArgs.With(cluster.Args(), lab.Args{"api_key": nil, "client_cert": file, "client_key": file}))
	}
	as("system:masters").Unchanged(t)
	as("nobody").Expect(t, lab.Args{"failed": true})
}

func TestAWriteWorksAfterTheKeptConnectionBroke(t *testing.T) {
	t.Parallel()
	cluster, worker, proxy := sharedCluster(t), lab.StartWorker(t), lab.NewProxy(t)
	args := cluster.Through(t, proxy).With(lab.Args{"namespace": cluster.Namespace(t), "size": "1Gi", "access_modes": "ReadWriteOnce", "wait": false})
	for number, breakConnection := range []func(){
		func() {},
		proxy.CloseConnections,
		func() { proxy.Reset(lab.Once(lab.Refuse, func(lab.Request) bool { return true })) },
	} {
		breakConnection()
		worker.Run(t, "kubevirt_pvc", args.With(lab.Args{"name": fmt.Sprint("claim-", number)})).Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"applied"}})
	}
}
