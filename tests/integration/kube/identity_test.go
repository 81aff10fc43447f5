package kube_test

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf16"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// variablesFor are what an AWX credential sets.
func variablesFor(connection lab.Args) []string {
	return []string{
		"K8S_AUTH_HOST=" + connection["host"].(string),
		"K8S_AUTH_API_KEY=" + connection["api_key"].(string),
		"K8S_AUTH_SSL_CA_CERT=" + connection["ca_cert"].(string),
	}
}

func adminCertificate(t *testing.T, cluster *kubelab.Cluster) lab.Certificate {
	return cluster.CA.Issue(t, "admin", "system:masters")
}

const mayListPods = `[{apiGroups: [""], resources: [pods], verbs: [list]}]`

func TestATasksKubeconfigBeatsTheVariables(t *testing.T) {
	t.Parallel()
	cluster, other := sharedCluster(t), lab.NewProxy(t)
	elsewhere := variablesFor(cluster.Through(t, other))
	kubeconfig := lab.Args{"kubeconfig": cluster.Kubeconfig}
	stranger := cluster.CA.Issue(t, "stranger")
	for name, way := range map[string]struct {
		args lab.Args
		env  []string
	}{
		"a whole credential": {kubeconfig, elsewhere},
		"a host":             {kubeconfig, elsewhere[:1]},
		"a token":            {kubeconfig, []string{"K8S_AUTH_API_KEY=wrong"}},
		"a password":         {kubeconfig, []string{"K8S_AUTH_USERNAME=me", "K8S_AUTH_PASSWORD=wrong"}},
		"an authority":       {kubeconfig, elsewhere[2:]},
		"a certificate":      {kubeconfig, []string{"K8S_AUTH_CERT_FILE=" + stranger.CertFile, "K8S_AUTH_KEY_FILE=" + stranger.KeyFile}},
		"a context alone":    {lab.Args{"context": "lab"}, append(elsewhere, "K8S_AUTH_KUBECONFIG="+cluster.Kubeconfig)},
		"a token as option":  {kubeconfig.With(lab.Args{"api_key": cluster.Token}), elsewhere},
	} {
		t.Run(name, func(t *testing.T) {
			other.Reset(nil)
			lookUp(t, way.args, way.env...).Unchanged(t)
			if requests := other.Requests(); len(requests) > 0 {
				t.Errorf("the variables' server got %s", requests[0].URL)
			}
		})
	}
	lookUp(t, lab.Args{"kubeconfig": untrusting(t, cluster, false)}, "K8S_AUTH_VERIFY_SSL=no").Failed(t, "connect", "not signed")

	for _, args := range []lab.Args{{}, {"kubeconfig": "", "context": ""}, {"kubeconfig": []string{}}} {
		other.Reset(nil)
		lookUp(t, args, append(elsewhere, "KUBECONFIG="+cluster.Kubeconfig)...).Unchanged(t)
		if len(other.Requests()) == 0 {
			t.Errorf("with %v the variables were not used", args)
		}
	}
}

func TestAnotherServersCredentialIsNotSentToTheTasksHost(t *testing.T) {
	t.Parallel()
	cluster, proxy := sharedCluster(t), lab.NewProxy(t)
	through := cluster.Through(t, proxy)
	host, variables := lab.Args{"host": through["host"], "ca_cert": through["ca_cert"]}, variablesFor(cluster.Args())
	lookUp(t, host, variables...).Failed(t, "connect", "K8S_AUTH_HOST", "give api_key")
	if requests := proxy.Requests(); len(requests) > 0 {
		t.Errorf("the task's host got %s", requests[0].URL)
	}
	lookUp(t, through, variables...).Unchanged(t)
	lookUp(t, host, variables[1:]...).Unchanged(t)
	lookUp(t, lab.Args{"host": cluster.URL + "/"}, variables...).Unchanged(t)
}

func TestATaskActsAsTheUserThatItNames(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	admin, weak := adminCertificate(t, cluster), lab.Args{"api_key": cluster.User(t, mayListPods)}
	byCertificate := lab.Args{"kubeconfig": cluster.KubeconfigFor(lab.Args{"client-certificate": admin.CertFile, "client-key": admin.KeyFile})}
	certificate := lab.Args{"client_cert": admin.CertFile, "client_key": admin.KeyFile}
	lookUp(t, byCertificate).Unchanged(t)
	lookUp(t, byCertificate.With(weak)).Failed(t, "lookup", "system:serviceaccount:", "cannot get")
	lookUp(t, byCertificate.With(lab.Args{"api_key": "made-up"})).Failed(t, "connect", "rejected the credentials")
	lookUp(t, byCertificate.With(lab.Args{"username": "me", "password": "made-up"})).Expect(t, lab.Args{"failed": true})
	lookUp(t, byCertificate.With(weak, certificate)).Unchanged(t)

	// The server falls back on a token when it does not trust the certificate.
	unknown := lab.NewCA(t).Issue(t, "stranger")
	byToken := lab.Args{"kubeconfig": cluster.Kubeconfig}
	lookUp(t, byToken.With(lab.Args{"client_cert": unknown.CertFile, "client_key": unknown.KeyFile})).Failed(t, "connect", "rejected the credentials")

	inVariables := []string{"K8S_AUTH_CERT_FILE=" + admin.CertFile, "K8S_AUTH_KEY_FILE=" + admin.KeyFile}
	server := cluster.Args().With(lab.Args{"api_key": nil})
	lookUp(t, server, inVariables...).Unchanged(t)
	lookUp(t, server.With(weak), inVariables...).Failed(t, "lookup", "cannot get")
	lookUp(t, server.With(lab.Args{"username": "me", "password": "made-up"}), "K8S_AUTH_API_KEY="+cluster.Token).Expect(t, lab.Args{"failed": true})
}

// untrusting is a kubeconfig that does not know the cluster's authority.
func untrusting(t *testing.T, cluster *kubelab.Cluster, skipsVerifying bool) string {
	return asYAML(t, cluster.KubeconfigFor(lab.Args{"token": cluster.Token}).With(lab.Args{
		"clusters": []lab.Args{{"name": "lab", "cluster": lab.Args{"server": cluster.URL, "insecure-skip-tls-verify": skipsVerifying}}},
	}))
}

func TestATasksAuthorityTurnsVerificationOn(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	const unverified = "K8S_AUTH_VERIFY_SSL=no"
	wrong, right := lab.Args{"ca_cert": lab.NewCA(t).CertFile}, lab.Args{"ca_cert": cluster.CA.CertFile}
	for _, base := range []lab.Args{{"kubeconfig": untrusting(t, cluster, true)}, cluster.Args().With(lab.Args{"ca_cert": nil})} {
		lookUp(t, base.With(wrong), unverified).Failed(t, "connect", "not signed by a trusted authority")
		lookUp(t, base.With(right), unverified).Unchanged(t)
		lookUp(t, base.With(wrong, lab.Args{"validate_certs": false})).Unchanged(t)
		lookUp(t, base, unverified).Unchanged(t)
		lookUp(t, base.With(lab.Args{"ca_cert": ""}), unverified).Unchanged(t)
	}
}

func TestAMissingKubeconfigDoesNotHandOverToTheNext(t *testing.T) {
	t.Parallel()
	good, missing := sharedCluster(t).Kubeconfig, filepath.Join(t.TempDir(), "staging")
	noContext := lab.WriteFile(t, filepath.Join(t.TempDir(), "users"), "users: []\n")
	for _, kubeconfig := range []any{[]string{missing, good}, missing + ":" + good, []string{noContext, missing, good}} {
		lookUp(t, lab.Args{"kubeconfig": kubeconfig}).Failed(t, "connect", missing, "give context")
	}
	lookUp(t, lab.CheckMode, "K8S_AUTH_KUBECONFIG="+missing+":"+good).Failed(t, "connect", missing)
	for _, result := range []lab.Result{
		lookUp(t, lab.Args{"kubeconfig": []string{missing, good}, "context": "lab"}),
		lookUp(t, lab.Args{"kubeconfig": []string{good, missing}}),
		lookUp(t, lab.Args{"kubeconfig": []string{good, missing, good}}),
		lookUp(t, nil, "KUBECONFIG="+missing+":"+good),
	} {
		expectWarning(t, result.Unchanged(t), missing, "left out")
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	admin, image := adminCertificate(t, cluster), lab.WriteFile(t, filepath.Join(t.TempDir(), "disk.img"), "")
	lab.Must(t, os.Truncate(image, 17<<20))
	as := func(user lab.Args) lab.Args { return lab.Args{"kubeconfig": cluster.KubeconfigFor(user)} }
	ways := map[string]lab.Args{
		"kubeconfig":         {"kubeconfig": image},
		"ca_cert":            cluster.Args().With(lab.Args{"ca_cert": image}),
		"client_cert":        cluster.Args().With(lab.Args{"client_cert": image, "client_key": admin.KeyFile}),
		"client_key":         cluster.Args().With(lab.Args{"client_cert": admin.CertFile, "client_key": image}),
		"tokenFile":          as(lab.Args{"tokenFile": image}),
		"client-certificate": as(lab.Args{"client-certificate": image, "client-key": admin.KeyFile}),
		"client-key":         as(lab.Args{"client-certificate": admin.CertFile, "client-key": image}),
		"idp-certificate-authority": as(lab.Args{"auth-provider": lab.Args{"name": "oidc", "config": lab.Args{
			"idp-issuer-url": cluster.URL, "client-id": "a", "idp-certificate-authority": image,
		}}}),
		"certificate-authority": {"kubeconfig": cluster.KubeconfigFor(lab.Args{"token": cluster.Token}).With(lab.Args{
			"clusters": []lab.Args{{"name": "lab", "cluster": lab.Args{"server": cluster.URL, "certificate-authority": image}}},
		})},
	}
	for _, name := range slices.Sorted(maps.Keys(ways)) {
		t.Run(name, func(t *testing.T) { lookUp(t, ways[name]).Failed(t, "connect", image, "larger than 16 MiB") })
	}
	lookUp(t, ways["tokenFile"].With(lab.Args{"api_key": cluster.Token})).Unchanged(t)
}

func TestAKubeconfigInUTF16IsRead(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	kubeconfig := cluster.KubeconfigFor(lab.Args{"token": cluster.Token})
	for _, text := range []string{asYAML(t, kubeconfig), lab.JSON(t, kubeconfig)} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			content, err := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+text)))
			lab.Must(t, err)
			lookUp(t, lab.Args{"kubeconfig": lab.WriteFile(t, filepath.Join(t.TempDir(), "config"), string(content))}).Unchanged(t)
		}
	}
}
