package launcher_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// pluginPlay is a playbook whose tasks log in through a credential plugin. The command to_stranger
// switches the plugin's account.
func pluginPlay(t *testing.T, hosts map[string]lab.Args, keywords, tasks string) (lab.Playbook, *kubelab.Plugin) {
	c := cluster(t)
	plugin, play := kubelab.NewPlugin(t, c.Token, 0), playbook(t, hosts, tasks)
	stranger := lab.Args{"token": c.User(t, `[{apiGroups: [""], resources: [configmaps], verbs: [get]}]`)}
	account := lab.WriteFile(t, filepath.Join(t.TempDir(), "account"), kubelab.Credential(t, stranger))
	play.Vars["lab_kubeconfig"], play.Vars["to_stranger"] = c.KubeconfigFor(plugin.User()), "cp "+account+" "+plugin.Account()
	play.Text = strings.Replace(play.Text, "\n  tasks:", "\n  "+keywords+"\n  tasks:", 1)
	return play, plugin
}

const (
	asAdmin    = "\n- settle.infra.kubevirt_pvc:"
	asStranger = asAdmin + "\n  register: result\n  failed_when: \"'forbidden' not in result.msg | default('')\""
)

func TestAPluginIsAskedAgainOnlyAfterAnotherCollectionsTask(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		play, plugin := pluginPlay(t, map[string]lab.Args{"one": {}, "two": {}}, "", asAdmin+asAdmin+`
  loop: [1, 2]
  when: inventory_hostname == 'two'
- block:
    - kubevirt_pvc:
      collections: [settle.infra]
- raw: "{{ to_stranger }}"`+asStranger+asStranger)
		play.Flags = []string{"--forks=1"}
		ansible.Play(t, play)
		if runs := plugin.Runs(t); runs != 2 {
			t.Errorf("the plugin ran %d times for two accounts", runs)
		}
	})
}

func TestASwitchIsNoticedWhereTasksOnlyLookAdjacent(t *testing.T) {
	two := func() map[string]lab.Args { return map[string]lab.Args{"one": {}, "two": {}} }
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		for name, row := range map[string]struct {
			hosts           map[string]lab.Args
			keywords, tasks string
		}{
			"the same task in the next batch": {two(), "serial: 1", asAdmin + `
  register: result
  failed_when: ("forbidden" in result.msg | default("")) != (inventory_hostname == "two")
- raw: "{{ to_stranger }}"`},
			"a handler": {nil, `handlers: [{name: switch, raw: "{{ to_stranger }}"}]`, asAdmin + `
  changed_when: true
  notify: switch
- meta: flush_handlers` + asStranger},
			// The command starts before the other host's first task, and switches after it.
			"another host under the free strategy": {two(), "strategy: free", `
- raw: until [ -e {{ playbook_dir }}/log ] && grep -q finished {{ playbook_dir }}/log; do sleep 0.1; done; {{ to_stranger }}
  when: inventory_hostname == 'two'` + asAdmin + ` {log_file: log}
  when: inventory_hostname == 'one'` + asStranger + `
  when: inventory_hostname == 'two'`},
		} {
			t.Run(name, func(t *testing.T) {
				play, _ := pluginPlay(t, row.hosts, row.keywords, row.tasks)
				ansible.Play(t, play)
			})
		}
	})
}
