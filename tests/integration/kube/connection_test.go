package kube_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/tests/lab"
)

// lookUp runs the binary with only the given connection options and variables. It succeeds when they reach the cluster.
func lookUp(t *testing.T, args lab.Args, env ...string) lab.Result {
	t.Helper()
	return lab.Spawn(t, "kubevirt_pvc", lookUpArgs.With(args), env...).Result(t)
}

var lookUpArgs = lab.Args{"namespace": "default", "name": "none", "state": "absent"}

func asYAML(t *testing.T, value any) string {
	text, err := yaml.Marshal(value)
	lab.Must(t, err)
	return string(text)
}

func TestWaysToConnect(t *testing.T) {
	t.Parallel()
	cluster, dir := sharedCluster(t), t.TempDir()
	file := func(name, content string) string { return lab.WriteFile(t, filepath.Join(dir, name), content) }
	good, bad := cluster.KubeconfigFor(lab.Args{"token": cluster.Token}), cluster.KubeconfigFor(lab.Args{"token": "wrong"})
	goodPath, badPath := file(".kube/config", asYAML(t, good)), file("bad", asYAML(t, bad))
	users, rest := file("users", asYAML(t, lab.Args{"users": good["users"]})), file("rest", asYAML(t, good.With(lab.Args{"users": nil})))
	elsewhere := good.With(lab.Args{"clusters": []lab.Args{{"name": "lab", "cluster": lab.Args{"server": "https://127.0.0.1:1", "certificate-authority": cluster.CA.CertFile}}}})
	client := cluster.CA.Issue(t, "someone", "system:masters")
	file("token", cluster.Token+"\n")
	plugin := lab.Args{"exec": lab.Args{
		"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh", "env": []lab.Args{{"name": "TOKEN", "value": cluster.Token}},
		"args": []string{"-c", `printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$TOKEN"`},
	}}
	for name, way := range map[string]struct {
		args lab.Args
		env  []string
	}{
		"a path":                           {args: lab.Args{"kubeconfig": goodPath}},
		"a path with ~":                    {lab.Args{"kubeconfig": "~/.kube/config"}, []string{"HOME=" + dir}},
		"a list":                           {args: lab.Args{"kubeconfig": []string{users, rest}}},
		"a colon list, where one wins":     {args: lab.Args{"kubeconfig": goodPath + ":" + badPath}},
		"a dict":                           {args: lab.Args{"kubeconfig": good}},
		"text":                             {args: lab.Args{"kubeconfig": asYAML(t, good)}},
		"saved on Windows":                 {args: lab.Args{"kubeconfig": file("windows", "\ufeff"+strings.ReplaceAll(asYAML(t, good), "\n", "\r\n"))}},
		"a context":                        {args: lab.Args{"kubeconfig": good.With(lab.Args{"current-context": "other"}), "context": "lab"}},
		"a relative token file":            {args: lab.Args{"kubeconfig": file("relative", asYAML(t, cluster.KubeconfigFor(lab.Args{"tokenFile": "token"})))}},
		"an exec credential":               {args: lab.Args{"kubeconfig": cluster.KubeconfigFor(plugin)}},
		"the default kubeconfig":           {env: []string{"HOME=" + dir}},
		"KUBECONFIG":                       {env: []string{"KUBECONFIG=" + goodPath}},
		"K8S_AUTH_KUBECONFIG":              {env: []string{"K8S_AUTH_KUBECONFIG=" + goodPath, "KUBECONFIG=" + badPath}},
		"an option over its variable":      {lab.Args{"kubeconfig": goodPath}, []string{"K8S_AUTH_KUBECONFIG=" + badPath}},
		"a token over the kubeconfig's":    {args: lab.Args{"kubeconfig": badPath, "api_key": cluster.Token + "\n"}},
		"a token, and no user entry":       {args: lab.Args{"kubeconfig": good.With(lab.Args{"users": nil}), "api_key": cluster.Token}},
		"a certificate, and no user entry": {args: lab.Args{"kubeconfig": good.With(lab.Args{"users": nil}), "client_cert": client.CertFile, "client_key": client.KeyFile}},
		"a token over an old plugin":       {args: lab.Args{"kubeconfig": cluster.KubeconfigFor(lab.Args{"exec": lab.Args{"command": "old"}}), "api_key": cluster.Token}},
		"a host over the kubeconfig's":     {args: lab.Args{"kubeconfig": elsewhere, "host": cluster.URL + "//"}},
		"no kubeconfig read":               {args: cluster.Args().With(lab.Args{"kubeconfig": file("broken", "{{{")})},
		"a host with no scheme":            {args: cluster.Args().With(lab.Args{"host": strings.TrimPrefix(cluster.URL, "https://")})},
		"a client certificate":             {args: lab.Args{"host": cluster.URL, "ssl_ca_cert": cluster.CA.CertFile, "cert_file": client.CertFile, "key_file": client.KeyFile}},
		"variables":                        {env: []string{"K8S_AUTH_HOST=" + cluster.URL, "K8S_AUTH_API_KEY=" + cluster.Token, "K8S_AUTH_VERIFY_SSL=no"}},
	} {
		t.Run(name, func(t *testing.T) {
			if result := lookUp(t, way.args, way.env...).Unchanged(t); strings.Contains(result.Raw, cluster.Token) {
				t.Errorf("the token is in %s", result.Raw)
			}
		})
	}
}

func TestConnectionProblemsNameTheirCause(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	good := cluster.KubeconfigFor(lab.Args{"token": cluster.Token})
	failing := lab.Args{"exec": lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "no-such-login-tool"}}
	for phrase, args := range map[string]lab.Args{
		"there is no kubeconfig at /nowhere":               {"kubeconfig": "/nowhere"},
		".kube/config on the host":                         {},
		"cannot read the kubeconfig":                       {"kubeconfig": "users:\n- user: {token: " + cluster.Token + "\n"},
		`no context "prod" (it has: lab)`:                  {"kubeconfig": good, "context": "prod"},
		"has no current-context":                           {"kubeconfig": good.With(lab.Args{"current-context": nil})},
		"the kubeconfig is empty":                          {"kubeconfig": os.DevNull},
		`"lab", which the kubeconfig lacks (it has: none)`: {"kubeconfig": good.With(lab.Args{"users": nil})},
		"no-such-login-tool not found":                     {"kubeconfig": cluster.KubeconfigFor(failing)},
		"not signed by a trusted authority":                cluster.Args().With(lab.Args{"ca_cert": nil}),
		"/no-ca.pem":                                       cluster.Args().With(lab.Args{"ca_cert": "/no-ca.pem"}),
		"refused the connection":                           cluster.Args().With(lab.Args{"host": lab.Address(lab.Ports(t))}),
		"is not an http or https URL":                      cluster.Args().With(lab.Args{"host": "ftp://127.0.0.1"}),
		"impersonate_groups needs impersonate_u":           cluster.Args().With(lab.Args{"impersonate_groups": "a"}),
	} {
		if result := lookUp(t, args).Failed(t, "connect", phrase); strings.Contains(result.Raw, cluster.Token) {
			t.Errorf("the token is in %s", result.Raw)
		}
	}
}

func TestImpersonationAndBasicAuthentication(t *testing.T) {
	c := newClaim(t)
	c.run(absent, lab.Args{"impersonate_user": "nobody"}).Failed(t, "lookup", `User "nobody" cannot get`)
	c.run(absent, lab.Args{"impersonate_user": "nobody", "impersonate_groups": "a,system:masters"}).Unchanged(t)

	// No API server takes a password any more, but a gateway before one may.
	c.proxy.Reset(nil)
	c.run(absent, lab.Args{"api_key": nil, "username": "me", "password": "pw"})
	if got := c.proxy.Requests()[0].Header.Get("Authorization"); got != basic("me:pw") {
		t.Errorf("Authorization is %q", got)
	}
}

func basic(login string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)) }

func TestInCluster(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	if exec.Command("unshare", "--map-root-user", "--mount", "true").Run() != nil {
		lab.Unavailable(t, "a pod's service account is mounted in a mount namespace, which this user may not make")
	}
	token := cluster.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}]`)
	const pod = `set -e; account=/var/run/secrets/kubernetes.io/serviceaccount
mount -t tmpfs tmpfs /var/run; mkdir -p $account; cp "$1" $account/ca.crt; printf %s "$TOKEN" >$account/token; exec "$2" kubevirt_pvc`
	command := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", pod, "sh", cluster.CA.CertFile, lab.Bundle(t))
	command.Env = append(lab.Environment(t), "TOKEN="+token, "KUBECONFIG="+os.DevNull,
		"KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT="+strings.TrimPrefix(cluster.URL, "https://127.0.0.1:"))
	command.Stdin = strings.NewReader(lab.JSON(t, lookUpArgs))
	if output := lab.Output(t, command); !strings.Contains(output, fmt.Sprintf("%q:%q", "outcome", "deleted")) {
		t.Error(output)
	}
}
