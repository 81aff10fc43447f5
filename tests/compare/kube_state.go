package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// version is one object or file, as far as tasks write it.
type version struct {
	name   string
	fields facts
}

func versionOf(name string, content gjson.Result) version {
	fields := facts{}
	fields.add("", content)
	return version{name, fields}
}

// since gives the fields that are not as they were before.
func (v version) since(before version) facts {
	changed := maps.Clone(v.fields)
	for path, value := range before.fields {
		if now, stays := changed[path]; !stays {
			changed[path] = "removed"
		} else if now == value {
			delete(changed, path)
		}
	}
	return changed
}

// changes waits until the controllers are at rest, and gives what has changed in objects and files since the last time.
// So a declared difference shows in the task that makes it, and not in all that follow.
func (s *kubeSite) changes() facts {
	objects := s.readAtRest()
	now := s.readFiles()
	for id, object := range objects {
		plural, _, _ := strings.Cut(id, " ")
		content := normalised(written(plural, object).Result)
		now[id] = versionOf(plural+"/"+content.Get("metadata.name").Str, content)
	}
	byName := map[string][]facts{}
	for id, after := range now {
		if changed := after.since(s.seen[id]); len(changed) > 0 {
			byName[after.name] = append(byName[after.name], changed)
		}
	}
	for id, before := range s.seen {
		if _, stays := now[id]; !stays {
			byName[before.name] = append(byName[before.name], facts{"": "gone"})
		}
	}
	s.seen = now
	found := facts{}
	for name, namesakes := range byName {
		// Generated names are alike once they are normalised.
		slices.SortFunc(namesakes, func(a, b facts) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for i, changed := range namesakes {
			for path, value := range changed {
				found["state."+name+strings.Repeat("'", i)+path] = value
			}
		}
	}
	return found
}

// written leaves out what the controllers and the kubelet write, which they do at their own pace.
func written(plural string, object kube.Object) kube.Object {
	if plural == "pods" {
		return object.Part(`{"metadata":metadata.{name,generateName,labels,annotations,deletionGracePeriodSeconds},"images":spec.containers.#.image}`)
	}
	tree := object.Tree()
	delete(tree, "status")
	metadata := tree["metadata"].(map[string]any)
	metadata["managedFields"] = object.Get(`metadata.managedFields.#(manager!="kube-controller-manager")#`).Value()
	return kube.ObjectOf(tree)
}

func (s *kubeSite) readFiles() map[string]version {
	files := map[string]version{}
	lab.Must(s.t, filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		file := lab.Args{"mode": info.Mode().String()}
		if info.Mode().IsRegular() {
			file["content"] = lab.ReadFile(s.t, path)
		}
		files[path] = versionOf("files"+strings.TrimPrefix(path, s.dir), kube.ObjectOf(file).Result)
		return nil
	}))
	return files
}

// readAtRest gives the objects by their plural and UID, once none has work pending or has changed for a moment.
func (s *kubeSite) readAtRest() (objects map[string]kube.Object) {
	const quiet = 400 * time.Millisecond
	var changedAt time.Time
	lab.Eventually(s.t, "the cluster is at rest", func() bool {
		earlier := objects
		objects = s.read()
		same := maps.EqualFunc(earlier, objects, func(a, b kube.Object) bool { return a.ResourceVersion() == b.ResourceVersion() })
		if !same || slices.ContainsFunc(slices.Collect(maps.Values(objects)), isBusy) {
			changedAt = time.Now()
		}
		time.Sleep(quiet / 4)
		return time.Since(changedAt) > quiet
	})
	return objects
}

func (s *kubeSite) read() map[string]kube.Object {
	collections := []kube.Ref{kube.Nodes.In(""), kube.Namespaces.In("")}
	for api, plurals := range map[string]string{
		"api/v1": "configmaps secrets services pods", "apis/apps/v1": "deployments statefulsets daemonsets", "apis/batch/v1": "jobs",
		"apis/policy/v1": "poddisruptionbudgets", "apis/lab.test/v1": "widgets allowlists",
	} {
		for plural := range strings.FieldsSeq(plurals) {
			collections = append(collections, kube.Resource{API: api, Plural: plural}.In(s.namespace))
		}
	}
	objects := map[string]kube.Object{}
	for _, collection := range collections {
		listed, _, err := kube.List(context.Background(), s.Client, kube.Query{Ref: collection}, kube.Whole)
		if !kube.IsUnserved(err) {
			lab.Must(s.t, err)
		}
		for _, object := range listed {
			objects[collection.Plural+" "+object.UID()] = object
		}
	}
	return objects
}

// isBusy reports an object that a controller or the kubelet is about to change.
func isBusy(object kube.Object) bool {
	switch {
	case strings.Contains(object.Get("metadata.[annotations,finalizers]").Raw, "lab.test/"):
		return false
	case object.Terminating():
		return true
	case object.Get("spec.containers").Exists():
		return !object.Get("status.conditions").Exists() || object.Get("spec.nodeName").Exists() && object.Text("status.phase") == "Pending"
	case object.Get("spec.selector.matchLabels").Exists() && !object.Get("spec.parallelism").Exists():
		return object.Get("status.observedGeneration").Int() != object.Get("metadata.generation").Int() ||
			object.Get("status.replicas").Int() != object.Get("spec.replicas").Int()
	}
	return false
}

// picked matches the ids and addresses that each cluster picks for itself. facts.add takes the times out.
var picked = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|127\.0\.0\.1:\d+|\b10\.\d+\.\d+\.\d+|/settle\d+`)

// normalised replaces ids, times and addresses, and nothing else.
func normalised(value gjson.Result) gjson.Result {
	tree := kube.Parse(`{"value":` + picked.ReplaceAllString(value.Raw, "*") + `}`).Tree()
	normalise(tree)
	return kube.ObjectOf(tree).Get("value")
}

func normalise(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			normalise(item)
		}
	case map[string]any:
		for key, member := range value {
			normalise(member)
			if key == "resourceVersion" || key == "duration" || key == "containerID" {
				value[key] = fmt.Sprintf("any %s", kube.ObjectOf(member).Type)
			}
		}
		if prefix, generated := value["generateName"].(string); generated && strings.HasPrefix(fmt.Sprint(value["name"]), prefix) {
			value["name"] = prefix + "*"
		}
		// The server orders these by their times.
		if entries, has := value["managedFields"].([]any); has {
			key := func(entry any) string { return kube.ObjectOf(entry).Get("[subresource,operation,fieldsV1]").Raw }
			slices.SortStableFunc(entries, func(a, b any) int { return cmp.Compare(key(a), key(b)) })
		}
	}
}

var managerPath = regexp.MustCompile(`\.managedFields\.\d+\.manager$`)

// isOwnManager reports the one difference that is declared for every task: the server records each client under its own name.
func isOwnManager(path, peer, ours string) bool {
	return managerPath.MatchString(path) && peer == `"OpenAPI-Generator"` && ours == `"settle"`
}
