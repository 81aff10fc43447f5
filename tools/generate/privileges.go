package main

import (
	_ "embed"
	"log"
	"strings"
	"text/template"

	"settle/internal/vsphereroles"
)

//go:embed vsphere-privileges.md.tmpl
var privilegesTemplate string

// privilegesPage is docs/vsphere-privileges.md.
func privilegesPage() string {
	var page strings.Builder
	if err := template.Must(template.New("").Parse(privilegesTemplate)).Execute(&page, vsphereroles.All()); err != nil {
		log.Fatal(err)
	}
	return page.String()
}
