package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settle/pkg/web"
)

func fileOfZeros(t *testing.T, size int64) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "disk.img")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsAreReadUpToTheLimit(t *testing.T) {
	content, err := web.ReadSettings(fileOfZeros(t, 16<<20))
	if err != nil || len(content) != 16<<20 {
		t.Fatalf("read %d bytes: %v", len(content), err)
	}
}

func TestLargerSettingsAreRefused(t *testing.T) {
	for _, path := range []string{fileOfZeros(t, 16<<20+1), fileOfZeros(t, 1<<30), "/dev/zero"} {
		if _, err := web.Authorities(path); err == nil || !strings.Contains(err.Error(), path+" is larger than 16 MiB") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
