package launcher_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// whilePaused waits for a task that reads the named pipe, and lets it end after act.
func whilePaused(t *testing.T, playbook *lab.Process, pipe string, act func()) {
	var writer *os.File
	playbook.Await(t, func() bool {
		var err error
		writer, err = os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err == nil
	})
	act()
	lab.Must(t, writer.Close())
}

func TestAWriteWorksAfterTheServerDroppedTheLogin(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		s, dir := newSite(t), t.TempDir()
		drops := []struct {
			name string
			act  func()
		}{
			{"expiry", func() { s.ExpireSessions(t) }},
			{"idle", s.proxy.CloseConnections},
			{"restart", func() { s.ExpireSessions(t); s.proxy.CloseConnections() }},
		}
		tasks := readVM + "\n- settle.infra.kubevirt_pvc: \"{{ claim | combine({'name': 'none', 'state': 'absent'}) }}\""
		for _, drop := range drops {
			lab.Must(t, syscall.Mkfifo(filepath.Join(dir, drop.name), 0o600))
			tasks += "\n- raw: cat " + filepath.Join(dir, drop.name) + "\n  changed_when: false" +
				"\n- settle.infra.vmware_guest: {annotation: " + drop.name + "}" +
				"\n- settle.infra.kubevirt_pvc: \"{{ claim | combine({'name': '" + kubelab.Unique(drop.name) + "'}) }}\""
		}
		play := s.playbook(t, nil, tasks)
		play.Vars["claim"] = cluster(t).Through(t, s.proxy).With(lab.Args{"namespace": "default", "size": "1Gi", "access_modes": "ReadWriteOnce", "wait": false})
		output := filepath.Join(dir, "output")
		playbook := lab.Start(t, output, ansible.PlaybookCommand(t, play))
		for _, drop := range drops {
			whilePaused(t, playbook, filepath.Join(dir, drop.name), drop.act)
		}
		lab.Eventually(t, "the playbook has ended", func() bool { return !playbook.Running() })
		expectText(t, lab.ReadFile(t, output), "ok=11", "changed=6", "failed=0")
		s.expectNothingLeft(t)
		if s.sent("Login") != 3 || s.sent("ReconfigVM_Task") != 3 {
			t.Errorf("%d logins and %d writes", s.sent("Login"), s.sent("ReconfigVM_Task"))
		}
	})
}
