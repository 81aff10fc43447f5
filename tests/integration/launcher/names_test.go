package launcher_test

import (
	"path/filepath"
	"testing"

	"settle/tests/lab"
)

func TestEveryWayToNameAModule(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		others := t.TempDir()
		lab.WriteFile(t, filepath.Join(others, "ansible_collections", "some", "other", "meta", "runtime.yml"),
			"plugin_routing: {modules: {old_claim: {redirect: settle.infra.kubevirt_pvc}}}")
		play := playbook(t, nil, `
- some.other.old_claim:
  register: redirected
- action: "{{ 'settle.infra.kubevirt_pvc' }}"
  args: {kubeconfig: "{{ lab_kubeconfig }}", namespace: default, name: none, state: absent}
  register: templated
- local_action: settle.infra.kubevirt_pvc name=none
  register: local
- assert: {that: [redirected.outcome == 'deleted', templated.outcome == 'deleted', local.outcome == 'deleted']}`)
		play.Collections = lab.Collections(t) + ":" + others
		expectNoText(t, ansible.Play(t, play), "WARNING")

		adHoc := ansible.Command(t, "ansible", "localhost", "-m", "settle.infra.kubevirt_pvc", "-a", "namespace=default name=none state=absent")
		file := lab.WriteFile(t, filepath.Join(adHoc.Dir, "kubeconfig"), lab.JSON(t, kubeconfig(t)))
		adHoc.Env = append(adHoc.Env, "ANSIBLE_COLLECTIONS_PATH="+lab.Collections(t), "K8S_AUTH_KUBECONFIG="+file)
		expectText(t, lab.Output(t, adHoc), "SUCCESS", `"outcome": "deleted"`)
	})
}
