package launcher_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
	"settle/tests/lab/vspherelab"
)

func TestTwentyTasksShareOneLogin(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		s := newSite(t)
		s.tmp = filepath.Join(s.tmp, strings.Repeat("too long for a socket ", 5))
		play := s.playbook(t, nil, strings.Repeat(readVM, 17)+`
- settle.infra.vmware_guest: {annotation: "{{ item }}"}
  loop: [one, two]
- settle.infra.vmware_guest_info: {name: none}
  ignore_errors: true
- settle.infra.vmware_guest_info:
  delegate_to: localhost
  no_log: true
  timeout: 100`)
		// Play reads a pipe to its end, so it would not return if the worker that is stopped here held the pipe.
		stopped := make(chan int, 1)
		s.proxy.Reset(func(request lab.Request) lab.Fault {
			if vspherelab.MethodOf(request) == "Logout" {
				worker := s.workers()[0]
				_ = syscall.Kill(worker, syscall.SIGSTOP)
				stopped <- worker
			}
			return lab.Pass
		})
		expectText(t, ansible.Play(t, play), "ok=20", "changed=1")
		lab.Eventually(t, "it logs out", func() bool { return len(stopped) > 0 })
		lab.Must(t, syscall.Kill(<-stopped, syscall.SIGCONT))
		s.expectNothingLeft(t)
		if s.sent("Login") != 1 || s.sent("Logout") != 1 {
			t.Errorf("%d logins and %d logouts", s.sent("Login"), s.sent("Logout"))
		}
	})
}

func TestWhatUsesNoWorker(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s := newSite(t)
		local := lab.Args{"ansible_python_interpreter": "/usr/bin/python3", "ansible_async_dir": t.TempDir()}
		play := s.playbook(t, map[string]lab.Args{"local": local}, readVM+`
  vars: {settle_keep_logins: "no"}`+readVM+`
  become: true
  become_user: "{{ lookup('pipe', 'id -un') }}"`+readVM+`
  async: 100
  poll: 1`)
		s.proxy.Reset(func(lab.Request) lab.Fault {
			if sockets := s.sockets(); sockets != nil {
				t.Errorf("a worker listens at %q", sockets)
			}
			return lab.Pass
		})
		ansible.Play(t, play)
		if s.sent("Login") != 3 || s.sent("Logout") != 3 {
			t.Errorf("%d logins and %d logouts", s.sent("Login"), s.sent("Logout"))
		}
	})
}

func TestThereAreNoMoreWorkersThanForks(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s := newSite(t)
		// No worker fits the second task, which has an environment for each host.
		play := s.playbook(t, twenty(lab.Args{}), readVM+readVM+"\n  environment: {HOST: '{{ inventory_hostname }}'}")
		play.Flags = []string{"--forks=20"}
		var mu sync.Mutex
		most, allStarted := 0, make(chan struct{})
		release := sync.OnceFunc(func() { close(allStarted) })
		t.Cleanup(release)
		s.proxy.Reset(func(request lab.Request) lab.Fault {
			if vspherelab.MethodOf(request) != "RetrieveServiceContent" {
				return lab.Pass
			}
			mu.Lock()
			most = max(most, len(s.workers()))
			if most >= 20 {
				release()
			}
			mu.Unlock()
			<-allStarted
			return lab.Pass
		})
		ansible.Play(t, play)
		s.expectNothingLeft(t)
		if most != 20 || s.sent("Login") != 40 {
			t.Errorf("%d workers at once, and %d logins", most, s.sent("Login"))
		}
	})
}

func TestNothingIsLeftHoweverThePlaybookEnds(t *testing.T) {
	const waitForEver = "\n- settle.infra.vmware_guest: {state: poweredon, wait_for_ip_address: true, log_file: '{{ log }}'}\n  loop: [1, 2]"
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		for name, row := range map[string]struct {
			lastTask string
			end      func(pid int) error
		}{
			"a failure": {lastTask: "\n- settle.infra.vmware_guest_info: {name: none}"},
			"Ctrl-C":    {waitForEver, func(pid int) error { return syscall.Kill(-pid, syscall.SIGINT) }},
			"SIGKILL":   {waitForEver, func(pid int) error { return syscall.Kill(pid, syscall.SIGKILL) }},
		} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t)
				log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
				// The first task leaves a worker that is idle at the end.
				play := s.playbook(t, nil, readVM+"\n  environment: {OTHER: one}"+row.lastTask)
				play.Vars["log"] = log
				command := ansible.PlaybookCommand(t, play)
				command.SysProcAttr.Setpgid = true
				lab.Must(t, command.Start())
				t.Cleanup(func() { _ = command.Process.Kill() })
				if row.end != nil {
					lab.Eventually(t, "the task waits", func() bool { return strings.Contains(lab.ReadFile(t, log), "VMware Tools") })
					lab.Must(t, row.end(command.Process.Pid))
				}
				// Nobody has waited for the playbook's process yet, so it is still there as a zombie.
				lab.Eventually(t, "both workers have logged in", func() bool { return s.sent("Login") == 2 })
				s.expectNothingLeft(t)
				expectGone(t, command.Dir)
				if command.Wait() == nil {
					t.Error("the playbook succeeded")
				}
			})
		}
	})
}

func TestAKilledWorker(t *testing.T) {
	onEveryAnsible(t, func(t *testing.T, ansible lab.Ansible) {
		s := newSite(t)
		pidFile := filepath.Join(t.TempDir(), "pid")
		play := s.playbook(t, nil, readVM+`
- name: one that dies between tasks is replaced unseen
  raw: kill -KILL $(cat {{ pid_file }})`+readVM+`
- name: one that dies with a task may have written
  settle.infra.vmware_guest: {annotation: new}
  register: result
  ignore_errors: true
- assert: {that: [result is failed, result is changed, not result.change_applied, result.op == 'launch', "'without a result' in result.msg"]}`+readVM)
		play.Vars["pid_file"] = pidFile
		s.proxy.Reset(func(request lab.Request) lab.Fault {
			switch vspherelab.MethodOf(request) {
			case "Login":
				_ = os.WriteFile(pidFile, fmt.Append(nil, s.workers()[0]), 0o600)
			case "ReconfigVM_Task":
				_ = syscall.Kill(s.workers()[0], syscall.SIGKILL)
			}
			return lab.Pass
		})
		ansible.Play(t, play)
		if s.sent("Login") != 3 || s.sent("ReconfigVM_Task") != 1 {
			t.Errorf("%d logins and %d writes", s.sent("Login"), s.sent("ReconfigVM_Task"))
		}
	})
}

// failsWith is the rest of a task that must fail to connect, with the given words.
func failsWith(words string) string {
	return fmt.Sprintf("\n  register: result\n  failed_when: result.op != 'connect' or %q not in result.msg", words)
}

// rewrites makes tasks that change the file at path, after the first has put good in it: one to bad, and one back.
func rewrites(t *testing.T, path, good, bad string) (spoil, mend string) {
	lab.WriteFile(t, path, good)
	from := func(content string) string {
		return fmt.Sprintf("\n- raw: cp %s %s", lab.WriteFile(t, filepath.Join(t.TempDir(), "file"), content), path)
	}
	return from(bad), from(good)
}

func TestAChangeBetweenTasksTakesEffect(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s, tunnel, c, dir := newSite(t), lab.NewTunnel(t), cluster(t), t.TempDir()
		file := func(name string) string { return filepath.Join(dir, name) }
		// changed is a task that works, fails once the file is bad, and works again.
		changed := func(task, name, good, bad, words string) string {
			spoil, mend := rewrites(t, file(name), good, bad)
			return task + spoil + task + failsWith(words) + mend + task
		}
		trusted, other := lab.ReadFile(t, s.proxy.CA.CertFile), lab.ReadFile(t, lab.NewCA(t).CertFile)
		cloud := openstacklab.StandIn(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, `{"services": [], "endpoints": [], "regions": []}`)
		})
		clouds := func(auth lab.Args) string {
			return lab.JSON(t, lab.Args{"clouds": lab.Args{"lab": lab.Args{"auth": auth}}})
		}
		const claim = "\n- settle.infra.kubevirt_pvc: {namespace: default, name: none, state: absent, %s}"
		withToken := fmt.Sprintf(claim, "host: '"+c.URL+"', validate_certs: false, kubeconfig: ''") + "\n  environment: {K8S_AUTH_API_KEY: %s}"
		// Go sends neither 127.0.0.1 nor localhost through HTTPS_PROXY, but it compares the name by letter case.
		byName := fmt.Sprintf(claim, "host: '"+strings.Replace(c.URL, "127.0.0.1", "Localhost", 1)+"', validate_certs: false, kubeconfig: '', api_key: "+c.Token)

		play := s.playbook(t, nil, readVM+
			readVM+" {password: wrong}"+failsWith("cannot log in")+readVM+
			changed(readVM+" {ca_cert: "+file("ca")+"}", "ca", trusted, other, "certificate")+
			changed(readVM+" {ca_cert: null}\n  environment: {SSL_CERT_FILE: "+file("roots")+"}", "roots", trusted, other, "certificate")+
			changed(fmt.Sprintf(claim, "kubeconfig: "+file("kubeconfig")), "kubeconfig",
				lab.JSON(t, kubeconfig(t)), lab.JSON(t, c.KubeconfigFor(lab.Args{"token": "wrong"})), "401")+
			changed("\n- settle.infra.keystone_register: {cloud: lab, services: [{name: none, type: none, state: absent}]}\n  environment: {OS_CLIENT_CONFIG_FILE: "+file("clouds")+"}",
				"clouds", clouds(cloud["auth"].(lab.Args)), clouds(cloud["auth"].(lab.Args).With(lab.Args{"auth_url": "https://" + lab.Address(lab.Ports(t))})), "refused")+
			fmt.Sprintf(withToken, c.Token)+fmt.Sprintf(withToken, "wrong")+failsWith("401")+
			byName+byName+"\n  environment: {HTTPS_PROXY: '"+tunnel.URL+"'}"+
			readVM+" {proxy_host: 127.0.0.1, proxy_port: "+tunnel.URL[strings.LastIndex(tunnel.URL, ":")+1:]+"}")
		ansible.Play(t, play)
		s.expectNothingLeft(t)
		if opened, _ := tunnel.Counts(); opened != 2 {
			t.Errorf("two tasks named the proxy, and it opened %d tunnels", opened)
		}
	})
}

func TestATaskIsTheSameWithAndWithoutAWorker(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		dir := t.TempDir()
		play := playbook(t, map[string]lab.Args{"worker": {}, "process": {"settle_keep_logins": false}}, `
- environment: {COLOUR: "it's \"red\"\n", NUMBER: 1}
  block:
    - settle.infra.kubevirt_pvc: "{{ item }}"
      loop:
        - {log_file: "{{ inventory_hostname }}.log"}
        - {log_file: $PWD/$NUMBER.log, state: present, size: 1Gi, access_modes: [ReadWriteOnce], annotations: {note: "é\u2028\n"}}
        - {sise: 1Gi}
        - {kubeconfig: missing}
      check_mode: true
      diff: true
      register: looped
      ignore_errors: true
- copy:
    content: "{{ looped.results | to_nice_json | replace(inventory_hostname + '.log', 'log') | regex_replace('\"(creationTimestamp|time|uid)\": .*', '') }}"
    dest: "{{ playbook_dir }}/{{ inventory_hostname }}.results"
  vars: {ansible_python_interpreter: /usr/bin/python3}`)
		// The credential plugin is the module's child, and shows what the module's own process is like.
		report := `{ pwd; umask; env | sort; } > "$(grep -qa -e --worker /proc/$PPID/cmdline && echo worker || echo process).surroundings"; echo "$0"`
		credential := lab.JSON(t, lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": lab.Args{"token": cluster(t).Token}})
		play.Vars["lab_kubeconfig"] = lab.WriteFile(t, filepath.Join(dir, "kubeconfig"), lab.JSON(t, cluster(t).KubeconfigFor(lab.Args{"exec": lab.Args{
			"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh", "args": []string{"-c", report, credential},
		}})))
		play.Path, play.Text = lab.WriteFile(t, filepath.Join(dir, "play.yml"), play.Text), ""
		ansible.Play(t, play)
		shellsOwn := regexp.MustCompile(`(?m)^(_|SHLVL|OLDPWD)=.*\n`)
		for suffix, holds := range map[string]string{".surroundings": "COLOUR=it's", ".results": `"outcome": "planned"`} {
			read := func(host string) string {
				return shellsOwn.ReplaceAllString(lab.ReadFile(t, filepath.Join(dir, host+suffix)), "")
			}
			expectText(t, read("worker"), holds)
			if difference := cmp.Diff(read("process"), read("worker")); difference != "" {
				t.Error(difference)
			}
		}
		expectText(t, lab.ReadFile(t, filepath.Join(dir, "worker.log")), "finished")
	})
}
