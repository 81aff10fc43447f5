package launcher_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"settle/tests/lab"
)

// withEmptyHome gives a playbook a cold cache, and returns its folder.
func withEmptyHome(t *testing.T, play *lab.Playbook) string {
	home := filepath.Join(t.TempDir(), "a home's name")
	lab.Must(t, os.Mkdir(home, 0o700))
	play.Env = append(play.Env, "HOME="+home)
	return filepath.Join(home, ".settle-cache")
}

func TestTheCacheOnALocalConnection(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		play := playbook(t, twenty(lab.Args{}), oneTask)
		play.Flags = []string{"--forks=20"}
		folder := withEmptyHome(t, &play)
		ansible.Play(t, play)
		files := cached(folder)
		if len(files) != 1 || stat(t, folder).Mode&0o77 != 0 {
			t.Fatalf("after 20 forks the cache has mode %o and holds %q", stat(t, folder).Mode, files)
		}
		bundle, first := files[0], stat(t, files[0])

		play.Flags = []string{"--limit=host0"}
		play.Env = append(play.Env, "ANSIBLE_PIPELINING=false")
		ansible.Play(t, play)
		if stat(t, bundle).Ctim != first.Ctim {
			t.Error("a warm cache was filled again")
		}

		stale := lab.WriteFile(t, filepath.Join(folder, "bundle-stale"), "")
		lab.Must(t, os.Chtimes(stale, time.Now().AddDate(0, -1, 0), time.Now().AddDate(0, -1, 0)))
		recent := lab.WriteFile(t, filepath.Join(folder, "bundle-of-another-controller"), "")
		lab.Must(t, os.Truncate(bundle, first.Size/2))
		ansible.Play(t, play)
		if files := cached(folder); stat(t, bundle).Size != first.Size || len(files) != 2 || !slices.Contains(files, recent) {
			t.Errorf("after a truncation the cache holds %q", files)
		}
	})
}

func twenty(variables lab.Args) map[string]lab.Args {
	hosts := map[string]lab.Args{}
	for i := range 20 {
		hosts[fmt.Sprint("host", i)] = variables
	}
	return hosts
}

// launchFails is a task that must fail in the launcher, with the given words.
func launchFails(variables, words string) string {
	return fmt.Sprintf(`
- settle.infra.kubevirt_pvc:
  vars: {%s}
  register: result
  ignore_errors: true
- assert: {that: [result is failed, result is not changed, result.op == 'launch', words in result.msg]}
  vars: {words: %q}`, variables, words)
}

func TestUnusableCacheFolders(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		linked := t.TempDir()
		lab.Must(t, os.Symlink(t.TempDir(), filepath.Join(linked, fmt.Sprint("settle-", os.Getuid()))))
		file := lab.WriteFile(t, filepath.Join(t.TempDir(), "file"), "")
		ansible.Play(t, playbook(t, nil, launchFails("settle_cache_dir: "+linked, "is a link or belongs to another user")+
			launchFails("settle_cache_dir: "+file, "Cannot write the module's executable")+
			launchFails("settle_cache_dir: relative", "must start with / or ~/")+
			launchFails("settle_keep_logins: perhaps", "settle_keep_logins must be true or false")+
			launchFails("settle_use_stdin: perhaps", "settle_use_stdin must be true or false")))
	})
}

func TestAnUnsupportedPlatform(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		uname := lab.WriteFile(t, filepath.Join(t.TempDir(), "uname"), "#!/bin/sh\necho FreeBSD amd64\n")
		lab.Must(t, os.Chmod(uname, 0o700))
		play := playbook(t, nil, launchFails("", "has no executable for FreeBSD amd64")+
			launchFails("ansible_shell_type: powershell", "has no executable for Windows"))
		play.Env = []string{"PATH=" + filepath.Dir(uname) + ":" + os.Getenv("PATH")}
		ansible.Play(t, play)
	})
}

func TestAModuleThatDiesMayHaveWritten(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		play := playbook(t, nil, `
- settle.infra.kubevirt_pvc:
  vars: {settle_keep_logins: false}
  register: result
  ignore_errors: true
- assert: {that: [result is failed, result is changed, not result.change_applied, "'without a result' in result.msg"]}`)
		// The credential plugin is the module's own child, so it can play the OOM killer.
		play.Vars["lab_kubeconfig"] = cluster(t).KubeconfigFor(lab.Args{"exec": lab.Args{
			"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh", "args": []string{"-c", "kill -KILL $PPID"},
		}})
		ansible.Play(t, play)
	})
}
