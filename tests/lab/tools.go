package lab

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

// Root is the checkout's top folder.
func Root(t T) string {
	t.Helper()
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("run this inside the checkout")
	return ""
}

// Unavailable skips for a missing component, and says what to do. With CI=true it fails instead.
func Unavailable(t T, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf("skipped: "+format, args...)
}

// Tool is the path of a program from one of the conda sets of scripts/tools.sh.
func Tool(t T, set, program string) string {
	t.Helper()
	return SystemTool(t, set, filepath.Join(toolsFolder(t), set, "bin", program))
}

func toolsFolder(t T) string {
	t.Helper()
	return cmp.Or(os.Getenv("SETTLE_TOOLS"), filepath.Join(Root(t), ".tools"))
}

// SystemTool is the path of a program from one of the Debian sets of scripts/tools.sh.
func SystemTool(t T, set, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Unavailable(t, "%s is missing; install it with: scripts/tools.sh %s", filepath.Base(program), set)
	}
	return path
}

// Output runs a command to its end and returns what it printed. A failure stops t.
func Output(t T, command *exec.Cmd) string {
	t.Helper()
	tieToParent(command)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// WriteFile writes a private file, with the folders above it, and returns its path.
func WriteFile(t T, path, content string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// ReadFile returns a file's text.
func ReadFile(t T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	Must(t, err)
	return string(content)
}

// Environment is a clean environment with an empty home, so that nothing finds the developer's own
// kubeconfig, cloud or proxy.
func Environment(t T) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "HOME=" + t.TempDir()}
}
