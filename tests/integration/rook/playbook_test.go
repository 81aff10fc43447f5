package rook

import (
	"strings"
	"testing"

	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

// The values are as YAML and Jinja hand them over: a quoted count, an unquoted time, and numbers in config.
func TestPlaybookSeesChangesBesideSkippedOSDs(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, threeNodes)
	site.Patch(t, site.Deployment(0), `{metadata: {labels: {%s: ""}}}`, rook.FenceLabel)
	output := lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Vars: args{"reach": site.Args(), "templates": []args{rooklab.Template("data", "1Gi")}},
		Text: `
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s: "{{ reach }}"
  tasks:
    - settle.infra.rook_osds:
        device_sets: [{name: set, count: "1", volumeClaimTemplates: "{{ templates }}"}]
        nodes: [{name: node2, config: {osdsPerDevice: 1}}]
      register: grown
      notify: grown
    - settle.infra.rook_osd_restart: {osds: [0, osd.1], settle: 0, started_before: "{{ now(utc=true) }}"}
      register: restart
      notify: restarted
    - settle.infra.rook_osd_restart: {all: yes, started_before: 2001-02-03 04:05:06}
      register: again
    - ansible.builtin.assert:
        that:
          - grown.created == [3] and grown.skipped_osds[0].reason == 'fenced'
          - restart.restarted == [1] and restart.skipped_osds[0].id == 0
          - again is not changed and again is not skipped
  handlers:
    - {name: grown, ansible.builtin.debug: {}}
    - {name: restarted, ansible.builtin.debug: {}}
`})
	if handlers := strings.Count(output, "RUNNING HANDLER"); handlers != 2 {
		t.Errorf("%d handlers ran:\n%s", handlers, output)
	}
}
