package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/simulator"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	peerCollection = "community.vmware"
	ourCollection  = "settle.infra"
)

// outcome is what one side made of a task.
type outcome struct {
	result gjson.Result
	// observed is what the topic's scene read from the server.
	observed facts
}

// runAll runs a vSphere topic's tasks on a fresh simulator.
func runAll(t lab.T, collection string, topic topic) []outcome {
	scene := scenes[topic.name]
	// With more than one host, the simulator would pick one at random.
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true, Shape: func(model *simulator.Model) { model.ClusterHost = 1 }})
	return side{
		collection: collection, placeholders: scene.furnish(t, server),
		playbook: lab.Playbook{Vars: lab.Args{"ansible_python_interpreter": vspherelab.PeerPython(t)}},
		argsOf:   func(task task) lab.Args { return argsOf(task, collection, server) },
		observe: func(task task, result gjson.Result) outcome {
			got := outcome{result, facts{}}
			server.Rest()
			if scene.observe != nil {
				scene.observe(t, server, task, result, got.observed)
			}
			server.Reset(nil)
			return got
		},
	}.play(t, topic)
}

// side is one collection, with a server that is ready for a topic.
type side struct {
	collection   string
	placeholders placeholders
	// playbook has all but the text.
	playbook lab.Playbook
	argsOf   func(task) lab.Args
	observe  func(task, gjson.Result) outcome
}

// play runs a topic's tasks in one playbook. After each, the playbook posts the result here, and the server is read.
func (s side) play(t lab.T, topic topic) (outcomes []outcome) {
	fmt.Println("Running", len(topic.Tasks), "tasks of", topic.name, "through", s.collection)
	var replacements []string
	for placeholder, value := range s.placeholders {
		replacements = append(replacements, lab.JSON(t, placeholder), lab.JSON(t, value))
	}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		task, result := topic.Tasks[len(outcomes)], gjson.ParseBytes(body)
		if result.Get("failed").Bool() {
			message, _, _ := strings.Cut(result.Get("msg").String(), "\n")
			fmt.Printf("  %s failed: %s\n", task.Name, message)
		}
		outcomes = append(outcomes, s.observe(task, result))
	}))
	defer collector.Close()
	var steps []lab.Args
	for _, task := range topic.Tasks {
		step := lab.Args{"name": task.Name, "check_mode": task.Check, "diff": task.Diff, "register": "result", "ignore_errors": true}
		if task.Expression == "" {
			step[s.collection+"."+task.Module] = s.argsOf(task)
		} else {
			step["ansible.builtin.set_fact"] = lab.Args{"value": "{{ " + strings.ReplaceAll(task.Expression, "COLLECTION", s.collection) + " }}"}
		}
		steps = append(steps, step,
			lab.Args{"ansible.builtin.uri": lab.Args{"url": collector.URL, "method": "POST", "body_format": "json", "body": "{{ result }}"}})
	}
	s.playbook.Text = strings.NewReplacer(replacements...).Replace(lab.JSON(t, []lab.Args{{"hosts": "localhost", "gather_facts": false, "tasks": steps}}))
	lab.PeerAnsible(t).Play(t, s.playbook)
	return outcomes
}

func argsOf(task task, collection string, server *vspherelab.Server) lab.Args {
	args := vspherelab.ForPeer(server.Args())
	module, _ := catalog.Find(task.Module)
	if slices.ContainsFunc(module.Options(), func(option ansible.Option) bool { return option.Name == "datacenter" }) {
		args["datacenter"] = "DC0"
	}
	args = args.With(task.Args)
	if collection == ourCollection {
		args = args.With(task.Ours)
	}
	maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
	return args
}

// comparedKeys are the keys of the results that must agree. We may return more than the peer.
func comparedKeys(scene scene, task task, peerResult gjson.Result) []string {
	keys := scene.resultKeys
	if keys == nil {
		// These are Ansible's own, or prose.
		skipped := strings.Fields("msg invocation warnings deprecations exception diff ansible_facts module_stdout module_stderr")
		keys = slices.DeleteFunc(slices.Collect(maps.Keys(peerResult.Map())), func(key string) bool { return slices.Contains(skipped, key) })
	}
	if task.Diff {
		keys = append(keys, "diff")
	}
	if task.Expression != "" {
		keys = append(keys, "ansible_facts.value")
	}
	return append([]string{"changed", "failed"}, keys...)
}

func (o outcome) facts(resultKeys []string) facts {
	found := maps.Clone(o.observed)
	for _, key := range resultKeys {
		found.add(key, o.result.Get(key))
	}
	return found
}

// unstable matches what two simulators pick differently: times, their own folders, and the ids of objects and switches.
var unstable = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}(\.\d+)?|\b(govcsim|vm|dvportgroup)-\d+|DVSwitch: [0-9a-f -]+`)

func (f facts) add(path string, value gjson.Result) {
	if members := value.Map(); value.IsObject() && len(members) > 0 {
		for key, member := range members {
			f.add(path+"."+key, member)
		}
	} else if items := value.Array(); value.IsArray() && len(items) > 0 {
		for i, item := range items {
			f.add(fmt.Sprint(path, ".", i), item)
		}
	} else if value.Exists() {
		f[path] = unstable.ReplaceAllString(value.Raw, "*")
	}
}
