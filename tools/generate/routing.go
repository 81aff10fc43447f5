package main

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/ansible"
)

type dict = map[string]any

// preloader is an action of a module's own name. A redirect would do the same, but would rename the task's action.
const preloader = `# SPDX-License-Identifier: GPL-3.0-or-later
# ` + notice + `
"""Makes Ansible load the launcher once, before it forks, and not again for each task."""

from .launcher import ActionModule

__all__ = ["ActionModule"]
`

// routing is meta/runtime.yml: it sends every module to the launcher, and names the action groups.
func routing(modules []ansible.Module) string {
	routes, groups := dict{}, map[string][]string{}
	for _, module := range modules {
		routes[module.Name] = dict{"action_plugin": "settle.infra.launcher"}
		for _, group := range []string{"all", module.Group} {
			groups[group] = append(groups[group], module.Name)
		}
	}
	return "---\n# " + notice + "\n" + toYAML(dict{
		"requires_ansible": ">=2.14.0",
		"action_groups":    groups,
		"plugin_routing":   dict{"modules": routes},
	})
}

// launcherCatalog is what the launcher must know of a module that ended without a result.
func launcherCatalog(modules []ansible.Module) string {
	var names strings.Builder
	for _, module := range modules {
		if module.ReadOnly {
			names.WriteString(`    "` + module.Name + "\",\n")
		}
	}
	return `# SPDX-License-Identifier: GPL-3.0-or-later
# ` + notice + `
"""The modules that never write."""

READ_ONLY = {
` + names.String() + "}\n"
}

func toYAML(value any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.String()
}
