package main

import (
	"slices"
	"testing"

	"settle/modules/catalog"
)

func TestEachVSphereModuleDocumentsItsTable(t *testing.T) {
	summaries := map[string][]string{}
	for _, table := range privilegeTables() {
		summaries[table.Module] = table.Summary()
	}
	for _, module := range catalog.All() {
		if module.Group == "vmware" && !slices.Equal(module.Privileges, summaries[module.Name]) {
			t.Errorf("the privileges of %s are not the Summary of its table in internal/vsphereroles", module.Name)
		}
	}
}
