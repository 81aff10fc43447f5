package lab

import (
	"os"
	"path/filepath"
)

// Recordings is a system's folder in $SETTLE_RECORDINGS. The test is skipped without that variable.
func Recordings(t T, system string) string {
	t.Helper()
	dir := os.Getenv("SETTLE_RECORDINGS")
	if dir == "" {
		t.Skipf("SETTLE_RECORDINGS does not name a folder of recordings")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	return filepath.Join(dir, system)
}
