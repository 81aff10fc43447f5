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
	Options, Suboptions map[string]option
}

// compareOptions holds the options of each module and inventory plugin against those of its namesake.
func compareOptions(t lab.T, topics []topic) (compared, surprises int) {
	declared := map[string]string{}
	for _, topic := range topics {
		maps.Copy(declared, topic.Lacks)
	}
	for _, kind := range []string{"module", "inventory"} {
		names := pluginNames(t, kind)
		if len(names) == 0 {
			continue
		}
		documented := readDocs(t, kind, names)
		for _, name := range names {
			peer, ours := documented[peerCollection+"."+name].Doc, documented[ourCollection+"."+name].Doc
			if len(peer.Options) == 0 {
				t.Fatalf("ansible-doc has no options for %s.%s", peerCollection, name)
			}
			compared += len(peer.Options)
			fmt.Printf("options %s\n", name)
			for _, lack := range lacks(name, peer.Options, ours.Options) {
				if reason := declared[lack]; reason != "" {
					fmt.Printf("    declared %s: %s\n", lack, reason)
				} else {
					fmt.Printf("    SURPRISE we lack: %s\n", lack)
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

// pluginNames lists our vSphere plugins of one kind. Each is a drop-in.
func pluginNames(t lab.T, kind string) (names []string) {
	if kind == "inventory" {
		files, _ := filepath.Glob(filepath.Join(lab.Root(t), "collection", "plugins", "inventory", "vmware_*.py"))
		for _, file := range files {
			names = append(names, strings.TrimSuffix(filepath.Base(file), ".py"))
		}
		return names
	}
	for _, module := range catalog.All() {
		if module.Group == "vmware" {
			names = append(names, module.Name)
		}
	}
	return names
}

// readDocs asks ansible-doc about both collections. It reads ours from the checkout, so nothing is built.
func readDocs(t lab.T, kind string, names []string) (documented map[string]struct{ Doc option }) {
	collections := t.TempDir()
	namespace := filepath.Join(collections, "ansible_collections", "settle")
	lab.Must(t, os.MkdirAll(namespace, 0o700))
	lab.Must(t, os.Symlink(filepath.Join(lab.Root(t), "collection"), filepath.Join(namespace, "infra")))
	command := lab.PeerAnsible(t).Command(t, "ansible-doc", "--json", "--type", kind)
	for _, name := range names {
		command.Args = append(command.Args, peerCollection+"."+name, ourCollection+"."+name)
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
	accepted := maps.Clone(ours)
	for _, our := range ours {
		for _, alias := range our.Aliases {
			accepted[alias] = our
		}
	}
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
			if len(our.Choices) > 0 && !slices.ContainsFunc(our.Choices, func(own any) bool { return valueText(own) == valueText(choice) }) {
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
