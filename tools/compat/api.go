package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const modulePath = "settle/"

// productPackages are those that programs may import. The lab and the tools are not an interface.
var productPackages = []string{"./pkg/...", "./modules/catalog"}

func load(root string, patterns ...string) (loaded, error) {
	listed, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps}, patterns...)
	found := loaded{}
	for pkg := range packages.Postorder(listed) {
		for _, problem := range pkg.Errors {
			err = errors.Join(err, problem)
		}
		found[pkg.PkgPath] = pkg.Types
	}
	return found, err
}

// apiOf returns the stub of each public package, by its import path.
func apiOf(root string) (map[string]string, error) {
	all, err := load(root, productPackages...)
	stubs := map[string]string{}
	for path, pkg := range all {
		if err == nil && strings.HasPrefix(path, modulePath) && !strings.Contains(path+"/", "/internal/") {
			stubs[path] = stubOf(pkg)
		}
	}
	return stubs, err
}

// release type-checks the stubs. What they import from other projects is what the checkout has now.
type release struct {
	files   *token.FileSet
	stubs   map[string]*ast.File
	checked map[string]*types.Package
	current loaded
}

func (r *release) Import(path string) (*types.Package, error) {
	if r.stubs[path] == nil {
		return r.current[path], nil
	}
	if r.checked[path] != nil {
		return r.checked[path], nil
	}
	config := types.Config{Importer: r, IgnoreFuncBodies: true}
	pkg, err := config.Check(path, r.files, []*ast.File{r.stubs[path]}, nil)
	r.checked[path] = pkg
	return pkg, err
}

func readRelease(folder, root string) (*release, error) {
	r := &release{files: token.NewFileSet(), stubs: map[string]*ast.File{}, checked: map[string]*types.Package{}}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			r.stubs[strings.TrimSuffix(name, ".txt")], err = parser.ParseFile(r.files, folder+"/"+name, nil, 0)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	patterns := slices.Clone(productPackages)
	for _, stub := range r.stubs {
		for _, imported := range stub.Imports {
			if path, _ := strconv.Unquote(imported.Path.Value); r.stubs[path] == nil {
				patterns = append(patterns, path)
			}
		}
	}
	r.current, err = load(root, patterns...)
	return r, err
}

// brokenAPI lists apidiff's incompatible changes from the stubs in folder to the checkout at root.
func brokenAPI(folder, root string) ([]string, error) {
	r, err := readRelease(folder, root)
	if err != nil {
		return nil, err
	}
	var problems []string
	for _, path := range slices.Sorted(maps.Keys(r.stubs)) {
		old, err := r.Import(path)
		if err != nil {
			return nil, err
		}
		if r.current[path] == nil {
			problems = append(problems, path+": the package is gone")
			continue
		}
		current, err := r.flattened(path)
		if err != nil {
			return nil, err
		}
		for _, change := range apidiff.Changes(old, current).Changes {
			if !change.Compatible {
				problems = append(problems, fmt.Sprintf("%s: %s", path, change.Message))
			}
		}
	}
	return problems, nil
}

type loaded map[string]*types.Package

func (l loaded) Import(path string) (*types.Package, error) { return l[path], nil }

// flattened is a current package by way of its stub, in which a forwarded type is the package's own again.
func (r *release) flattened(path string) (*types.Package, error) {
	file, err := parser.ParseFile(r.files, path, stubOf(r.current[path]), 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: r.current, IgnoreFuncBodies: true}
	return config.Check(path, r.files, []*ast.File{file}, nil)
}
