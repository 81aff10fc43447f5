package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

var serverRoot struct {
	check   sync.Once
	problem error
}

// ServerCommandLine runs a program from the private Debian 13 root, which has OpenStack, Ceph and etcd.
// The program sees the temporary folders of this machine, and none of its other files.
func ServerCommandLine(t T, program string, args ...string) []string {
	t.Helper()
	enter, root := filepath.Join(Root(t), "scripts", "in-root.sh"), filepath.Join(toolsFolder(t), "servers")
	serverRoot.check.Do(func() { serverRoot.problem = checkServerRoot(enter, root) })
	if serverRoot.problem != nil {
		Unavailable(t, "%v; install it with: scripts/tools.sh servers", serverRoot.problem)
	}
	return append([]string{"/usr/bin/env", "TMPDIR=" + os.TempDir(), enter, root, program}, args...)
}

// ServerCommand prepares the command of ServerCommandLine.
func ServerCommand(t T, program string, args ...string) *exec.Cmd {
	t.Helper()
	line := ServerCommandLine(t, program, args...)
	return exec.Command(line[0], line[1:]...)
}

func checkServerRoot(enter, root string) error {
	if _, err := os.Stat(filepath.Join(root, ".packages")); err != nil {
		return fmt.Errorf("the Debian 13 root %s is missing", root)
	}
	if output, err := exec.Command(enter, root, "true").CombinedOutput(); err != nil {
		return fmt.Errorf("the Debian 13 root needs root or user namespaces (%s)", strings.TrimSpace(string(output)))
	}
	return nil
}

// ShellWords quotes each word for sh.
func ShellWords(words []string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}
