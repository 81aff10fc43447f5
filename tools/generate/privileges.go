package main

import (
	_ "embed"
	"log"
	"strings"
	"text/template"

	"settle/cmd/bundle/catalog"
	"settle/pkg/vsphere/privileges"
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

type moduleTable struct {
	Module string
	privileges.Table
}

func privilegeTables() (tables []moduleTable) {
	for _, module := range catalog.All() {
		if table, is := module.Privileges.(privileges.Table); is {
			tables = append(tables, moduleTable{module.Name, table})
		}
	}
	return tables
}
