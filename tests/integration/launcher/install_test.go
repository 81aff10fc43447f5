package launcher_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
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
			expectOptions(t, module.Name, page.Get("doc.options"), module.Options())
			if !strings.Contains(page.Get("examples").Str, names[i]) || !page.Get("return.op").Exists() {
				t.Errorf("%s has the page %s", names[i], page.Raw)
			}
		}
	})
}

// expectOptions compares what ansible-doc shows, with the fragments merged in, with the declarations.
func expectOptions(t *testing.T, owner string, shown gjson.Result, declared []ansible.Option) {
	if len(shown.Map()) != len(declared) {
		t.Errorf("%s declares %d options, and shows %s", owner, len(declared), shown.Get("@keys"))
	}
	for _, option := range declared {
		doc := shown.Get(option.Name)
		texts := func(key string) (list []string) {
			for _, item := range doc.Get(key).Array() {
				list = append(list, item.String())
			}
			return list
		}
		description := regexp.MustCompile("`([^`]*)`").ReplaceAllString(option.Doc, "C($1)")
		got := []any{doc.Get("description.0").Str, doc.Get("type").Str, doc.Get("elements").Str, doc.Get("required").Bool(),
			doc.Get("default").Value(), texts("aliases"), texts("choices")}
		want := []any{description, option.Type, option.Elements, option.Required, option.DefaultValue(), option.Aliases, option.Choices}
		if lab.JSON(t, got) != lab.JSON(t, want) {
			t.Errorf("%s.%s is shown as %v, want %v", owner, option.Name, got, want)
		}
		expectOptions(t, owner+"."+option.Name, doc.Get("suboptions"), option.Suboptions)
	}
}

func TestATaskLoadsNoDocFragment(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		play := playbook(t, nil, oneTask)
		play.Collections = ansible.Install(t, lab.Tarball(t))
		fragments, _ := filepath.Glob(filepath.Join(folderOf(play.Collections, "settle.infra"), "plugins", "doc_fragments", "*.py"))
		if len(fragments) == 0 {
			t.Fatal("the tarball has no fragments")
		}
		for _, fragment := range fragments {
			lab.WriteFile(t, fragment, "import os\nos._exit(9)\n")
		}
		ansible.Play(t, play)
	})
}

func TestTheTarballHasTheManualAndNoSource(t *testing.T) {
	t.Parallel()
	contents := lab.Output(t, exec.Command("tar", "-tvzf", lab.Tarball(t)))
	expectText(t, contents, "bundles/"+runtime.GOOS+"-"+runtime.GOARCH, "plugins/action/launcher.py", "LICENSE",
		"docs/reference/modules/vmware_guest.md")
	expectNoText(t, contents, ".go\n", " cmd/", " -> ", "__pycache__", ".companion", ".orig")

	guides := lab.Output(t, exec.Command("grep", "-rh", "playbooks/", filepath.Join(folderOf(lab.Collections(t), "settle.infra"), "docs", "guides")))
	expectText(t, guides, "](../../playbooks/")
	expectNoText(t, guides, "](../../collection/")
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
