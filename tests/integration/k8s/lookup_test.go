package k8s_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/tests/lab"
)

// hashedObjects end with the Secret that the playbook also has with a vaulted value.
const hashedObjects = `[
	{"kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"a": "1"}},
	{"kind": "ConfigMap", "metadata": {"name": "empty"}, "binaryData": {}},
	{"kind": "ConfigMap", "metadata": {"generateName": "g-"}, "data": {"z": "<é\u007f\n😀>", "B": "\"", "n": 5}, "binaryData": {"b": "AA=="}},
	{"kind": "Secret", "metadata": {"name": "s"}, "type": "Opaque", "data": null},
	{"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"key": %q}}]`

func TestLookupAndFilterOnEachAnsible(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"one", "two"} {
		s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, labels: {tier: web}}, data: {text: "{{ 6 * 7 }}"}}`, s.namespace, name)
	}
	hashed := gjson.Parse(fmt.Sprintf(hashedObjects, s.Token))
	var names []string
	for _, object := range hashed.Array() {
		name, err := manifest.HashedName(kube.Parse(object.Raw).Tree())
		lab.Must(t, err)
		names = append(names, name)
	}

	dir := t.TempDir()
	file := func(name, content string) string { return lab.WriteFile(t, filepath.Join(dir, name), content) }
	vault := []string{"--vault-password-file", file("password", "vault password")}
	token := file("token", s.Token)
	lab.Output(t, lab.CurrentAnsible(t).Command(t, "ansible-vault", append([]string{
		"encrypt", token, file("files/vaulted", lab.ReadFile(t, s.Kubeconfig)),
		file("files/two.yml", flow(`{kind: ConfigMap, metadata: {namespace: %s, name: two}}`, s.namespace)),
	}, vault...)...))
	secrets := file("secrets.yml", fmt.Sprintf("vaulted_token: !vault %[1]q\nvaulted_secret: {kind: Secret, metadata: {name: s}, stringData: {key: !vault %[1]q}}",
		lab.ReadFile(t, token)))
	playbook := lab.Playbook{
		Path: file("lookup.yml", lab.ReadFile(t, "testdata/lookup.yml")), Flags: append([]string{"-e", "@" + secrets}, vault...),
		Env: []string{"K8S_AUTH_KUBECONFIG=" + s.Kubeconfig},
		Vars: lab.Args{
			"site": s.namespace, "host": s.URL, "ca_cert": s.CA.CertFile, "wrong_token": "hunter2",
			"hashed": hashed.Value(), "module_names": names,
		},
	}
	lab.EachAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		if output := ansible.Play(t, playbook); strings.Contains(output, s.Token) || strings.Contains(output, "hunter2") {
			t.Errorf("a token is in the output:\n%s", output)
		}
	})
}

func TestLookupAndFilterAreDocumented(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ pluginType, name, option string }{
		{"lookup", "k8s", "kubeconfig"}, {"filter", "k8s_config_resource_name", "_input"},
	} {
		command := lab.OldestAnsible(t).Command(t, "ansible-doc", "--json", "-t", c.pluginType, "settle.infra."+c.name)
		command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+lab.Collections(t))
		if page := lab.Output(t, command); !gjson.Get(page, "*.doc.options."+c.option).Exists() {
			t.Errorf("the page of %s lacks %s: %s", c.name, c.option, page)
		}
	}
}
