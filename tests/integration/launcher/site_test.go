package launcher_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// site is a vCenter with the VM web01 behind a proxy, and a temporary folder for one playbook.
type site struct {
	*vspherelab.Server
	proxy *lab.Proxy
	login lab.Args
	tmp   string
}

func newSite(t *testing.T) *site {
	s := &site{Server: vspherelab.Start(t, vspherelab.Options{}), proxy: lab.NewProxy(t), tmp: t.TempDir()}
	s.login = s.Through(t, s.proxy)
	s.AddVM(t, "/DC0/vm/web01")
	return s
}

// playbook is one play whose vSphere tasks are about web01.
func (s *site) playbook(t *testing.T, hosts map[string]lab.Args, tasks string) lab.Playbook {
	return lab.Playbook{
		Inventory: localInventory(t, hosts),
		Vars:      lab.Args{"vcenter": s.login.With(lab.Args{"datacenter": "DC0", "name": "web01"})},
		Env:       []string{"ANSIBLE_LOCAL_TEMP=" + s.tmp},
		Text: `
- hosts: all
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter }}"
  tasks:` + strings.ReplaceAll(tasks, "\n", "\n    "),
	}
}

const readVM = "\n- settle.infra.vmware_guest_info:"

// sent counts the requests of one method.
func (s *site) sent(method string) int {
	return len(slices.DeleteFunc(s.proxy.Requests(), func(request lab.Request) bool { return vspherelab.MethodOf(request) != method }))
}

// workers lists the playbook's workers, whose command lines name their sockets.
func (s *site) workers() []int { return processesNaming(s.socketFolder()) }

func (s *site) socketFolder() string { return s.tmp + "/ansible-local" }

func processesNaming(text string) (pids []int) {
	lacksText := func(path string) bool {
		line, _ := os.ReadFile(path)
		return !strings.Contains(string(line), text)
	}
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	// The second look drops a process that ended during the first, so that all that are listed ran at one moment.
	for _, path := range slices.DeleteFunc(slices.DeleteFunc(paths, lacksText), lacksText) {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		pids = append(pids, pid)
	}
	return pids
}

func (s *site) sockets() (paths []string) {
	_ = filepath.WalkDir(s.tmp, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSocket {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (s *site) expectNothingLeft(t *testing.T) {
	t.Helper()
	expectGone(t, s.socketFolder())
	if sockets, sessions := s.sockets(), s.Sessions(t); sockets != nil || sessions != nil {
		t.Errorf("the sockets %q and the sessions %q are left", sockets, sessions)
	}
}

// expectGone gives up long before a worker would end for being idle.
func expectGone(t *testing.T, inCommandLine string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); len(processesNaming(inCommandLine)) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the processes %v are left", processesNaming(inCommandLine))
		}
	}
}
