package k8s_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"settle/pkg/kube/podexec"
	"settle/pkg/web"
	"settle/tests/lab"
	"settle/tests/lab/kubelab/kubelet"
)

func TestExecReturnsOutputAndStatus(t *testing.T) {
	sh := newShell(t)
	sh.exec(`printf '[%s]\n' a\ b "c 'd'" '' $HOME * ; é&x=1`).Changed(t).Expect(t, lab.Args{
		"stdout_lines": []string{"[a b]", "[c 'd']", "[]", "[$HOME]", "[*]", "[;]", "[é&x=1]"},
		"stderr":       "", "stderr_lines": []string{}, "rc": 0, "return_code": 0,
	})
	sh.exec(`sh -c 'printf "a\377\r\nb"; echo no >&2; exit 3'`).Failed(t, "exec", "exit code 3").Expect(t, cause("exit_code").With(lab.Args{
		"changed": true, "change_applied": true, "rc": 3, "return_code": 3,
		"stdout": "a\ufffd\r\nb", "stdout_lines": []string{"a\ufffd", "b"}, "stderr": "no\n", "stderr_lines": []string{"no"},
	}))
	sh.exec("no-such-program").Failed(t, "exec", `"no-such-program": executable file not found`).Expect(t, lab.Args{"changed": false, "rc": nil})
	// With no input, a program that reads one ends.
	sh.exec("cat").Changed(t)
}

func TestExecInCheckModeSendsNothing(t *testing.T) {
	sh := newShell(t)
	sh.exec("touch made", lab.CheckMode).Changed(t).Expect(t, lab.Args{"change_applied": false, "rc": 0, "stdout": ""})
	expectWarning(t, sh.exec("true", lab.CheckMode, lab.Args{"pod": "later"}).Changed(t), "later was not found")
	if sh.execCount() != 0 {
		t.Errorf("a command was sent: %v", sh.proxy.Requests())
	}
}

func TestExecChoosesAContainer(t *testing.T) {
	s := newSite(t)
	pod := s.ref("v1", "Pod", "pair")
	s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: pair, annotations: {kubectl.kubernetes.io/default-container: b}},
		spec: {containers: [{name: z, image: app, env: [{name: WHO, value: first}]}, {name: b, image: app, env: [{name: WHO, value: second}]}]}}`, s.namespace)
	s.AwaitCondition(t, pod, "Ready")
	task := s.here().With(lab.Args{"pod": "pair", "command": "printenv WHO"})
	expectWarning(t, s.run("k8s_exec", task).Expect(t, lab.Args{"stdout": "first\n"}), "first container, z", "take b")
	second := task.With(lab.Args{"container": "b"})
	s.run("k8s_exec", second).Expect(t, lab.Args{"stdout": "second\n", "warnings": nil})
	s.run("k8s_exec", second, s.as(`{apiGroups: [""], resources: [pods/exec], verbs: [get, create]}`)).Expect(t, lab.Args{"stdout": "second\n"})
	s.refuses("k8s_exec", task.With(lab.Args{"container": "c"}), "lookup", `no container "c"; it has z, b`)
}

// A stream is dialled apart from all other requests.
func TestExecLogsInAsOtherRequestsDo(t *testing.T) {
	sh := newShell(t)
	user := sh.CA.Issue(t, "someone", "system:masters")
	credential := lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": lab.Args{"token": sh.Token}}
	plugin := lab.Args{"apiVersion": credential["apiVersion"], "interactiveMode": "Never", "command": "echo", "args": []string{lab.JSON(t, credential)}}
	for _, login := range []lab.Args{{"client-certificate": user.CertFile, "client-key": user.KeyFile}, {"exec": plugin}} {
		task := sh.target.With(lab.Args{"kubeconfig": sh.KubeconfigFor(login), "command": "true"})
		lab.Execute(t, sh.module("k8s_exec"), task).Changed(t)
	}
	sh.exec("true", lab.Args{"impersonate_user": "nobody"}).Failed(t, "exec", `"nobody" cannot`).Expect(t, lab.Args{"changed": false})
}

func TestExecRefusedBeforeTheStartIsUnchanged(t *testing.T) {
	sh := newShell(t)
	unchanged := lab.Args{"changed": false, "rc": nil}
	for command, phrase := range map[string]string{`echo 'hunter2`: "never closed", " ": "names no program", "a\x00": "NUL"} {
		if result := sh.exec(command).Failed(t, "args", phrase); strings.Contains(result.Raw, "hunter2") {
			t.Errorf("the command is quoted: %s", result.Raw)
		}
	}
	sh.exec("true", lab.Args{"pod": ""}).Failed(t, "args", "must not be empty")
	sh.exec("true", lab.Args{"pod": "shell/log"}).Failed(t, "args", "cannot be a name")
	sh.exec("true", lab.Args{"pod": "none"}).Failed(t, "lookup", "none was not found").Expect(t, unchanged)
	sh.exec("true", sh.as(`{apiGroups: [""], resources: [pods], verbs: [get]}`)).Failed(t, "exec", "pods/exec").Expect(t, unchanged)

	sh.Await(t, sh.pod("stuck", workload{image: "Not Valid"}), "status.containerStatuses.0.state.waiting.reason", "InvalidImageName")
	sh.exec("true", lab.Args{"pod": "stuck"}).Failed(t, "exec", "has not started (InvalidImageName").Expect(t, unchanged)
	sh.pod("homeless", workload{spec: "nodeSelector: {no: node}"})
	sh.exec("true", lab.Args{"pod": "homeless"}).Failed(t, "exec", "has no node").Expect(t, unchanged)
}

func TestExecIsNeverRunAgainAfterACut(t *testing.T) {
	sh := newShell(t)
	result := sh.exec(`sh -c 'echo run >>runs; echo begun; head -c 9000000 /dev/zero | tr "\0" a'`, sh.through(cutAfter(200_000)))
	result.Failed(t, "exec", "was lost", "unknown").Expect(t, lab.Args{"changed": true, "ops.0.outcome": "unknown", "rc": nil, "stdout_lines.0": "begun"})
	if runs := lab.ReadFile(t, filepath.Join(sh.dir, "runs")); runs != "run\n" {
		t.Errorf("the runs are %q", runs)
	}
}

func TestExecFailsWhenTheNodeIsLost(t *testing.T) {
	newShell(t).exec(flow(`sh -c 'echo half; exit %d'`, kubelet.NodeLost)).Failed(t, "exec", "was lost").
		Expect(t, lab.Args{"changed": true, "ops.0.outcome": "unknown", "rc": nil, "stdout": "half\n"})
}

// Rook runs ceph in this way.
func TestRunFailsWhenTheNodeIsLost(t *testing.T) {
	sh := newShell(t)
	output, err := podexec.Run(t.Context(), sh.Client, sh.ref("v1", "Pod", "shell"), "main", []string{"sh", "-c", flow("echo half; exit %d", kubelet.NodeLost)})
	if !web.Transient(err) || web.NotApplied(err) || output != (podexec.Output{}) {
		t.Errorf("got %+v and %v", output, err)
	}
}

func TestExecAndCopyWhereTheOlderProtocolIsRefused(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	way := sh.through(relay{picky: true})
	sh.exec(`sh -c 'mkdir -p data; echo run | tee -a data/runs; exit 3'`, way).Failed(t, "exec").Expect(t, lab.Args{"rc": 3, "stdout": "run\n"})
	sh.fetch("data", local, way).Changed(t)
	once := files{"data/runs": "run\n"}
	once.areAllIn(t, local)
	sh.wrap("tar", flow(`"$real" "$@" | head -c 1024; exit %d`, kubelet.NodeLost))
	sh.fetch("data", local+"/cut", way).Failed(t, "download", "ended early").Expect(t, untouched)
	once.areAllIn(t, local)
}

func TestExecEndsAtTheTaskTimeout(t *testing.T) {
	sh := newShell(t)
	for limit := 2; ; limit *= 2 {
		result := sh.exec(`sh -c 'echo begun; sleep 600'`, lab.Args{"_settle_timeout": limit}).Expect(t, cause("task_timeout"))
		// A busy machine may not get as far as the command.
		if result.Get("stdout").Str != "" || limit > 60 {
			result.Failed(t, "exec", "time limit").Expect(t, lab.Args{"changed": true, "ops.0.outcome": "unknown", "stdout": "begun\n"})
			return
		}
	}
}

func TestExecFinishesACommandThatSaysTooMuch(t *testing.T) {
	sh := newShell(t)
	result := sh.exec(`sh -c 'head -c 34000000 /dev/zero | tr "\0" a && touch finished'`)
	if _, err := os.Stat(filepath.Join(sh.dir, "finished")); err != nil || len(result.Get("stdout").Str) != 32<<20 {
		t.Fatalf("%d bytes were kept: %v", len(result.Get("stdout").Str), err)
	}
	lab.Result{Result: result.Get("{failed,changed,op,rc,msg,diagnosis}")}.Failed(t, "exec", "32 MiB").
		Expect(t, cause("output_too_long").With(lab.Args{"rc": 0, "changed": true}))
}

func TestExecKeepsItsCommandOutOfTheLog(t *testing.T) {
	sh := newShell(t)
	r := sh.launch("k8s_exec", sh.target, lab.Args{"command": "true --password hunter2"})
	r.finish().Changed(t)
	if log := lab.ReadFile(t, r.log); !strings.Contains(log, "/exec") || strings.Contains(log, "hunter2") {
		t.Errorf("the log is\n%s", log)
	}
	r = sh.launch("k8s_exec", sh.target, lab.Args{"command": "PASSWORD=hunter2 true"})
	if shown := r.finish().Failed(t, "exec", "executable file not found").Raw + lab.ReadFile(t, r.log); strings.Contains(shown, "hunter2") {
		t.Errorf("the password shows in %s", shown)
	}
}

// Ansible acts on rc, and 127 is also how the launcher's own commands fail.
func TestPlaybookJudgesACommandByItsExitCode(t *testing.T) {
	sh := newShell(t)
	lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Vars: lab.Args{"lab_connection": sh.connection.With(sh.target)},
		Path: lab.WriteFile(t, filepath.Join(t.TempDir(), "playbook.yml"), `
- hosts: localhost
  gather_facts: false
  module_defaults: {group/settle.infra.k8s: "{{ lab_connection }}"}
  tasks:
    - settle.infra.k8s_exec: {command: "sh -c 'echo run | tee -a runs; exit 127'"}
      register: ended
      failed_when: ended.rc != 127
    - ansible.builtin.assert: {that: [ended is changed, ended is not failed, "ended.stdout_lines == ['run']"]}`),
	})
	files{"runs": "run\n"}.areAllIn(t, sh.dir)
}
