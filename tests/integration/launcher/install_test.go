package launcher_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/cmd/bundle/catalog"
	"settle/tests/lab"
)

func TestAnsibleDocShowsEveryModule(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		doc := func(args ...string) string {
			command := ansible.Command(t, "ansible-doc", args...)
			command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+lab.Collections(t))
			return lab.Output(t, command)
		}
		var names []string
		for _, module := range catalog.All() {
			names = append(names, "settle.infra."+module.Name)
		}
		expectText(t, doc("--list", "settle.infra"), names...)
		expectNoText(t, doc(names...), "[WARNING]", "[ERROR]", "ERROR!")
		pages := gjson.Parse(doc(append(names, "--json")...))
		for i, module := range catalog.All() {
			page := pages.Get(gjson.Escape(names[i]))
			if len(page.Get("doc.options").Map()) != len(module.Options()) || !strings.Contains(page.Get("examples").Str, names[i]) || !page.Get("return.op").Exists() {
				t.Errorf("%s has the page %s", names[i], page.Raw)
			}
		}
	})
}

func TestTheTarballHasNoSourceAndALimit(t *testing.T) {
	t.Parallel()
	contents := lab.Output(t, exec.Command("tar", "-tvzf", lab.Tarball(t)))
	expectText(t, contents, "bundles/"+runtime.GOOS+"-"+runtime.GOARCH, "plugins/action/launcher.py", "LICENSE")
	expectNoText(t, contents, ".go\n", " -> ", "__pycache__")

	dir := t.TempDir()
	pack := lab.Dist(t, dir)
	pack.Env = append(pack.Env, "MAX_BYTES=1000000")
	output, err := pack.CombinedOutput()
	if err == nil || len(cached(dir)) > 0 {
		t.Errorf("a tarball over the limit was made: %s", output)
	}
	expectText(t, string(output), "Galaxy takes at most 1000000")
}

func TestAStandaloneBinaryWorksInALibraryFolder(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	build := exec.Command("scripts/standalone.sh", library, "kubevirt_pvc")
	build.Dir = lab.Root(t)
	lab.Output(t, build)
	lab.CurrentAnsible(t).Play(t, lab.Playbook{
		Collections: t.TempDir(), Env: []string{"ANSIBLE_LIBRARY=" + library}, Vars: lab.Args{"path": cluster(t).Kubeconfig},
		Text: `
- hosts: localhost
  gather_facts: false
  tasks:
    - kubevirt_pvc: {kubeconfig: "{{ path }}", namespace: default, name: none, state: absent}
      register: result
    - assert: {that: result.outcome == 'deleted'}`,
	})
}

// repository commits the working tree, as it is now, to a new repository.
func repository(t *testing.T) string {
	dir := t.TempDir()
	lab.Output(t, exec.Command("git", "init", "--quiet", dir))
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message=test"}} {
		git := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		git.Dir, git.Env = lab.Root(t), append(lab.Environment(t), "GIT_DIR="+dir+"/.git", "GIT_WORK_TREE="+lab.Root(t))
		lab.Output(t, git)
	}
	return dir
}

func TestAGitInstallBuildsOnce(t *testing.T) {
	t.Parallel()
	ansible := lab.CurrentAnsible(t)
	collections := ansible.Install(t, "git+file://"+repository(t))

	withoutGo := playbook(t, nil, launchFails("", "Go is not on the controller's PATH"))
	withoutGo.Collections, withoutGo.Env = collections, []string{"PATH=" + onlyPrograms(t, "sh", "uname", "cat", "id", "wc", "sleep")}
	withEmptyHome(t, &withoutGo)
	ansible.Play(t, withoutGo)

	play := playbook(t, map[string]lab.Args{"a": {}, "b": {}, "c": {}}, oneTask)
	play.Collections = collections
	home := filepath.Dir(withEmptyHome(t, &play))
	// The developer's Go caches spare the test a download and most of the compiling.
	for name, value := range gjson.Parse(lab.Output(t, exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB"))).Map() {
		play.Env = append(play.Env, fmt.Sprint(name, "=", value.Str))
	}
	ansible.Play(t, play)
	if built, _ := filepath.Glob(filepath.Join(home, ".ansible", "settle-builds", "*", "*-*")); len(built) != 1 {
		t.Errorf("the builds are %q", built)
	}
	play.Env = append(play.Env, withoutGo.Env[0])
	ansible.Play(t, play)
}

// onlyPrograms is a folder for PATH that has nothing else.
func onlyPrograms(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		path, err := exec.LookPath(name)
		lab.Must(t, err)
		lab.Must(t, os.Symlink(path, filepath.Join(dir, name)))
	}
	return dir
}
