// Package openstacklab starts Debian's Keystone, nova and placement on loopback, on SQLite.
package openstacklab

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"settle/tests/lab"
)

//go:embed component.py config
var files embed.FS

// Python is Debian's interpreter, which has the servers.
const Python = "/usr/bin/python3"

// state is the folder that holds a server's configuration, databases and logs.
type state string

func newState(t lab.T, packages ...string) state {
	t.Helper()
	lab.SystemTool(t, "openstack", Python)
	for _, name := range packages {
		if _, err := os.Stat("/usr/lib/python3/dist-packages/" + name); err != nil {
			lab.Unavailable(t, "python3-%s is missing; install it with: scripts/tools.sh openstack", name)
		}
	}
	s := state(t.TempDir())
	script, err := files.ReadFile("component.py")
	lab.Must(t, err)
	lab.WriteFile(t, s.path("component.py"), string(script))
	return s
}

func (s state) path(name string) string {
	return filepath.Join(string(s), name)
}

// configure writes configuration files, with each ${name} filled in.
func (s state) configure(t lab.T, values map[string]string, names ...string) {
	t.Helper()
	values["state"] = string(s)
	for _, name := range names {
		template, err := files.ReadFile("config/" + name)
		lab.Must(t, err)
		lab.WriteFile(t, s.path(name), os.Expand(string(template), func(key string) string { return values[key] }))
	}
}

// command prepares a component. Nothing else may start nova's code: component.py keeps it on loopback.
// A variable in env named OS_<SECTION>__<OPTION> overrides that option.
func (s state) command(env []string, component string, args ...string) *exec.Cmd {
	command := exec.Command(Python, append([]string{"-B", s.path("component.py"), component}, args...)...)
	command.Dir = string(s)
	command.Env = append([]string{
		"PATH=/usr/bin:/bin", "HOME=" + string(s), "EVENTLET_NO_GREENDNS=yes", "PYTHONWARNINGS=ignore", "OPENBLAS_NUM_THREADS=1",
	}, env...)
	return command
}

// commandLine is command for another program to run. It needs nothing from that program's environment.
func (s state) commandLine(component string, args ...string) []string {
	command := s.command(nil, component, args...)
	return slices.Concat([]string{"/usr/bin/env", "-i"}, command.Env, command.Args)
}

func (s state) start(t lab.T, env []string, component string, args ...string) *lab.Process {
	t.Helper()
	return lab.Start(t, s.path(component+".log"), s.command(env, component, args...))
}
