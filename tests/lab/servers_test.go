package lab_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"settle/tests/lab"
)

// The test runs itself as the program that starts a server and is then killed, with no chance to clean up.
func TestAServerInTheRootEndsWithAKilledTest(t *testing.T) {
	if port := os.Getenv("LAB_SERVE_ON"); port != "" {
		server := lab.Start(t, os.DevNull, lab.ServerCommand(t, "python3", "-m", "http.server", "--bind=127.0.0.1", "--directory=/usr/share/base-files", port))
		server.Await(t, func() bool { return false })
	}
	lab.ServerCommandLine(t, "true")
	port := lab.Ports(t)
	command := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), "LAB_SERVE_ON="+strconv.Itoa(port))
	parent := lab.Start(t, filepath.Join(t.TempDir(), "log"), command)
	parent.Await(t, func() bool { return lab.Listening(port) })
	if mounts := lab.ReadFile(t, "/proc/self/mounts"); strings.Contains(mounts, "/servers/proc") {
		t.Errorf("the root's mounts are seen outside it:\n%s", mounts)
	}
	parent.Signal(syscall.SIGKILL)
	lab.Eventually(t, "the server ends", func() bool { return !lab.Listening(port) })
}
