package catalog_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
)

func TestEveryDeclaredCauseIsInTheCode(t *testing.T) {
	used, variables := map[string]bool{}, map[string]string{}
	// vSphere's own words for a VM that it cannot reach are passed on as causes.
	for _, state := range types.VirtualMachineConnectionState("").Strings() {
		used[state] = true
	}
	for _, top := range []string{"../../../modules", "../../../pkg"} {
		err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				addTexts(used, variables, file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for variable, cause := range variables {
		used[cause] = used[cause] || used[variable+".Name"]
	}
	for _, module := range catalog.All() {
		for _, cause := range slices.Concat(module.Causes, ansible.CommonCauses) {
			// Some are joined from two parts, as in work + "_failed".
			joint := max(strings.LastIndex(cause.Name, "_"), 0)
			found := used[cause.Name] || used[cause.Name[:joint]] && used[cause.Name[joint:]]
			if !found || cause.Meaning == "" {
				t.Errorf("%s declares the cause %q, which has no meaning or is nowhere in the code", module.Name, cause.Name)
			}
		}
	}
}

// addTexts collects a file's string literals, apart from those that declare a Cause. It also collects each Variable.Name
// that is read, and the name of the cause that each variable holds.
func addTexts(texts map[string]bool, variables map[string]string, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ValueSpec:
			for i, value := range node.Values {
				if cause, is := value.(*ast.CompositeLit); is && isCause(cause.Type) {
					if first, keyed := cause.Elts[0].(*ast.KeyValueExpr); keyed {
						variables[node.Names[i].Name] = strings.Trim(gotypes.ExprString(first.Value), `"`)
					}
				}
			}
		case *ast.SelectorExpr:
			owner := gotypes.ExprString(node.X)
			texts[owner[strings.LastIndex(owner, ".")+1:]+"."+node.Sel.Name] = true
		case *ast.CompositeLit:
			return !isCause(node.Type)
		case *ast.BasicLit:
			text, _ := strconv.Unquote(node.Value)
			texts[text] = true
		}
		return true
	})
}

func isCause(expression ast.Expr) bool {
	switch named := expression.(type) {
	case *ast.ArrayType:
		return isCause(named.Elt)
	case *ast.SelectorExpr:
		return isCause(named.Sel)
	case *ast.Ident:
		return named.Name == "Cause"
	}
	return false
}
