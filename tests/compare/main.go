// Command compare holds our vSphere modules against their namesakes in community.vmware.
//
// It fails if the peer documents an option, alias, choice or default that we lack. It also runs the tasks of each file
// in topics/ through both collections, each on a fresh simulator, and compares the results and the server's state.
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

func main() {
	only := flag.String("only", "", "run only the topics that this regular expression matches; the check of the options is the topic `options`")
	flag.Parse()
	lab.Run(func(t lab.T) {
		chosen, err := regexp.Compile(*only)
		lab.Must(t, err)
		topics := readTopics(t)
		var tasks, values, surprises int
		if chosen.MatchString("options") {
			values, surprises = compareOptions(t, topics)
		}
		for _, topic := range topics {
			if len(topic.Tasks) == 0 || !chosen.MatchString(topic.name) {
				continue
			}
			peer, ours := runBoth(t, topic)
			for i, task := range topic.Tasks {
				keys := comparedKeys(scenes[topic.name], peer[i].result)
				peerFacts := peer[i].facts(keys)
				tasks, values = tasks+1, values+len(peerFacts)
				surprises += report(task, peerFacts, ours[i].facts(keys))
			}
		}
		fmt.Printf("\n%d tasks, %d values, %d surprises\n", tasks, values, surprises)
		if values == 0 {
			t.Fatalf("-only %s matches no topic that has tasks", *only)
		}
		if surprises > 0 {
			t.Fatalf("fix each surprise, or declare it in tests/compare/topics and explain it in docs/migrating/community-vmware.md")
		}
	})
}

func runBoth(t lab.T, topic topic) (peer, ours []outcome) {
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
