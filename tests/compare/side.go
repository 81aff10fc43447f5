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

// runAll runs a topic's tasks in one playbook. After each, the playbook posts the result here, and the server is read.
func runAll(t lab.T, collection string, topic topic) (outcomes []outcome) {
	fmt.Println("Running", len(topic.Tasks), "tasks of", topic.name, "through", collection)
	scene := scenes[topic.name]
	// With more than one host, the simulator would pick one at random.
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true, Shape: func(model *simulator.Model) { model.ClusterHost = 1 }})
	var replacements []string
	for placeholder, value := range scene.furnish(t, server) {
		replacements = append(replacements, lab.JSON(t, placeholder), lab.JSON(t, value))
	}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		task, got := topic.Tasks[len(outcomes)], outcome{gjson.ParseBytes(body), facts{}}
		if got.result.Get("failed").Bool() {
			fmt.Printf("  %s failed: %s\n", task.Name, got.result.Get("msg"))
		}
		server.Rest()
		if scene.observe != nil {
			scene.observe(t, server, task, got.result, got.observed)
		}
		outcomes = append(outcomes, got)
		server.Reset(nil)
	}))
	defer collector.Close()
	var steps []lab.Args
	for _, task := range topic.Tasks {
		steps = append(steps,
			lab.Args{"name": task.Name, collection + "." + task.Module: argsOf(task, collection, server), "check_mode": task.Check, "register": "result", "ignore_errors": true},
			lab.Args{"ansible.builtin.uri": lab.Args{"url": collector.URL, "method": "POST", "body_format": "json", "body": "{{ result }}"}})
	}
	lab.PeerAnsible(t).Play(t, lab.Playbook{
		Text: strings.NewReplacer(replacements...).Replace(lab.JSON(t, []lab.Args{{"hosts": "localhost", "gather_facts": false, "tasks": steps}})),
		Vars: lab.Args{"ansible_python_interpreter": vspherelab.PeerPython(t)},
	})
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
func comparedKeys(scene scene, peerResult gjson.Result) []string {
	keys := scene.resultKeys
	if keys == nil {
		// These are Ansible's own, or prose.
		skipped := strings.Fields("msg invocation warnings deprecations exception diff ansible_facts module_stdout module_stderr")
		keys = slices.DeleteFunc(slices.Collect(maps.Keys(peerResult.Map())), func(key string) bool { return slices.Contains(skipped, key) })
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
