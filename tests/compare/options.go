package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"settle/cmd/bundle/catalog"
	"settle/tests/lab"
)

// option is one as ansible-doc gives it. A whole plugin is one too, with Options.
type option struct {
	Aliases             []string
	Choices             []any
	Default             any
	Required            bool
	Options, Suboptions map[string]option
}

// compareOptions holds the options of each module and plugin against those of its namesake.
func compareOptions(t lab.T, system *system, topics []topic) (compared, surprises int) {
	declared := map[string]string{}
	for _, topic := range topics {
		maps.Copy(declared, topic.Lacks)
	}
	plugins := maps.Clone(system.plugins)
	for _, module := range catalog.All() {
		if module.Group == system.group && strings.HasPrefix(module.Name, system.prefix) {
			plugins["module"] = append(plugins["module"], module.Name)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(plugins)) {
		names := plugins[kind]
		documented := readDocs(t, system.peer, kind, names)
		for _, name := range names {
			peer, ours := documented[system.peer+"."+name].Doc, documented[ourCollection+"."+name].Doc
			if len(peer.Options) == 0 {
				t.Fatalf("ansible-doc has no options for %s.%s", system.peer, name)
			}
			compared += len(peer.Options)
			if slices.Contains(plugins["module"], name) && kind != "module" {
				name += " " + kind
			}
			fmt.Printf("options %s\n", name)
			found := lacks(name, peer.Options, ours.Options)
			if system.strict {
				found = append(found, additions(name, peer.Options, ours.Options)...)
			}
			for _, lack := range found {
				if reason := declared[lack]; reason != "" {
					fmt.Printf("    declared %s: %s\n", lack, reason)
				} else {
					fmt.Printf("    SURPRISE we lack or differ in: %s\n", lack)
					surprises++
				}
				delete(declared, lack)
			}
		}
	}
	for _, lack := range slices.Sorted(maps.Keys(declared)) {
		fmt.Printf("    SURPRISE we do not lack: %s\n", lack)
	}
	return compared, surprises + len(declared)
}

// readDocs asks ansible-doc about both collections. It reads ours from the checkout, so nothing is built.
func readDocs(t lab.T, peer, kind string, names []string) (documented map[string]struct{ Doc option }) {
	collections := t.TempDir()
	namespace := filepath.Join(collections, "ansible_collections", "settle")
	lab.Must(t, os.MkdirAll(namespace, 0o700))
	lab.Must(t, os.Symlink(filepath.Join(lab.Root(t), "collection"), filepath.Join(namespace, "infra")))
	command := lab.PeerAnsible(t).Command(t, "ansible-doc", "--json", "--type", kind)
	for _, name := range names {
		command.Args = append(command.Args, peer+"."+name, ourCollection+"."+name)
	}
	command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+collections, "PYTHONDONTWRITEBYTECODE=1")
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("ansible-doc: %v\n%s", err, &complaints)
	}
	lab.Must(t, json.Unmarshal(output, &documented))
	return documented
}

// lacks lists what the peer's options have and ours do not.
func lacks(parent string, peer, ours map[string]option) (lacking []string) {
	accepted := bySpelling(ours)
	for _, name := range slices.Sorted(maps.Keys(peer)) {
		path, their := parent+"."+name, peer[name]
		our, exists := accepted[name]
		if !exists {
			lacking = append(lacking, path)
			continue
		}
		for _, alias := range their.Aliases {
			if _, exists := accepted[alias]; !exists {
				lacking = append(lacking, path+" alias "+alias)
			}
		}
		for _, choice := range their.Choices {
			// Without choices, our option takes any value.
			if len(our.Choices) > 0 && !our.offers(choice) {
				lacking = append(lacking, path+" choice "+valueText(choice))
			}
		}
		if want := valueText(their.Default); want != "" && !sameDefault(want, our.Default) {
			lacking = append(lacking, path+" default "+want)
		}
		lacking = append(lacking, lacks(path, their.Suboptions, our.Suboptions)...)
	}
	return lacking
}

// additions lists the defaults, choices and requirements that we add to the peer's options.
func additions(parent string, peer, ours map[string]option) (added []string) {
	accepted := bySpelling(ours)
	for _, name := range slices.Sorted(maps.Keys(peer)) {
		path, their, our := parent+"."+name, peer[name], accepted[name]
		if own := valueText(our.Default); own != "" && valueText(their.Default) == "" {
			added = append(added, path+" own default "+own)
		}
		for _, choice := range our.Choices {
			if !their.offers(choice) {
				added = append(added, path+" own choice "+valueText(choice))
			}
		}
		if our.Required && !their.Required {
			added = append(added, path+" optional")
		}
		added = append(added, additions(path, their.Suboptions, our.Suboptions)...)
	}
	return added
}

func bySpelling(options map[string]option) map[string]option {
	accepted := maps.Clone(options)
	for _, each := range options {
		for _, alias := range each.Aliases {
			accepted[alias] = each
		}
	}
	return accepted
}

func (o option) offers(choice any) bool {
	return slices.ContainsFunc(o.Choices, func(own any) bool { return valueText(own) == valueText(choice) })
}

// sameDefault allows for the peer's pages, which give some booleans as the text True.
func sameDefault(peer string, ours any) bool {
	if _, isBool := ours.(bool); isBool {
		peer = strings.ToLower(peer)
	}
	return peer == valueText(ours)
}

// valueText makes 1 equal "1", and an empty list or dict equal no value.
func valueText(value any) string {
	if text := fmt.Sprint(value); !slices.Contains([]string{"<nil>", "[]", "map[]"}, text) {
		return text
	}
	return ""
}
