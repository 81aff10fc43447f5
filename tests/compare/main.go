// Command compare holds our drop-ins against their namesakes in community.vmware and kubernetes.core.
//
// It fails if the peer documents an option, alias, choice or default that we lack. It also runs the tasks of each file
// in topics/ through both collections, each on a server of its own, and compares the results and the server's state.
// It fails on a difference that is not declared, and on a declared one that does not occur.
package main

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"settle/tests/lab"
)

// facts are what one side made of a task, by path.
type facts map[string]string

// system is a peer collection, and the way to run its topics.
type system struct {
	peer string
	// group is the action group of our modules that stand in for the peer's, and prefix starts their names.
	group, prefix string
	// optionsTopic is the name by which -only picks the check of the options.
	optionsTopic string
	// plugins names our other drop-ins, by their kind.
	plugins map[string][]string
	// strict also counts a default, a choice or a requirement of our own as a difference.
	// It wants a reason for a task's differences, and a mark on each task that the peer fails.
	strict  bool
	runBoth func(lab.T, topic) (peer, ours []outcome)
}

var (
	vsphereSystem = &system{
		peer: peerCollection, group: "vmware", optionsTopic: "options", runBoth: runOnSimulators,
		plugins: map[string][]string{"inventory": {"vmware_vm_inventory"}},
	}
	kubeSystem = &system{
		peer: kubePeer, group: "k8s", prefix: "k8s", optionsTopic: "k8s_options", runBoth: runOnClusters, strict: true,
		plugins: map[string][]string{"lookup": {"k8s"}, "filter": {"k8s_config_resource_name"}},
	}
)

func main() {
	only := flag.String("only", "", "run only the topics that this regular expression matches, such as k8s for all of Kubernetes; "+
		"the checks of the options are the topics `options` and k8s_options")
	flag.Parse()
	lab.Run(func(t lab.T) {
		chosen, err := regexp.Compile(*only)
		lab.Must(t, err)
		var total tally
		all := readTopics(t)
		for _, system := range []*system{vsphereSystem, kubeSystem} {
			topics := all[system]
			if chosen.MatchString(system.optionsTopic) {
				values, surprises := compareOptions(t, system, topics)
				total.values, total.surprises = total.values+values, total.surprises+surprises
			}
			for _, topic := range topics {
				if len(topic.Tasks) > 0 && chosen.MatchString(topic.name) {
					total.compare(t, system, topic)
				}
			}
		}
		fmt.Printf("\n%d tasks, %d values, %d surprises\n", total.tasks, total.values, total.surprises)
		if total.values == 0 {
			t.Fatalf("-only %s matches no topic that has tasks", *only)
		}
		if total.surprises > 0 {
			t.Fatalf("fix each surprise, or declare it in tests/compare/topics and explain it in docs/migrating")
		}
	})
}

type tally struct{ tasks, values, surprises int }

func (total *tally) compare(t lab.T, system *system, topic topic) {
	peer, ours := system.runBoth(t, topic)
	for i, task := range topic.Tasks {
		keys := comparedKeys(scenes[topic.name], task, peer[i].result)
		peerFacts := peer[i].facts(keys)
		total.tasks, total.values = total.tasks+1, total.values+len(peerFacts)
		total.surprises += report(task, peerFacts, ours[i].facts(keys))
		if failed := peer[i].result.Get("failed").Bool(); system.strict && failed != task.Fails {
			fmt.Printf("    SURPRISE fails is %v, and the peer's failed is %v\n", task.Fails, failed)
			total.surprises++
		}
	}
}

func runOnSimulators(t lab.T, topic topic) (peer, ours []outcome) {
	if own := scenes[topic.name].runBoth; own != nil {
		return own(t, topic)
	}
	return runAll(t, peerCollection, topic), runAll(t, ourCollection, topic)
}

func report(task task, peer, ours facts) (surprises int) {
	all := maps.Clone(peer)
	maps.Copy(all, ours)
	unseen := slices.Clone(task.Differs)
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		// The simulator leaves out an empty annotation, which vSphere sends and the peer then returns.
		if peer[path] == ours[path] || isNewerProperty(task, path, peer) || path == "instance.annotation" && peer[path] == "null" && ours[path] == `""` {
			continue
		}
		if isOwnManager(path, peer[path], ours[path]) {
			continue
		}
		covers := func(prefix string) bool { return strings.HasPrefix(path, prefix) }
		verdict := "declared"
		if !slices.ContainsFunc(task.Differs, covers) {
			verdict, surprises = "SURPRISE", surprises+1
		}
		unseen = slices.DeleteFunc(unseen, covers)
		lines = append(lines, fmt.Sprintf("    %s %s: peer %s, ours %s\n", verdict, path, shown(peer, path), shown(ours, path)))
	}
	for _, prefix := range unseen {
		lines = append(lines, fmt.Sprintf("    SURPRISE %s does not differ\n", prefix))
	}
	verdict := "same   "
	if len(lines) > 0 {
		verdict = "differs"
	}
	if task.Because != "" {
		lines = append(lines, "    because: "+task.Because+"\n")
	}
	fmt.Printf("%s %s\n%s", verdict, task.Name, strings.Join(lines, ""))
	return surprises + len(unseen)
}

// isNewerProperty reports whether a path leads to a member that the peer's pyVmomi is too old to know.
// The peer then has the object, which its _vimtype shows, and not the member.
func isNewerProperty(task task, path string, peer facts) bool {
	if task.Args["schema"] != "vsphere" {
		return false
	}
	names := strings.Split(path, ".")
	for depth := 1; depth < len(names); depth++ {
		object, member := strings.Join(names[:depth], "."), strings.Join(names[:depth+1], ".")
		if peer[object+"._vimtype"] != "" && !peer.has(member) {
			return true
		}
	}
	return false
}

func (f facts) has(path string) bool {
	for known := range f {
		if known == path || strings.HasPrefix(known, path+".") {
			return true
		}
	}
	return false
}

func shown(side facts, path string) string {
	if value, has := side[path]; has {
		return value
	}
	return "(none)"
}
