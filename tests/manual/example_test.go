package manual_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestTheWalkThroughQuotesItsModuleAsItIs(t *testing.T) {
	unspaced := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	files, _ := filepath.Glob(filepath.Join(lab.Root(t), "modules", "vmware_resource_pool", "*.go"))
	var source strings.Builder
	for _, file := range files {
		source.WriteString(unspaced(lab.ReadFile(t, file)))
	}
	quotes := lab.Blocks(t, "contributing/adding-a-module.md", "go")
	if len(quotes) == 0 {
		t.Fatal("the page quotes no code")
	}
	for _, quote := range quotes {
		if !strings.Contains(source.String(), unspaced(quote)) {
			t.Errorf("the module does not have:\n%s", quote)
		}
	}
}
