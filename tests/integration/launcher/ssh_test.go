package launcher_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/sshlab"
)

var noPython = lab.Args{"ansible_python_interpreter": "/no/python"}

func TestATaskRunsOverSSH(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		remote := sshlab.Start(t).Vars(sshlab.Plain).With(noPython)
		ansible.Play(t, playbook(t, map[string]lab.Args{"remote": remote}, oneTask+oneTask))
	})
}

func TestAWarmTaskIsOneRoundTripWithNoPython(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		host := sshlab.Start(t)
		cold := playbook(t, twenty(host.Vars(sshlab.Plain).With(noPython)), oneTask)
		cold.Flags = []string{"--forks=20"}
		ansible.Play(t, cold)
		files := cached(host.Cache(sshlab.Plain))
		if len(files) != 1 {
			t.Fatalf("after 20 forks the cache holds %q", files)
		}

		warm := playbook(t, map[string]lab.Args{"remote": host.Vars(sshlab.Plain).With(noPython)}, `
- settle.infra.kubevirt_pvc: {host: "{{ url }}", validate_certs: false, kubeconfig: ''}
  environment: {K8S_AUTH_API_KEY: "{{ token }}"}`)
		warm.Vars["url"], warm.Vars["token"], warm.Flags = cluster(t).URL, cluster(t).Token, []string{"-vvv"}
		for _, pipelining := range []string{"true", "false"} {
			warm.Env = []string{"ANSIBLE_PIPELINING=" + pipelining}
			output := ansible.Play(t, warm)
			if trips := strings.Count(output, "SSH: EXEC"); trips != 1 {
				t.Errorf("with pipelining %s there are %d round trips:\n%s", pipelining, trips, output)
			}
			expectNoText(t, output, cluster(t).Token)
		}

		size := stat(t, files[0]).Size
		lab.Must(t, os.Truncate(files[0], size-1))
		ansible.Play(t, warm)
		if stat(t, files[0]).Size != size {
			t.Error("the truncated file was kept")
		}
	})
}

// ranAs builds tasks that each leave a log file, whose owner shows who ran the module.
type ranAs struct {
	host  *sshlab.Host
	tasks string
	users map[string]string
}

func (r *ranAs) add(name, user, keywords string) {
	log := filepath.Join(r.host.Shared, name)
	r.users[log] = user
	r.tasks += fmt.Sprintf("\n- {name: %q, settle.infra.kubevirt_pvc: {log_file: %q}, %s}", name, log, keywords)
}

func (r *ranAs) check(t *testing.T) {
	t.Helper()
	for log, user := range r.users {
		if owner := int(stat(t, log).Uid); owner != r.host.UID(user) {
			t.Errorf("%s ran as uid %d, not as %s", filepath.Base(log), owner, user)
		}
		if files := cached(r.host.Cache(user)); len(files) != 1 || int(stat(t, files[0]).Uid) != r.host.UID(user) {
			t.Errorf("the cache of %s holds %q", user, files)
		}
	}
}

func TestBecomeAndDelegation(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		for _, pipelining := range []string{"true", "false"} {
			host := sshlab.Start(t)
			login := func(user string) lab.Args {
				return host.Vars(user).With(noPython, lab.Args{"ansible_become_password": sshlab.Password})
			}
			hosts := map[string]lab.Args{
				"local": {"settle_cache_dir": "not for the delegate"}, "admin": host.Vars(sshlab.Admin).With(noPython), "careful": login(sshlab.Careful),
				"terminal": host.Vars(sshlab.Terminal).With(noPython, lab.Args{"settle_use_stdin": false, "ansible_pipelining": false}),
				"forced":   host.Vars(sshlab.Admin).With(noPython, lab.Args{"ansible_ssh_extra_args": "-tt"}),
			}
			r := ranAs{host: host, users: map[string]string{}}
			r.add("sudo with a password, cold", "root", "delegate_to: careful, become: true")
			r.add("sudo", "root", "delegate_to: admin, become: true")
			r.add("sudo to an unprivileged user", sshlab.Plain, "delegate_to: admin, become: true, become_user: plain")
			r.add("sudo to a user with no home", sshlab.Homeless, "delegate_to: admin, become: true, become_user: homeless")
			r.add("su", "root", "delegate_to: careful, become: true, become_method: su")
			r.add("sudo that requires a terminal", "root", "delegate_to: terminal, become: true")
			r.add("a forced terminal, cold", sshlab.Admin, "delegate_to: forced")
			play := playbook(t, hosts, r.tasks)
			play.Vars["play_hosts_pattern"], play.Env = "local", []string{"ANSIBLE_PIPELINING=" + pipelining}
			ansible.Play(t, play)
			r.check(t)
			for _, user := range []string{sshlab.Admin, sshlab.Careful, sshlab.Terminal} {
				if left := cached(filepath.Join(host.Home(user), ".ansible", "tmp")); len(left) > 0 {
					t.Errorf("args files are left in %q", left)
				}
			}
		}
	})
}

func TestHostProblemsSayWhatToSet(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		host := sshlab.Start(t)
		taken := filepath.Join(host.Shared, "taken")
		lab.Must(t, os.MkdirAll(filepath.Join(taken, fmt.Sprint("settle-", host.UID(sshlab.Terminal))), 0o777))
		moved := filepath.Join(host.Shared, "it's $(moved)")
		ansible.Play(t, playbook(t, map[string]lab.Args{"remote": host.Vars(sshlab.Terminal)},
			launchFails("settle_cache_dir: "+host.NoExec, "mounted noexec")+
				launchFails("settle_cache_dir: "+taken, "belongs to another user")+
				launchFails("ansible_become: true", "set settle_use_stdin: false")+
				fmt.Sprintf("\n- {settle.infra.kubevirt_pvc: {}, vars: {settle_cache_dir: %q}}", moved)))
		if folders := cached(moved); len(folders) != 1 || len(cached(folders[0])) != 1 {
			t.Errorf("the moved cache holds %q", folders)
		}
	})
}

func TestAsyncOverSSH(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		host := sshlab.Start(t)
		remote := host.Vars(sshlab.Admin).With(lab.Args{"ansible_python_interpreter": "/usr/bin/python3", "ansible_become": true})
		play := playbook(t, map[string]lab.Args{"remote": remote}, asyncTasks)
		play.Vars["url"], play.Vars["token"], play.Flags = cluster(t).URL, cluster(t).Token, []string{"-vvv"}
		expectNoText(t, ansible.Play(t, play), cluster(t).Token)
	})
}

func TestALostControllerEndsTheWaitAndLeavesNoArguments(t *testing.T) {
	t.Parallel()
	t.Run("on standard input", func(t *testing.T) { loseController(t, true) })
	t.Run("through a file", func(t *testing.T) { loseController(t, false) })
}

func loseController(t *testing.T, stdin bool) {
	t.Parallel()
	host := sshlab.Start(t)
	log := lab.WriteFile(t, filepath.Join(host.Shared, "log"), "")
	tmp := filepath.Join(host.Shared, "tmp")
	staged := lab.Args{"settle_use_stdin": stdin, "ansible_remote_tmp": tmp}
	play := playbook(t, map[string]lab.Args{"remote": host.Vars("root").With(staged)},
		"\n- settle.infra.kubevirt_pvc: {state: present, size: 1Gi, access_modes: [ReadWriteOnce], log_file: "+log+"}")
	controller := lab.Start(t, filepath.Join(t.TempDir(), "output"), lab.CurrentAnsible(t).PlaybookCommand(t, play))
	controller.Await(t, func() bool { return strings.Contains(lab.ReadFile(t, log), "msg=waiting") })
	if left, _ := filepath.Glob(filepath.Join(tmp, "*", "args")); len(left) > 0 || !stdin && len(cached(tmp)) == 0 {
		t.Errorf("%s holds %q, in the folders %q", tmp, left, cached(tmp))
	}
	controller.Signal(syscall.SIGINT)
	lab.Eventually(t, "the module has stopped", func() bool { return strings.Contains(lab.ReadFile(t, log), "the run was stopped") })
}
