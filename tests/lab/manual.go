package lab

import (
	"path/filepath"
	"regexp"
	"strings"
)

// Blocks gives the code blocks in that language of a page below docs.
func Blocks(t T, page, language string) (blocks []string) {
	t.Helper()
	text := ReadFile(t, filepath.Join(Root(t), "docs", page))
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// Guide is a play of the tasks that open a guide, as they stand there. Each is given the connection's options.
func Guide(t T, name string, connection Args) Playbook {
	t.Helper()
	const play = `
- hosts: localhost
  gather_facts: false
  module_defaults: {group/settle.infra.all: "{{ guide_connection }}"}
  tasks:
  `
	tasks := Blocks(t, "guides/"+name+".md", "yaml")[0]
	return Playbook{Text: play + strings.ReplaceAll(tasks, "\n", "\n  "), Vars: Args{"guide_connection": connection}}
}

// PlayTwice runs a playbook that must change something, and then nothing.
func (a Ansible) PlayTwice(t T, playbook Playbook) {
	t.Helper()
	for _, changes := range []bool{true, false} {
		if output := a.Play(t, playbook); strings.Contains(output, " changed=0 ") == changes {
			t.Fatalf("want changes: %v\n%s", changes, output)
		}
	}
}
