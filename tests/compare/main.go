// Command compare runs the tasks of tasks.yml through community.vmware and through this collection, each on a fresh
// simulator. It compares the results, the customization that was sent, and the VM, and fails on a difference that
// is not declared, or on a declared one that does not occur.
package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"settle/tests/lab"
)

// task is an entry of tasks.yml.
type task struct {
	Name, Module string
	Args         lab.Args
	// Ours holds options that only this collection has.
	Ours    lab.Args
	Check   bool
	Differs []string
}

// facts are what one side made of a task, by path.
type facts map[string]string

func main() {
	lab.Run(func(t lab.T) {
		var tasks []task
		lab.Must(t, yaml.UnmarshalStrict([]byte(lab.ReadFile(t, filepath.Join(lab.Root(t), "tests", "compare", "tasks.yml"))), &tasks))
		peer, ours := runAll(t, "community.vmware", tasks), runAll(t, "settle.infra", tasks)
		compared, surprises := 0, 0
		for i, task := range tasks {
			compared += len(peer[i])
			surprises += report(task, peer[i], ours[i])
		}
		fmt.Printf("\n%d tasks, %d values, %d surprises\n", len(tasks), compared, surprises)
		if surprises > 0 {
			t.Fatalf("fix each surprise, or declare it in tasks.yml and explain it in docs/migrating.md")
		}
	})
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
	outcome := "same   "
	if len(lines) > 0 {
		outcome = "differs"
	}
	fmt.Printf("%s %s\n%s", outcome, task.Name, strings.Join(lines, ""))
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
