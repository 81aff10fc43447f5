package k8s_test

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/sshlab"
)

const vaultedPassword = "hunter2-s3cret"

// controllerProject is a copy of testdata/controller, with the files that hold the password.
var controllerProject = lab.Shared(func(t lab.T) string {
	dir := t.TempDir()
	lab.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(lab.Root(t), "tests/integration/k8s/testdata/controller"))))
	secret := "kind: Secret\nstringData: {password: " + vaultedPassword + "}\n"
	arguments := []string{"encrypt", "--vault-password-file", lab.WriteFile(t, filepath.Join(dir, "key"), "key")}
	for path, content := range map[string]string{
		"password":                        vaultedPassword,
		"roles/shop/files/vaulted.yml":    secret + "metadata: {name: file}",
		"roles/shop/templates/vaulted.j2": secret + "metadata: {name: {{ word }} }",
	} {
		arguments = append(arguments, lab.WriteFile(t, filepath.Join(dir, path), content))
	}
	lab.Output(t, lab.CurrentAnsible(t).Command(t, "ansible-vault", arguments...))
	lab.WriteFile(t, filepath.Join(dir, "roles/shop/vars/main.yml"), "password: !vault "+lab.JSON(t, lab.ReadFile(t, filepath.Join(dir, "password"))))
	for name, last := range map[string]string{
		"undefined": "{{ nobody }}", "broken": "{{ a b }}", "include": "{% include 'nowhere.j2' %}",
		"filter": "{{ password | to_datetime }}",
	} {
		lab.WriteFile(t, filepath.Join(dir, "roles/shop/templates", name+".j2"), secret+last)
	}
	return dir
})

func TestTheControllerRendersDecryptsAndSpellsInputOnEachAnsible(t *testing.T) {
	t.Parallel()
	lab.EachAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		s, dir := siteOn(t, sharedCluster(t)), controllerProject(t)
		play := lab.Playbook{
			Path:  filepath.Join(dir, "playbook.yml"),
			Vars:  lab.Args{"lab_connection": s.connection, "lab_namespace": s.namespace},
			Flags: []string{"-vvv", "--diff", "--vault-password-file", filepath.Join(dir, "key")},
		}
		// Only the releases before 2.19 have the setting, and half of those get it.
		if strings.HasSuffix(t.Name(), "2.15") || strings.HasSuffix(t.Name(), "2.17") {
			play.Env = []string{"ANSIBLE_JINJA2_NATIVE=true"}
		}
		output := ansible.Play(t, play)
		if strings.Contains(output, vaultedPassword) || strings.Contains(output, "DEPRECATION") {
			t.Errorf("the output has the password or a deprecation:\n%s", output)
		}
		if !strings.Contains(output, `"src": "`+filepath.Join(dir, "roles/shop/files/vaulted.yml")) {
			t.Errorf("the invocation does not name the vaulted file:\n%s", output)
		}
		for name, want := range map[string]lab.Args{
			"page": {"metadata.labels.app": "plain", "data": lab.Args{
				"managed": "Ansible managed parts/page.j2", "braces": "{{ word }}", "emoji": "é😀", "lines": "3\n",
			}},
			"marks":  {"data.text": "plain {{ kept }}\nuntrimmed\n"},
			"header": {"data": lab.Args{"text": "plain {{ kept }}", "other": "a"}},
			"whole":  {"data.a": "on"},
			"typed": {"binaryData.bytes": "/w==", "data": lab.Args{
				"day": "2024-01-02", "time": "2024-01-02T03:04:05Z", "2024-01-02": "day", "80": "port", "true": "switch", "text": "hi",
			}},
		} {
			s.now(s.ref("v1", "ConfigMap", name)).Expect(t, want)
		}
		for _, name := range []string{"plain", "file", "typed"} {
			s.now(s.ref("v1", "Secret", name)).Expect(t, lab.Args{"data.password": base64.StdEncoding.EncodeToString([]byte(vaultedPassword))})
		}
		s.now(s.ref("v1", "Secret", "typed")).Expect(t, lab.Args{"data.bytes": "/w=="})
	})
}

func TestSrcIsTheHostsFileAndATemplateTheControllers(t *testing.T) {
	s, host, dir := newSite(t), sshlab.Start(t), t.TempDir()
	const object = "{kind: ConfigMap, metadata: {name: %s}, data: {from: %s}}"
	lab.WriteFile(t, filepath.Join(host.Home("root"), "app.yml"), fmt.Sprintf(object, "src", "host"))
	lab.WriteFile(t, filepath.Join(dir, "files", "app.yml"), fmt.Sprintf(object, "src", "controller"))
	lab.WriteFile(t, filepath.Join(dir, "templates", "app.j2"), fmt.Sprintf(object, "template", "controller"))
	lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Inventory: lab.JSON(t, lab.Args{"all": lab.Args{"hosts": lab.Args{"remote": host.Vars("root")}}}),
		Vars:      lab.Args{"lab_connection": s.connection.With(s.here())},
		Path: lab.WriteFile(t, filepath.Join(dir, "playbook.yml"), `
- hosts: remote
  gather_facts: false
  module_defaults: {group/settle.infra.k8s: "{{ lab_connection }}"}
  tasks:
    - settle.infra.k8s: {src: app.yml}
    - settle.infra.k8s: {template: app.j2}`),
	})
	s.now(s.ref("v1", "ConfigMap", "src")).Expect(t, lab.Args{"data.from": "host"})
	s.now(s.ref("v1", "ConfigMap", "template")).Expect(t, lab.Args{"data.from": "controller"})
}

func TestScaleAndCopyFindTheirFilesUnderFiles(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	web, pod := s.deployment("web", 0, workload{}), s.pod("box", workload{container: `command: [sleep, "600"]`})
	lab.WriteFile(t, filepath.Join(dir, "files", "web.yml"), s.deploymentYAML("web", 0, workload{}))
	s.AwaitCondition(t, pod, "Ready")
	lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Vars: lab.Args{"lab_connection": s.connection.With(s.here())},
		Path: lab.WriteFile(t, filepath.Join(dir, "playbook.yml"), `
- hosts: localhost
  gather_facts: false
  module_defaults: {group/settle.infra.k8s: "{{ lab_connection }}"}
  tasks:
    - settle.infra.k8s_scale: {src: web.yml, replicas: 1, wait: false}
    - settle.infra.k8s_cp: {pod: box, local_path: web.yml, remote_path: copy.yml}`),
	})
	s.now(web).Expect(t, lab.Args{"spec.replicas": 1})
	if copied := lab.ReadFile(t, filepath.Join(s.Kubelet.Dir(pod, "main"), "copy.yml")); copied != s.deploymentYAML("web", 0, workload{}) {
		t.Errorf("the copy has %q", copied)
	}
}

func TestAURLGetsTheHostsProxyAndTrustAndNoneOfTheClustersCredentials(t *testing.T) {
	s := newSite(t)
	files := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got credentials", r.URL)
		}
		_, _ = io.WriteString(w, "{kind: ConfigMap, metadata: {name: "+r.URL.Path[1:]+"}}")
	})
	fetch := func(src string, env ...string) lab.Result {
		return lab.Spawn(t, "k8s", s.connection.With(s.here(), lab.Args{"src": src}), env...).Result(t)
	}
	proxy := httptest.NewServer(files)
	defer proxy.Close()
	fetch("http://files.test/proxied", "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=").Changed(t).Expect(t, lab.Args{"result.metadata.name": "proxied"})

	// The cluster's authority has signed this one, and that does not count.
	secure := httptest.NewUnstartedServer(files)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{s.proxy.CA.Issue(t, "files").TLS}}
	secure.StartTLS()
	defer secure.Close()
	fetch(secure.URL+"/trusted").Failed(t, "validate", "not signed by a trusted authority")
	fetch(secure.URL+"/trusted", "SSL_CERT_FILE="+s.proxy.CA.CertFile).Changed(t)
}

func TestABareEqualsSignAndATimestampStayText(t *testing.T) {
	s := newSite(t)
	s.run("k8s", s.here(), lab.Args{"definition": "kind: ConfigMap\nmetadata: {name: a}\ndata:\n  sign: =\n  at: 2024-01-02T03:04:05Z"}).
		Changed(t).Expect(t, lab.Args{"result.data": lab.Args{"sign": "=", "at": "2024-01-02T03:04:05Z"}})
	s.run("k8s", lab.Args{"definition": []any{}}).Unchanged(t)
}

func TestAStrayColonInASecretWritesNothingAndShowsNothing(t *testing.T) {
	s := newSite(t)
	text := "{kind: ConfigMap, metadata: {name: a}}\n---\nkind: Secret\nstringData:\n  password: " + vaultedPassword + ": x\n"
	result := s.refuses("k8s", s.here().With(lab.Args{"definition": text}), "validate", "document 2 of definition, at line 5")
	if strings.Contains(result.Raw, vaultedPassword) {
		t.Errorf("the password is in %s", result.Raw)
	}
}
