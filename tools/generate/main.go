// Command generate writes the files that come from the modules' declarations. Run it in the checkout's top folder.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"settle/cmd/bundle/catalog"
)

const (
	ansibleDocFolder = "collection/plugins/modules"
	actionFolder     = "collection/plugins/action"
	referenceFolder  = "docs/modules"
	notice           = "Generated from the modules' Go declarations by `make generate`. Do not edit."
)

func main() {
	log.SetFlags(0)
	check := flag.Bool("check", false, "write nothing, and fail if a file is stale")
	flag.Parse()

	files := map[string]string{
		"collection/meta/runtime.yml":                routing(catalog.All()),
		"collection/plugins/plugin_utils/catalog.py": launcherCatalog(catalog.All()),
		"docs/vsphere-privileges.md":                 privilegesPage(),
	}
	for _, module := range catalog.All() {
		files[filepath.Join(ansibleDocFolder, module.Name+".py")] = ansibleDoc(module)
		files[filepath.Join(actionFolder, module.Name+".py")] = preloader
		files[filepath.Join(referenceFolder, module.Name+".md")] = reference(module)
	}
	stale := stalePaths(files)
	if *check && len(stale) > 0 {
		log.Fatalf("run `make generate`; these files are stale: %v", stale)
	}
	for _, path := range stale {
		if err := update(path, files[path]); err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}

// stalePaths includes the files of a module that no longer exists.
func stalePaths(files map[string]string) []string {
	pages, _ := filepath.Glob(referenceFolder + "/*.md")
	stubs, _ := filepath.Glob(ansibleDocFolder + "/*.py")
	actions, _ := filepath.Glob(actionFolder + "/*.py")
	actions = slices.DeleteFunc(actions, func(path string) bool { return filepath.Base(path) == "launcher.py" })
	paths := slices.Concat(pages, stubs, actions, slices.Collect(maps.Keys(files)))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		current, _ := os.ReadFile(path)
		want, wanted := files[path]
		return wanted && string(current) == want
	})
}

func update(path, content string) error {
	if content == "" {
		return os.Remove(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
