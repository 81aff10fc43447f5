package manual_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestEachGuideHasATestThatRunsItsTasks(t *testing.T) {
	guides, _ := filepath.Glob(filepath.Join(lab.Root(t), "docs", "guides", "*.md"))
	tests, _ := filepath.Glob(filepath.Join(lab.Root(t), "tests", "integration", "*", "manual_test.go"))
	if len(guides) == 0 {
		t.Fatal("there are no guides")
	}
	var source strings.Builder
	for _, test := range tests {
		source.WriteString(lab.ReadFile(t, test))
	}
	for _, guide := range guides {
		if call := `lab.Guide(t, "` + strings.TrimSuffix(filepath.Base(guide), ".md") + `"`; !strings.Contains(source.String(), call) {
			t.Errorf("no manual_test.go calls %s, ...)", call)
		}
	}
}
