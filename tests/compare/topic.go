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
	kubeScene
	// Tasks run in this order.
	Tasks []task
}

type task struct {
	Name, Module string
	// Args go to both sides. The datacenter is DC0, and the namespace the topic's own, unless it is given or null.
	Args lab.Args
	// Ours holds options that only this collection gets.
	Ours lab.Args
	// Expression replaces the module, for a lookup or a filter. COLLECTION in it stands for each side's.
	Expression string
	// Diff runs the task with --diff, and compares that too.
	Check, Diff bool
	// Fails says that the peer must fail, so that a mistake in a task cannot pass as agreement.
	Fails bool
	// Differs lists the starts of the paths at which the sides must differ. docs/migrating explains each task that has any.
	Differs []string
	// Because is the reason for those.
	Because string
}

// scene is the Go part of a vSphere topic that has tasks.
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

func readTopics(t lab.T) map[*system][]topic {
	topics := map[*system][]topic{}
	files, _ := filepath.Glob(filepath.Join(lab.Root(t), "tests", "compare", "topics", "*.yml"))
	for _, file := range files {
		read := topic{name: strings.TrimSuffix(filepath.Base(file), ".yml")}
		// UnmarshalStrict would also refuse a key that overrides a merged one.
		if err := yaml.Unmarshal([]byte(lab.ReadFile(t, file)), &read, yaml.DisallowUnknownFields); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		system := vsphereSystem
		if strings.HasPrefix(read.name, kubeSystem.prefix) {
			system = kubeSystem
		} else if len(read.Tasks) > 0 && scenes[read.name].furnish == nil {
			t.Fatalf("%s has tasks, and no scene furnishes a simulator for them", file)
		}
		for i, task := range read.Tasks {
			read.Tasks[i].Module = cmp.Or(task.Module, read.Module)
			if system.strict && (len(task.Differs) > 0) != (task.Because != "") {
				t.Fatalf("%s: %q needs both differs and because, or neither", file, task.Name)
			}
		}
		topics[system] = append(topics[system], read)
	}
	return topics
}
