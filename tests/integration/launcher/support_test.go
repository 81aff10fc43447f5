// Package launcher_test runs the installed collection through ansible-playbook, locally and over a real sshd.
package launcher_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"settle/cmd/bundle/catalog"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestMain(m *testing.M) { lab.Main(m, catalog.All()...) }

var cluster = lab.Shared(func(t lab.T) *kubelab.Cluster { return kubelab.Start(t, kubelab.Options{}) })

// onOldestAndNewest runs a test on the oldest and the newest ansible-core.
func onOldestAndNewest(t *testing.T, test func(*testing.T, lab.Ansible)) {
	t.Parallel()
	for version, find := range map[string]func(lab.T) lab.Ansible{"2.14": lab.OldestAnsible, "2.20": lab.CurrentAnsible} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, find(t))
		})
	}
}

// onEveryAnsible runs a test on each release that the docs name as tested.
func onEveryAnsible(t *testing.T, test func(*testing.T, lab.Ansible)) {
	t.Parallel()
	lab.EachAnsible(t, test)
}

// kubeconfig needs no file, so it works for every user.
func kubeconfig(t *testing.T) lab.Args {
	c := cluster(t)
	authority := base64.StdEncoding.EncodeToString([]byte(lab.ReadFile(t, c.CA.CertFile)))
	return c.KubeconfigFor(lab.Args{"token": c.Token}).
		With(lab.Args{"clusters": []lab.Args{{"name": "lab", "cluster": lab.Args{"server": c.URL, "certificate-authority-data": authority}}}})
}

// localInventory makes hosts local unless their variables say otherwise. By default there is one.
func localInventory(t *testing.T, hosts map[string]lab.Args) string {
	if hosts == nil {
		hosts = map[string]lab.Args{"local": {}}
	}
	for name, variables := range hosts {
		hosts[name] = lab.Args{"ansible_connection": "local"}.With(variables)
	}
	return lab.JSON(t, lab.Args{"all": lab.Args{"hosts": hosts}})
}

// playbook is one play of the given tasks. Each kubevirt_pvc task starts from a claim that is absent already.
func playbook(t *testing.T, hosts map[string]lab.Args, tasks string) lab.Playbook {
	return lab.Playbook{
		Inventory: localInventory(t, hosts),
		Vars:      lab.Args{"lab_kubeconfig": kubeconfig(t), "claim": kubelab.Unique("claim")},
		Text: `
- hosts: "{{ play_hosts_pattern | default('all') }}"
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s:
      kubeconfig: "{{ lab_kubeconfig }}"
    group/settle.infra.all:
      namespace: default
      name: "{{ claim }}"
      state: absent
  tasks:` + strings.ReplaceAll(tasks, "\n", "\n    "),
	}
}

const oneTask = `
- settle.infra.kubevirt_pvc:
  register: result
- assert: {that: [result.outcome == 'deleted', result.op == 'none']}`

// cached lists the files of a cache folder.
func cached(folder string) []string {
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	return files
}

func stat(t *testing.T, path string) *syscall.Stat_t {
	t.Helper()
	info, err := os.Stat(path)
	lab.Must(t, err)
	return info.Sys().(*syscall.Stat_t)
}

func expectText(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Fatalf("the output lacks %q:\n%s", phrase, output)
		}
	}
}

func expectNoText(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(output, phrase) {
			t.Fatalf("the output holds %q:\n%s", phrase, output)
		}
	}
}
