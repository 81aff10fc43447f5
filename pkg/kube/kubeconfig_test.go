package kube_test

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/tests/lab"
)

type connectOptions struct{ kube.Connection }

// connect stops before the first request, so that a damaged address is never dialled.
var connect = ansible.Define(ansible.Docs{}, func(_ context.Context, run *ansible.Run, options *connectOptions, _ *struct{}) error {
	client, err := kube.Open(context.Background(), options.Connection, run)
	if err == nil {
		run.Warn("The server is %s.", client.Server)
	}
	return err
})

var getClaim = ansible.Define(ansible.Docs{}, func(ctx context.Context, run *ansible.Run, options *connectOptions, _ *struct{}) error {
	client, err := kube.Open(context.Background(), options.Connection, run)
	if err == nil {
		_, err = client.Get(ctx, kube.Claims.In("default").Named("data"))
	}
	return err
})

const secret = "Zx9QpL2mVt7RkW4nHs8B"

func kubeconfigWith(server string, user lab.Args) lab.Args {
	return lab.Args{
		"apiVersion": "v1", "kind": "Config", "current-context": "prod",
		"clusters": []lab.Args{{"name": "prod", "cluster": lab.Args{"server": server, "insecure-skip-tls-verify": true}}},
		"contexts": []lab.Args{{"name": "prod", "context": lab.Args{"cluster": "prod", "user": "prod"}}},
		"users":    []lab.Args{{"name": "prod", "user": user}},
	}
}

func asYAML(t *testing.T, value any) string {
	text, err := yaml.Marshal(value)
	lab.Must(t, err)
	return string(text)
}

// runLogged returns the result, and all that the run printed or logged.
func runLogged(t *testing.T, module ansible.Module, dir string, args lab.Args) (lab.Result, string) {
	log := lab.WriteFile(t, filepath.Join(dir, "log"), "")
	result := lab.Execute(t, module, args.With(lab.Args{"log_file": log}))
	return result, result.Raw + lab.ReadFile(t, log)
}

func TestABadKubeconfigNamesItsCauseAndNoSecret(t *testing.T) {
	const server = "https://127.0.0.1:1"
	good := kubeconfigWith(server, lab.Args{"token": secret})
	text, dir := asYAML(t, good), t.TempDir()
	plugin := func(more lab.Args) lab.Args {
		return kubeconfigWith(server, lab.Args{"exec": lab.Args{"command": "login", "apiVersion": "client.authentication.k8s.io/v1"}.With(more)})
	}
	provider := func(name string) lab.Args {
		return kubeconfigWith(server, lab.Args{"auth-provider": lab.Args{"name": name, "config": lab.Args{"access-token": secret}}})
	}
	twice := text + "- {name: a, user: {}}\n- {name: a, user: {}}\n"
	for name, c := range map[string]struct {
		kubeconfig any
		words      string
	}{
		"a user twice":             {twice, `it lists the user "a" twice`},
		"a user twice in a file":   {lab.WriteFile(t, filepath.Join(dir, "twice"), twice), `it lists the user "a" twice`},
		"a context twice":          {good.With(lab.Args{"contexts": []lab.Args{{"name": "c"}, {"name": "c"}}}), `it lists the context "c" twice`},
		"base64":                   {base64.StdEncoding.EncodeToString([]byte(text)), "neither a path nor YAML"},
		"base64 in a file":         {lab.WriteFile(t, filepath.Join(dir, "base64"), base64.StdEncoding.EncodeToString([]byte(text))), "must be decoded"},
		"folded":                   {strings.ReplaceAll(text, "\n", " "), "neither a path nor YAML"},
		"escaped line breaks":      {strings.ReplaceAll(text, "\n", `\n`), "neither a path nor YAML"},
		"a tab":                    {strings.Replace(text, "    token", "\ttoken", 1), "not valid YAML (line"},
		"a token as an alias":      {strings.Replace(text, secret, "*"+secret, 1), "neither a path nor YAML"},
		"a token as the user":      {good.With(lab.Args{"users": []lab.Args{{"name": "prod", "user": secret}}}), "its users.user must not be a YAML string"},
		"a key that is not base64": {kubeconfigWith(server, lab.Args{"client-key-data": "!" + secret}), "is not base64"},
		"another kind":             {good.With(lab.Args{"kind": "Secret"}), "kind Config"},
		"vaulted":                  {"$ANSIBLE_VAULT;1.1;AES256\n6231\n", "Ansible Vault"},
		"a bad proxy-url":          {strings.Replace(text, "    server:", "    proxy-url: http://u:"+secret+"/x@proxy\n    server:", 1), "percent-encoded"},
		"gcp":                      {provider("gcp"), "gke-gcloud-auth-plugin"},
		"azure":                    {provider("azure"), "kubelogin"},
		"v1alpha1":                 {plugin(lab.Args{"apiVersion": "client.authentication.k8s.io/v1alpha1"}), "change it to client.authentication.k8s.io/v1beta1"},
		"no interactiveMode":       {plugin(nil), "add interactiveMode: Never"},
		"a plugin that prompts":    {plugin(lab.Args{"interactiveMode": "Always"}), "cannot answer a prompt"},
	} {
		t.Run(name, func(t *testing.T) {
			result, printed := runLogged(t, connect, dir, lab.Args{"kubeconfig": c.kubeconfig})
			result.Failed(t, "connect", c.words)
			if strings.Contains(printed, secret) || strings.Contains(printed, "YXBpVmVyc2lv") {
				t.Errorf("the secret is in %s", printed)
			}
		})
	}
}

func TestACredentialPluginIsNamedAndQuoted(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	for script, words := range map[string]string{
		`echo "Run: aws sso login" >&2; exit 255`:           "exit code 255); it said: Run: aws sso login",
		`echo "bad key $API_KEY" >&2; exit 1`:               "it said: bad key ********",
		`echo "got $API_KEY-and-much-more" >&2; exit 1`:     "it said: got ********.",
		`yes noise | head -99999 >&2; echo why >&2; exit 1`: "noise why",
		`echo "$API_KEY"`: "printed something other than an ExecCredential",
		`printf "Open the browser" >&2; exec sleep 5`: "credential plugin sh did not finish in time; it said: Open the browser",
	} {
		user := lab.Args{"exec": lab.Args{
			"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "sh", "args": []string{"-c", script},
			"env": []lab.Args{{"name": "API_KEY", "value": secret}},
		}}
		dir := t.TempDir()
		args := lab.Args{"kubeconfig": lab.WriteFile(t, filepath.Join(dir, "config"), asYAML(t, kubeconfigWith(server.URL, user))), "_settle_timeout": 4}
		result, printed := runLogged(t, getClaim, dir, args)
		result.Failed(t, "connect", words)
		if strings.Contains(printed, secret) {
			t.Errorf("the secret is in %s", printed)
		}
	}
}

// damage makes one slip of the kind that editing, pasting and templating make. It leaves the secret itself whole.
func damage(random *rand.Rand, text string) string {
	lines := strings.Split(text, "\n")
	i := random.IntN(len(lines))
	line, at := lines[i], random.IntN(len(lines[i])+1)
	if start := strings.Index(line, secret); start >= 0 && at >= start && at < start+len(secret) {
		at = start - 1
	}
	const marks = " \t:-\"'{}[]#&*!|>%@,?"
	switch random.IntN(9) {
	case 0:
		lines[i] = line[:at] + line[min(at+1, len(line)):]
	case 1:
		lines[i] = line[:at] + string(marks[random.IntN(len(marks))]) + line[at:]
	case 2:
		lines[i] = strings.Repeat(" ", random.IntN(8)) + strings.TrimSpace(line)
	case 3:
		lines[i] = "  " + strings.Replace(line, ":", "", 1)
	case 4:
		lines = slices.Delete(lines, i, min(i+1, len(lines)-1))
	case 5:
		lines = slices.Concat(lines, lines[i:])
	case 6:
		lines = lines[:i+1]
	case 7:
		return strings.Join(lines[:i], "\n") + " " + strings.Join(lines[i:], "\n")
	case 8:
		return strings.Join(lines, []string{" ", `\n`, "\r"}[random.IntN(3)])
	}
	return strings.Join(lines, "\n")
}

func TestNoDamageToAKubeconfigPrintsItsSecret(t *testing.T) {
	const server = "https://127.0.0.1:1"
	samples := []lab.Args{
		kubeconfigWith(server, lab.Args{"token": secret}),
		kubeconfigWith(server, lab.Args{"client-certificate": "/no/cert", "password": secret, "username": "me"}),
		kubeconfigWith(server, lab.Args{"client-certificate": "/no/cert", "client-key-data": secret}),
		kubeconfigWith(server, lab.Args{"auth-provider": lab.Args{"name": "oidc", "config": lab.Args{"client-id": "a", "client-secret": secret}}}),
		kubeconfigWith(server, lab.Args{"exec": lab.Args{
			"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "login", "env": []lab.Args{{"name": "TOKEN", "value": secret}},
		}}),
		kubeconfigWith("https://me:"+secret+"@127.0.0.1:1", lab.Args{}),
	}
	random, dir, refused := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 0
	const trials = 3000
	for trial := range trials {
		text := asYAML(t, samples[trial%len(samples)])
		for range 1 + random.IntN(3) {
			text = damage(random, text)
		}
		if !strings.Contains(text, secret) {
			continue
		}
		for _, kubeconfig := range []string{text, lab.WriteFile(t, filepath.Join(dir, "config"), text)} {
			result, printed := runLogged(t, connect, dir, lab.Args{"kubeconfig": kubeconfig})
			if strings.Contains(printed, secret) {
				t.Errorf("trial %d:\n%s\nprinted %s", trial, text, result.Get("[msg,warnings,invocation.module_args.kubeconfig]"))
			}
			refused += int(result.Get("failed").Int())
		}
	}
	if refused < trials/2 {
		t.Errorf("only %d runs met an error, so the damage is too light", refused)
	}
}

func TestNoDamageToAnAddressPrintsItsPassword(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	const marks = " /?#@:%\"'<[\\"
	for range 1000 {
		mark := func() string { return string(marks[random.IntN(len(marks))]) }
		scheme := []string{"http://", "https://", "", "http:/", "socks5://", " http://"}[random.IntN(6)]
		address := scheme + "me:" + []string{"", "123", "pw"}[random.IntN(3)] + mark() + secret + mark() + "@127.0.0.1:1"
		option := []string{"proxy", "host"}[random.IntN(2)]
		_, printed := runLogged(t, connect, dir, lab.Args{"host": "127.0.0.1:1", "api_key": "key"}.With(lab.Args{option: address}))
		if strings.Contains(printed, secret) {
			t.Fatalf("%s %q printed %s", option, address, printed)
		}
	}
}
