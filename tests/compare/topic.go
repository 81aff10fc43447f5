package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// topic is a file in topics/.
type topic struct {
	name string
	// Module is that of the tasks that name none.
	Module string
	// Lacks gives the reason for each part of the peer's options that we lack on purpose, under the words that the check prints.
	Lacks map[string]string
	// Tasks run in this order.
	Tasks []task
}

type task struct {
	Name, Module string
	// Args go to both sides. The datacenter is DC0 unless it is given or null.
	Args lab.Args
	// Ours holds options that only this collection gets.
	Ours  lab.Args
	Check bool
	// Differs lists the starts of the paths at which the sides must differ. docs/migrating/community-vmware.md explains each task that has any.
	Differs []string
}

// scene is the Go part of a topic that has tasks.
type scene struct {
	// furnish fills each side's fresh simulator.
	furnish func(lab.T, *vspherelab.Server) placeholders
	// observe adds to found what the topic compares beside the result, such as the server's state. It is optional.
	observe func(t lab.T, server *vspherelab.Server, task task, result gjson.Result, found facts)
	// runBoth replaces the playbooks, for a topic that is not about modules. It is optional.
	runBoth func(lab.T, topic) (peer, ours []outcome)
	// resultKeys are compared, beside changed and failed. Left out, all the keys that the peer returns are.
	resultKeys []string
}

// placeholders replace whole strings in the tasks with values that the simulator picks.
type placeholders map[string]string

// scenes is filled by the init function in each topic's Go file, under the name of its YAML file.
var scenes = map[string]scene{}

func readTopics(t lab.T) (topics []topic) {
	files, _ := filepath.Glob(filepath.Join(lab.Root(t), "tests", "compare", "topics", "*.yml"))
	for _, file := range files {
		read := topic{name: strings.TrimSuffix(filepath.Base(file), ".yml")}
		// UnmarshalStrict would also refuse a key that overrides a merged one.
		if err := yaml.Unmarshal([]byte(lab.ReadFile(t, file)), &read, yaml.DisallowUnknownFields); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if len(read.Tasks) > 0 && scenes[read.name].furnish == nil {
			t.Fatalf("%s has tasks, and no scene furnishes a simulator for them", file)
		}
		for i := range read.Tasks {
			read.Tasks[i].Module = cmp.Or(read.Tasks[i].Module, read.Module)
		}
		topics = append(topics, read)
	}
	return topics
}
