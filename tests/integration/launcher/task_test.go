package launcher_test

import (
	"path/filepath"
	"testing"

	"settle/tests/lab"
)

func TestTaskKeywords(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		play := playbook(t, nil, `
- name: check mode and diff
  settle.infra.kubevirt_pvc: &new {state: present, size: 1Gi, access_modes: [ReadWriteOnce], wait: false, annotations: {note: !unsafe "{{ 6 * 7 }}"}}
  check_mode: true
  diff: true
  register: planned
- assert: {that: [planned is changed, not planned.change_applied, "planned.ops[0].outcome == 'planned'"]}

- name: a loop
  settle.infra.kubevirt_pvc: *new
  loop: [1, 2]
  register: looped
- assert:
    that:
      - looped.results | map(attribute='op') | list == ['create', 'none']
      - looped.results[1].result.metadata.annotations.note | length == 11

- name: until
  settle.infra.kubevirt_pvc:
  register: retried
  until: retried is not changed
  delay: 0
- assert: {that: retried.attempts == 2}

- name: a short name and k=v arguments
  collections: [settle.infra]
  kubevirt_pvc: wait=no wait_timeout=5 name=short
  register: short
- assert: {that: short.outcome == 'deleted'}

- name: the task's timeout
  settle.infra.kubevirt_pvc: {state: present, size: 1Gi, access_modes: [ReadWriteOnce], storage_class_name: nope}
  timeout: 12
  register: late
  ignore_errors: true
- assert: {that: [late is failed, late is changed, late.op == 'wait', late.diagnosis.cause == 'task_timeout']}

- name: defaults by the module's name
  module_defaults: {settle.infra.kubevirt_pvc: {wait_timeout: soon}}
  settle.infra.kubevirt_pvc:
  register: defaulted
  ignore_errors: true
- assert: {that: "'wait_timeout must be' in defaulted.msg"}

- name: a bad option
  settle.infra.kubevirt_pvc: {sise: 1Gi}
  register: refused
  ignore_errors: true
- assert: {that: [refused is failed, refused.op == 'args', "'the nearest is size' in refused.msg"]}`)
		expectText(t, ansible.Play(t, play), "+++ after", `"storage": "1Gi"`)
	})
}

func TestVaultAndNoLog(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		c, dir := cluster(t), t.TempDir()
		password := lab.WriteFile(t, filepath.Join(dir, "password"), "vault password")
		encrypt := func(path, content string) string {
			lab.Output(t, ansible.Command(t, "ansible-vault", "encrypt", "--vault-password-file", password, lab.WriteFile(t, path, content)))
			return lab.ReadFile(t, path)
		}
		encrypt(filepath.Join(dir, "files", "vaulted"), lab.JSON(t, kubeconfig(t)))
		lab.WriteFile(t, filepath.Join(dir, "files", "plain"), lab.JSON(t, kubeconfig(t)))
		token := "!vault " + lab.JSON(t, encrypt(filepath.Join(dir, "token"), c.Token))
		play := playbook(t, nil, `
- settle.infra.kubevirt_pvc: {kubeconfig: plain}
- settle.infra.kubevirt_pvc: {kubeconfig: vaulted}
- settle.infra.kubevirt_pvc: {host: "{{ url }}", validate_certs: false, api_key: `+token+`}
- settle.infra.kubevirt_pvc: {host: "{{ url }}", validate_certs: false}
  environment: {K8S_AUTH_API_KEY: `+token+`}
  loop: [each item, and each retry, needs the environment]
  register: again
  until: again.attempts | default(1) > 1
  delay: 0
- settle.infra.kubevirt_pvc: {kubeconfig: "plain:/private-path"}
  no_log: true`)
		play.Path, play.Text = lab.WriteFile(t, filepath.Join(dir, "play.yml"), play.Text), ""
		play.Vars["url"], play.Vars["lab_kubeconfig"] = c.URL, ""
		play.Flags = []string{"-vvvv", "--vault-password-file", password}
		output := ansible.Play(t, play)
		expectNoText(t, output, c.Token, "kubeconfig /private-path")
	})
}

func TestAsync(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		local := lab.Args{"ansible_python_interpreter": "/usr/bin/python3", "ansible_async_dir": t.TempDir()}
		play := playbook(t, map[string]lab.Args{"local": local}, asyncTasks)
		play.Vars["url"], play.Vars["token"], play.Flags = cluster(t).URL, cluster(t).Token, []string{"-vvv"}
		expectNoText(t, ansible.Play(t, play), cluster(t).Token)
	})
}

func TestAsyncWithNoPythonSaysSo(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		ansible.Play(t, playbook(t, map[string]lab.Args{"local": noPython}, `
- settle.infra.kubevirt_pvc:
  async: 60
  register: result
  ignore_errors: true
- assert: {that: [result is failed, result is not changed, result.op == 'launch', "'async needs Python' in result.msg"]}`))
	})
}

func TestAKubeconfigThatIsNeitherPathNorYAMLIsNotQuoted(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		play := playbook(t, nil, `
- settle.infra.kubevirt_pvc: {kubeconfig: "{{ (lab_kubeconfig | to_nice_yaml).splitlines() | join(' ') }}"}
  register: folded
  ignore_errors: true
- settle.infra.kubevirt_pvc: {kubeconfig: "{{ lab_kubeconfig | to_nice_yaml | b64encode }}"}
  register: encoded
  ignore_errors: true
- assert: {that: ["'neither a path nor YAML' in folded.msg", "'neither a path nor YAML' in encoded.msg"]}`)
		play.Flags = []string{"-vvvvv"}
		expectNoText(t, ansible.Play(t, play), cluster(t).Token, "YXBpVmVyc2lv")
	})
}

const asyncTasks = `
- environment: {K8S_AUTH_API_KEY: "{{ token }}"}
  block:
    - settle.infra.kubevirt_pvc:
        {state: present, size: 1Gi, access_modes: [ReadWriteOnce], wait: false, host: "{{ url }}", validate_certs: false, kubeconfig: ''}
      async: 120
      poll: 1
      register: polled
- assert: {that: [polled is changed, polled.op == 'create']}
- settle.infra.kubevirt_pvc:
  async: 120
  poll: 0
  register: started
- async_status: {jid: "{{ started.ansible_job_id }}"}
  register: job
  until: job.finished
  retries: 120
  delay: 1
- assert: {that: [job is changed, job.outcome == 'deleted']}`
