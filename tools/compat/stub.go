package main

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// stub is a package's exported API written as Go with no bodies. apidiff's own baseline is a binary file
// that one version of Go writes, so this is what is kept instead.
type stub struct {
	pkg          *types.Package
	imports      map[string]string
	declarations map[string]string
	// forwarded maps a type that has moved to the alias that it left here. apidiff would take the move for a change.
	forwarded map[string]string
	// imported has the packages by the names that the stub gives them.
	imported map[string]*types.Package
}

func stubOf(pkg *types.Package) string {
	s := stub{pkg, map[string]string{}, map[string]string{}, map[string]string{}, map[string]*types.Package{}}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			s.declare(object)
		}
	}
	lines := []string{"package " + pkg.Name()}
	for _, path := range slices.Sorted(maps.Keys(s.imports)) {
		lines = append(lines, fmt.Sprintf("import %s %q", s.imports[path], path))
	}
	for _, name := range slices.Sorted(maps.Keys(s.declarations)) {
		lines = append(lines, s.declarations[name])
	}
	// The compiler calls some unnamed results #rv1.
	text := strings.ReplaceAll(strings.Join(lines, "\n")+"\n", "#rv", "rv")
	return qualifiedName.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(s.forwarded[name], name) })
}

var word, qualifiedName = regexp.MustCompile(`\w+`), regexp.MustCompile(`\w+\.\w+`)

func (s stub) qualify(other *types.Package) string {
	if other == s.pkg {
		return ""
	}
	// Two imports may have one name, and never one path.
	s.imports[other.Path()] = strings.Join(word.FindAllString(other.Path(), -1), "_")
	s.imported[s.imports[other.Path()]] = other
	return s.imports[other.Path()]
}

func (s stub) text(t types.Type) string { return types.TypeString(t, s.qualify) }

// declare adds an object, and the unexported types that it mentions.
func (s stub) declare(object types.Object) {
	var text string
	switch object := object.(type) {
	case *types.Const:
		kind := " " + s.text(object.Type())
		if strings.HasPrefix(kind, " untyped") {
			kind = ""
		}
		text = fmt.Sprintf("const %s%s = %s", object.Name(), kind, object.Val().ExactString())
	case *types.TypeName:
		text = s.typeDeclaration(object)
	case *types.Func:
		text = types.ObjectString(object, s.qualify) + " {}"
	default:
		text = types.ObjectString(object, s.qualify)
	}
	s.declarations[object.Name()] = text
	for _, name := range word.FindAllString(text, -1) {
		if mentioned, ok := s.pkg.Scope().Lookup(name).(*types.TypeName); ok && s.declarations[name] == "" {
			s.declare(mentioned)
		}
	}
	// An unexported type that moved with a forwarded one can leave no alias.
	for _, qualified := range qualifiedName.FindAllString(text, -1) {
		from, name, _ := strings.Cut(qualified, ".")
		if home := s.imported[from]; home != nil && !token.IsExported(name) && s.forwarded[qualified] == "" {
			s.forwarded[qualified] = name
			s.declare(home.Scope().Lookup(name))
		}
	}
}

func (s stub) typeDeclaration(object *types.TypeName) string {
	named, ok := types.Unalias(object.Type()).(*types.Named)
	if object.IsAlias() {
		if !ok || named.Obj().Pkg() == s.pkg || !strings.HasPrefix(named.Obj().Pkg().Path(), modulePath) {
			return types.ObjectString(object, s.qualify)
		}
		// A type in an internal package is forwarded by way of a second alias, which other types may mention.
		for link, isAlias := object.Type().(*types.Alias); isAlias; link, isAlias = link.Rhs().(*types.Alias) {
			s.forwarded[s.text(link.Rhs())] = object.Name()
		}
	}
	lines := []string{"type " + s.text(named) + " " + s.text(withoutPrivateFields(named.Underlying()))}
	for method := range named.Methods() {
		if method.Exported() {
			signature := strings.TrimPrefix(s.text(method.Type()), "func")
			lines = append(lines, fmt.Sprintf("func (%s) %s%s {}", s.text(method.Signature().Recv().Type()), method.Name(), signature))
		}
	}
	slices.Sort(lines[1:])
	return strings.Join(lines, "\n")
}

// withoutPrivateFields keeps of a struct what outsiders can tell: its exported fields, and whether == works on it.
func withoutPrivateFields(t types.Type) types.Type {
	structure, ok := t.(*types.Struct)
	if !ok {
		return t
	}
	fields := slices.DeleteFunc(slices.Collect(structure.Fields()), func(field *types.Var) bool { return !field.Exported() && !field.Embedded() })
	if !types.Comparable(structure) {
		fields = append(fields, types.NewField(0, nil, "_", types.NewSlice(types.Typ[types.Int]), false))
	}
	return types.NewStruct(fields, nil)
}
