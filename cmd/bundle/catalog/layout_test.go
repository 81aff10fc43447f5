package catalog_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
)

// productPackages gives each package below modules and pkg, by its folder.
func productPackages(t *testing.T) map[string]*build.Package {
	root, packages := lab.Root(t), map[string]*build.Package{}
	for _, top := range []string{"modules", "pkg"} {
		lab.Must(t, filepath.WalkDir(filepath.Join(root, top), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				if found, notGo := build.ImportDir(path, 0); notGo == nil {
					packages[strings.TrimPrefix(path, root+"/")] = found
				}
			}
			return err
		}))
	}
	return packages
}

func TestNoPackageIsTooLong(t *testing.T) {
	const mostLines = 2000
	for folder, found := range productPackages(t) {
		lines := 0
		for _, file := range found.GoFiles {
			lines += strings.Count(lab.ReadFile(t, filepath.Join(found.Dir, file)), "\n")
		}
		if lines > mostLines {
			t.Errorf("%s has %d lines; split off one of its jobs", folder, lines)
		}
	}
}

func TestOnlyWhatModulesShareIsInPkg(t *testing.T) {
	packages, users := productPackages(t), map[string]map[string]bool{}
	var use func(module, folder string)
	use = func(module, folder string) {
		if users[folder] == nil {
			users[folder] = map[string]bool{}
		}
		if users[folder][module] {
			return
		}
		users[folder][module] = true
		for _, path := range packages[folder].Imports {
			if imported, ours := strings.CutPrefix(path, "settle/"); ours {
				use(module, imported)
			}
		}
	}
	for folder := range packages {
		if filepath.Dir(folder) == "modules" {
			use(folder, folder)
		}
	}
	for folder := range packages {
		switch count := len(users[folder]); {
		case strings.HasPrefix(folder, "modules/") && count != 1:
			t.Errorf("%s is used by %d modules; what they share belongs in pkg", folder, count)
		// The worker runs modules, so none imports it.
		case strings.HasPrefix(folder, "pkg/") && count < 2 && folder != "pkg/ansible/worker":
			t.Errorf("%s is used by %d modules; it belongs with its user", folder, count)
		}
	}
}
