package main

import (
	_ "embed"
	"log"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"settle/internal/vsphereroles"
)

//go:embed vsphere-privileges.md.tmpl
var privilegesTemplate string

// privilegesPage is docs/vsphere-privileges.md.
func privilegesPage() string {
	var page strings.Builder
	if err := template.Must(template.New("").Parse(privilegesTemplate)).Execute(&page, privilegeTables()); err != nil {
		log.Fatal(err)
	}
	return page.String()
}

// privilegeTables lists every module's table, by name.
func privilegeTables() (tables []vsphereroles.Table) {
	all := reflect.ValueOf(vsphereroles.Tables{})
	for i := range all.NumMethod() {
		tables = append(tables, all.Method(i).Interface().(func() vsphereroles.Table)())
	}
	slices.SortFunc(tables, func(a, b vsphereroles.Table) int { return strings.Compare(a.Module, b.Module) })
	return tables
}
