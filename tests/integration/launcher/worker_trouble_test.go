package launcher_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestAWorkerFollowsThePlaybooksFolder(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		for name, change := range map[string]string{
			"a link points elsewhere": "cd %s && ln -sfn new current",
			"the folder is made anew": "cd %s && rm -r old && cp -r new old",
		} {
			t.Run(name, func(t *testing.T) {
				s, dir := newSite(t), t.TempDir()
				const upload = "\n- settle.infra.vsphere_copy: {src: seed.iso, datastore: LocalDS_0, path: iso/seed.iso}\n  register: copied"
				play := s.playbook(t, nil, upload+"\n- raw: "+fmt.Sprintf(change, dir)+upload+"\n  failed_when: copied is not changed")
				play.Vars["vcenter"] = s.login.With(lab.Args{"datacenter": "DC0"})
				for _, folder := range []string{"old", "new"} {
					lab.WriteFile(t, filepath.Join(dir, folder, "seed.iso"), folder)
					lab.WriteFile(t, filepath.Join(dir, folder, "play.yml"), play.Text)
				}
				lab.Must(t, os.Symlink("old", filepath.Join(dir, "current")))
				play.Path, play.Text = filepath.Join(dir, "current", "play.yml"), ""
				ansible.Play(t, play)
				if stored := s.FilesIn(t, "iso")["seed.iso"]; stored != "new" {
					t.Errorf("the datastore has %q", stored)
				}
			})
		}
	})
}

func TestAStoppedWorkerIsPassedOver(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s, pidFile := newSite(t), filepath.Join(t.TempDir(), "pid")
		play := s.playbook(t, nil, readVM+`
- raw: kill -STOP $(cat {{ pid_file }})
- settle.infra.vmware_guest: {annotation: new}
- raw: kill -CONT $(cat {{ pid_file }})`+readVM)
		play.Vars["pid_file"], play.Flags = pidFile, []string{"--forks=1"}
		noteWorker := sync.OnceFunc(func() { _ = os.WriteFile(pidFile, fmt.Append(nil, s.workers()[0]), 0o600) })
		s.proxy.Reset(func(lab.Request) lab.Fault {
			noteWorker()
			return lab.Pass
		})
		ansible.Play(t, play)
		s.expectNothingLeft(t)
		if s.sent("Login") != 2 || s.sent("ReconfigVM_Task") != 1 {
			t.Errorf("%d logins and %d writes", s.sent("Login"), s.sent("ReconfigVM_Task"))
		}
	})
}

func TestNoZombiesPileUpUnderProcessOne(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s, hosts := newSite(t), map[string]lab.Args{}
		for number := range 8 {
			hosts[fmt.Sprint("host", number)] = lab.Args{}
		}
		// No worker fits a second host, so all but the last are replaced.
		play := s.playbook(t, hosts, readVM+`
  environment: {HOST: "{{ inventory_hostname }}"}
- raw: "grep -s '(bundle.*) Z 1 ' /proc/[0-9]*/stat | wc -l > {{ playbook_dir }}/zombies"
  run_once: true`)
		play.Flags = []string{"--forks=1"}
		command := ansible.PlaybookCommand(t, play)
		isolated := exec.Command("unshare", append([]string{"--map-root-user", "--pid", "--mount-proc", "--kill-child"}, command.Args...)...)
		isolated.Dir, isolated.Env = command.Dir, command.Env
		lab.Output(t, isolated)
		zombies, err := strconv.Atoi(strings.TrimSpace(lab.ReadFile(t, filepath.Join(command.Dir, "zombies"))))
		// The last worker to be replaced may have been still on its way out.
		if err != nil || zombies > 1 || s.sent("Login") != 8 {
			t.Errorf("%d zombies after %d workers: %v", zombies, s.sent("Login"), err)
		}
	})
}

const waitForTools = `
- settle.infra.vmware_guest: {state: poweredon}
- settle.infra.vmware_guest_tools_wait: {log_file: "{{ log }}"}
  register: result
  ignore_errors: true`

func TestATaskTimeoutDoesNotBlameTheServer(t *testing.T) {
	t.Parallel()
	play := newSite(t).playbook(t, nil, waitForTools+`
  timeout: 8
- assert: {that: [result.diagnosis.cause == 'task_timeout', "'VMware Tools' in result.msg", "'did not answer' not in result.msg"]}`)
	play.Vars["log"] = filepath.Join(t.TempDir(), "log")
	lab.CurrentAnsible(t).Play(t, play)
}

func TestASignalToAWorkerThatOnlyWaits(t *testing.T) {
	t.Parallel()
	for signal, expected := range map[syscall.Signal]string{
		syscall.SIGTERM: `result.diagnosis.cause == 'cancelled', "'did not answer' not in result.msg"`,
		syscall.SIGKILL: `result.op == 'launch', "'It changed nothing' in result.msg"`,
	} {
		t.Run(signal.String(), func(t *testing.T) {
			s, log := newSite(t), lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
			play := s.playbook(t, nil, waitForTools+"\n- assert: {that: [result is failed, result is not changed, "+expected+"]}")
			play.Vars["log"] = log
			s.proxy.Reset(func(request lab.Request) lab.Fault {
				if vspherelab.MethodOf(request) == "WaitForUpdatesEx" && strings.Contains(lab.ReadFile(t, log), "VMware Tools") {
					_ = syscall.Kill(s.workers()[0], signal)
				}
				return lab.Pass
			})
			lab.CurrentAnsible(t).Play(t, play)
		})
	}
}
