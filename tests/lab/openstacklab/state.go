// Package openstacklab starts Debian 13's Keystone, nova, placement, neutron and cinder on loopback, on SQLite.
package openstacklab

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"settle/tests/lab"
)

//go:embed component.py cloud.py config
var files embed.FS

// Python is Debian's interpreter. The one in the private root has the servers.
const Python = "/usr/bin/python3"

// state is the folder that holds a server's configuration, databases and logs.
type state struct {
	// settings are variables that replace values of the configuration files.
	settings []string
	dir      string
	// python is the command line that runs component.py.
	python []string
}

func newState(t lab.T) state {
	t.Helper()
	s := state{dir: t.TempDir()}
	s.python = lab.ServerCommandLine(t, "env", "--chdir="+s.dir, Python, "-B", s.path("component.py"))
	for _, name := range []string{"component.py", "cloud.py"} {
		script, err := files.ReadFile(name)
		lab.Must(t, err)
		lab.WriteFile(t, s.path(name), string(script))
	}
	return s
}

func (s state) path(name string) string {
	return filepath.Join(s.dir, name)
}

// configure writes configuration files, with each ${name} filled in.
func (s state) configure(t lab.T, values map[string]string, names ...string) {
	t.Helper()
	values["state"] = s.dir
	for _, name := range names {
		template, err := files.ReadFile("config/" + name)
		lab.Must(t, err)
		lab.WriteFile(t, s.path(name), os.Expand(string(template), func(key string) string { return values[key] }))
	}
}

// command prepares a component. Nothing else may start a server's code: component.py keeps it on loopback.
// A variable in env named OS_<SECTION>__<OPTION> overrides that option.
func (s state) command(env []string, component string, args ...string) *exec.Cmd {
	line := slices.Concat(s.python, []string{component}, args)
	command := exec.Command(line[0], line[1:]...)
	command.Env = append([]string{
		"PATH=/usr/bin:/bin", "HOME=" + s.dir, "EVENTLET_NO_GREENDNS=yes", "PYTHONWARNINGS=ignore", "OPENBLAS_NUM_THREADS=1",
		"LAB_THRIFTY=" + strconv.FormatBool(lab.Thrifty()),
	}, slices.Concat(s.settings, env)...)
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
