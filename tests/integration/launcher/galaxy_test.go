package launcher_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// The tests' other platform is one that no developer's machine is likely to be.
const (
	otherPlatform = "darwin/amd64"
	otherUname    = "Darwin x86_64"
	companion     = "settle.infra_darwin_amd64"
)

// goStandIn spares the cross-compiling. It copies $REAL_BUNDLE for this platform, if that is set. For any other it writes
// a script that answers a task or the inventory plugin with the platform's name.
const goStandIn = `#!/bin/sh
while [ "$1" != -o ]; do shift; done
[ "$GOOS/$GOARCH" != ` + runtime.GOOS + "/" + runtime.GOARCH + ` ] || [ -z "$REAL_BUNDLE" ] || exec cp "$REAL_BUNDLE" "$2"
cat >"$2" <<EOF
#!/bin/sh
cat >/dev/null
echo '{"changed": false, "failed": false, "vms": [], "warnings": ["built for $GOOS/$GOARCH"]}'
EOF
`

// pathWith is a PATH that starts with a stand-in for one program.
func pathWith(t lab.T, program, script string) string {
	file := lab.WriteFile(t, filepath.Join(t.TempDir(), program), script)
	lab.Must(t, os.Chmod(file, 0o700))
	return "PATH=" + filepath.Dir(file) + ":" + os.Getenv("PATH")
}

// pack prepares scripts/dist.sh for this platform and the other one.
func pack(t lab.T, out string, flags ...string) *exec.Cmd {
	command := lab.Dist(t, out)
	command.Args = slices.Concat(command.Args[:1], flags, command.Args[1:], []string{otherPlatform})
	command.Env = append(command.Env, pathWith(t, "go", goStandIn))
	return command
}

// galaxySet is the two files of the set: settle.infra, and then its companion.
var galaxySet = lab.Shared(func(t lab.T) []string {
	out := t.TempDir()
	lab.WriteFile(t, filepath.Join(out, "galaxy", "settle-infra_old-0.0.1.tar.gz"), "")
	command := pack(t, out, "--galaxy")
	command.Env = append(command.Env, "REAL_BUNDLE="+lab.Bundle(t))
	lab.Output(t, command)
	files := cached(filepath.Join(out, "galaxy"))
	if len(files) != 2 {
		t.Fatalf("the set is %q", files)
	}
	return files
})

// installTarballs installs offline, and returns the folder of collections.
func installTarballs(t *testing.T, ansible lab.Ansible, arguments ...string) string {
	dir := t.TempDir()
	lab.Output(t, ansible.Command(t, "ansible-galaxy", append([]string{"collection", "install", "--offline", "-p", dir}, arguments...)...))
	return dir
}

func folderOf(collections, name string) string {
	return filepath.Join(collections, "ansible_collections", strings.ReplaceAll(name, ".", "/"))
}

func manifestOf(t *testing.T, collections, name string) gjson.Result {
	return gjson.Get(lab.ReadFile(t, filepath.Join(folderOf(collections, name), "MANIFEST.json")), "collection_info")
}

// onOtherPlatform runs the inventory plugin and a task with a cold cache, where uname names the other platform.
// It returns what each printed, on one line, and the files that were cached.
func onOtherPlatform(t *testing.T, ansible lab.Ansible, collections, tasks string) (inventory, task string, files []string) {
	source := lab.WriteFile(t, filepath.Join(t.TempDir(), "vmware.yml"),
		"{plugin: settle.infra.vmware_vm_inventory, hostname: 127.0.0.1, username: nobody, password: unused}")
	play := playbook(t, map[string]lab.Args{"local": {"settle_keep_logins": false}}, tasks)
	play.Collections, play.Flags = collections, []string{"-i", source}
	play.Env = []string{pathWith(t, "uname", "#!/bin/sh\necho "+otherUname+"\n")}
	cache := withEmptyHome(t, &play)
	inventory, task, _ = strings.Cut(strings.Join(strings.Fields(ansible.Play(t, play)), " "), "PLAY [all]")
	return inventory, task, cached(cache)
}

func TestTheGalaxySetInstallsTogetherAndRunsATask(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		collections := installTarballs(t, ansible, galaxySet(t)...)
		infra := manifestOf(t, collections, "settle.infra")
		version := infra.Get("version").Str
		lab.Result{Result: infra}.Expect(t, lab.Args{"dependencies": lab.Args{companion: "==" + version}})
		lab.Result{Result: manifestOf(t, collections, companion)}.Expect(t, lab.Args{"version": version})
		for _, name := range []string{"README.md", "LICENSE", "meta/runtime.yml"} {
			stat(t, filepath.Join(folderOf(collections, companion), name))
		}
		play := playbook(t, nil, oneTask)
		play.Collections = collections
		withEmptyHome(t, &play)
		ansible.Play(t, play)
	})
}

func TestAnotherPlatformNeedsItsCompanion(t *testing.T) {
	onOldestAndNewest(t, func(t *testing.T, ansible lab.Ansible) {
		// They are apart, as when one belongs to the system and the other to the user.
		infra, others := installTarballs(t, ansible, "--no-deps", galaxySet(t)[0]), installTarballs(t, ansible, galaxySet(t)[1])
		version := manifestOf(t, infra, "settle.infra").Get("version").Str
		expectRefusal := func(collections, problem, command string) {
			t.Helper()
			inventory, task, files := onOtherPlatform(t, ansible, collections, launchFails("", problem))
			expectText(t, inventory, problem)
			expectText(t, task, fmt.Sprintf("`ansible-galaxy collection install %s%s:%s`", command, companion, version))
			if len(files) > 0 {
				t.Errorf("the cache holds %q", files)
			}
		}
		expectRefusal(infra, companion+" "+version+", which is not installed", "")

		both := infra + ":" + others
		inventory, task, _ := onOtherPlatform(t, ansible, both, "\n- settle.infra.kubevirt_pvc:")
		expectText(t, inventory, "built for "+otherPlatform)
		expectText(t, task, "built for "+otherPlatform)

		manifest := filepath.Join(folderOf(others, companion), "MANIFEST.json")
		original := lab.ReadFile(t, manifest)
		lab.WriteFile(t, manifest, strings.ReplaceAll(original, version, "0.0.1"))
		expectRefusal(both, "holds version 0.0.1", "--force -p "+others+" ")

		lab.WriteFile(t, manifest, original)
		bundle := cached(filepath.Join(folderOf(others, companion), "bundles"))[0]
		lab.Must(t, os.Rename(bundle, filepath.Join(filepath.Dir(bundle), "darwin-amd64.0123.45.xz")))
		expectRefusal(both, "holds a damaged copy or another build", "--force -p "+others+" ")
	})
}

func TestOnlyTheGalaxySetHasASizeLimit(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	set, single := pack(t, out, "--galaxy"), pack(t, out)
	set.Env, single.Env = append(set.Env, "MAX_BYTES=100000"), append(single.Env, "MAX_BYTES=100000")
	output, err := set.CombinedOutput()
	if err == nil || len(cached(out)) > 0 {
		t.Errorf("a set over the limit was made: %s", output)
	}
	expectText(t, string(output), "settle-infra-", "Galaxy takes at most 100000")

	lab.Output(t, single)
	contents := lab.Output(t, exec.Command("tar", "-tzf", cached(out)[0]))
	if strings.Count(contents, ".xz\n") != 2 || strings.Contains(contents, ".companion") {
		t.Errorf("the single tarball holds: %s", contents)
	}
}
