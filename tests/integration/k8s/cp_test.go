package k8s_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/tests/lab"
)

// files describes a folder. A name that ends in / is an empty folder, and a content that starts with -> a link.
type files map[string]string

func (f files) makeIn(t *testing.T, top string) string {
	t.Helper()
	for name, content := range f {
		path := top + "/" + name
		lab.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			lab.Must(t, os.Symlink(target, path))
		} else if !strings.HasSuffix(name, "/") {
			lab.Must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return top
}

func (f files) below(folder string) files {
	moved := files{}
	for name, content := range f {
		moved[folder+"/"+name] = content
	}
	return moved
}

func digestIfLong(content string) string {
	if len(content) < 100 {
		return content
	}
	return fmt.Sprintf("%d bytes, %x", len(content), sha256.Sum256([]byte(content)))
}

// areAllIn wants nothing else there, and so no stage either.
func (f files) areAllIn(t *testing.T, top string) {
	t.Helper()
	got, want := files{}, files{}
	for name, content := range f {
		want[name] = digestIfLong(content)
	}
	lab.Must(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top, path)
		if target, notLink := os.Readlink(path); notLink == nil {
			got[name] = "->" + target
		} else if entry.Type().IsRegular() {
			got[name] = digestIfLong(lab.ReadFile(t, path))
		} else if inside, _ := os.ReadDir(path); len(inside) == 0 && name != "." {
			got[name+"/"] = ""
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s differs (-want +got):\n%s", top, diff)
	}
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func expectMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	lab.Must(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has the mode %v, want %v", path, info.Mode().Perm(), want)
	}
}

func (sh *shell) copyArgs(state, local, remote string) lab.Args {
	return sh.target.With(lab.Args{"state": state, "local_path": local, "remote_path": remote})
}

func (sh *shell) put(local, remote string, more ...lab.Args) lab.Result {
	sh.t.Helper()
	return sh.run("k8s_cp", sh.copyArgs("to_pod", local, remote).With(more...))
}

func (sh *shell) write(content, remote string, more ...lab.Args) lab.Result {
	sh.t.Helper()
	return sh.run("k8s_cp", sh.target.With(lab.Args{"content": content, "remote_path": remote}).With(more...))
}

func (sh *shell) fetch(remote, local string, more ...lab.Args) lab.Result {
	sh.t.Helper()
	return sh.run("k8s_cp", sh.copyArgs("from_pod", local, remote).With(more...))
}

func TestCopyThereAndBack(t *testing.T) {
	staging := []string{"sh", "tar", "mkdir", "mv", "rm", "cat", "head", "stat", "chmod", "chown"}
	for name, c := range map[string]struct {
		busybox, old bool
		programs     []string
	}{
		"GNU":                      {programs: staging},
		"GNU before 1.30":          {programs: staging, old: true},
		"BusyBox":                  {programs: staging, busybox: true},
		"BusyBox before 1.30":      {programs: staging, busybox: true, old: true},
		"only GNU tar before 1.30": {programs: []string{"tar"}, old: true},
		"BusyBox with no shell":    {programs: []string{"tar", "rm"}, busybox: true},
	} {
		t.Run(name, func(t *testing.T) {
			executable := ""
			if c.busybox {
				executable = lab.SystemTool(t, "busybox", "busybox")
			}
			sh := shellOn(newSite(t), true)
			sh.install(executable, c.programs...)
			way := sh.through(relay{old: c.old})
			tree := files{
				"binary": noise(300_000), "empty": "", "hollow/": "", "run.sh": "true", "link": "->deep/er/file", "deep/er/file": "deep",
				"a b": "1", `it's "so"`: "2", "new\nline\n": "3", "-rf": "4", "*": "5", "$(touch x) `y`;": "6", `back\slash`: "7",
				".hidden/..more": "8", "é\xff": "9", strings.Repeat("long", 50) + "/" + strings.Repeat("name", 50): "10",
			}
			source := tree.makeIn(t, t.TempDir())
			lab.Must(t, os.Chmod(source+"/run.sh", 0o750))
			const remote = "-odd 'dir'\n*/$(x)"

			sh.put(source, remote, way).Changed(t).Expect(t, lab.Args{"warnings": nil})
			tree.below(remote).areAllIn(t, sh.dir)
			expectMode(t, filepath.Join(sh.dir, remote, "run.sh"), 0o750)

			// A second copy merges, and replaces each file.
			tree["a b"], tree["deep/er/file"] = "newer", "deeper"
			files{"a b": "newer", "deep/er/file": "deeper"}.makeIn(t, source)
			maps.Copy(tree, files{"deep/theirs": "kept"})
			files{"deep/theirs": "kept"}.makeIn(t, filepath.Join(sh.dir, remote))
			sh.put(source+"/", remote, way).Changed(t).Expect(t, lab.Args{"warnings": nil})
			tree.below(remote).areAllIn(t, sh.dir)

			back := t.TempDir() + "/back"
			sh.fetch(remote, back, way).Changed(t).Expect(t, lab.Args{"warnings": nil})
			tree.areAllIn(t, back)
			expectMode(t, back+"/run.sh", 0o750)

			sh.write("text", remote+"/a b", way).Changed(t)
			if got := lab.ReadFile(t, filepath.Join(sh.dir, remote, "a b")); got != "text" {
				t.Errorf("the file has %q", got)
			}
		})
	}
}

func TestCopyFromAPodWithNoTar(t *testing.T) {
	for _, programs := range [][]string{{"sh", "cat"}, {"test", "find", "cat"}, {"find", "cat"}} {
		t.Run(strings.Join(programs, " "), func(t *testing.T) {
			sh := shellOn(newSite(t), true)
			sh.install("", programs...)
			tree := files{"binary": noise(70_000), ".a b/-c\n*": "odd", "hollow/": ""}
			tree.below("data").makeIn(t, sh.dir)
			files{"data/loop": "->."}.makeIn(t, sh.dir)
			local := t.TempDir()
			expectWarning(t, sh.fetch("data", local).Changed(t), "not copied", "loop")
			tree.below("data").areAllIn(t, local)
			sh.fetch("none", local).Failed(t, "lookup", "none was not found")
			sh.write("a", "a").Failed(t, "lookup", "has no tar").Expect(t, lab.Args{"changed": false})
		})
	}
}

func TestCopyNamesAMissingProgram(t *testing.T) {
	sh := shellOn(newSite(t), true)
	files{"file": "a"}.makeIn(t, sh.dir)
	sh.fetch("file", t.TempDir()).Failed(t, "lookup", "has no sh, test, find or tar")
	sh.install("", "test")
	sh.fetch("file", t.TempDir()).Failed(t, "download", "has no cat").Expect(t, lab.Args{"changed": false})
	sh.fetch(".", t.TempDir()).Failed(t, "download", "has no tar, sh or find")
	sh.install(lab.SystemTool(t, "busybox", "busybox"), "tar")
	sh.write("a", "a", sh.through(relay{old: true})).Failed(t, "lookup", "head", "1.30")
}

func TestCopyLandsWhereThePeerPutsIt(t *testing.T) {
	sh := newShell(t)
	source := files{"data/a": "a", "file": "f", "alias": "->file"}
	local := source.makeIn(t, t.TempDir())
	files{"in/": "", "into/": "", "via": "->into"}.makeIn(t, sh.dir)
	for _, pair := range [][2]string{
		{"file", "in"}, {"file", "named"}, {"file", "new/er/named"}, {"file", "slash/"}, {"alias", "followed"},
		{"data", "in/"}, {"data", "copy"}, {"data/", "via"}, {"file", sh.dir + "/in/../absolute"},
	} {
		sh.put(local+"/"+pair[0], pair[1]).Changed(t)
	}
	sh.write("", "empty").Changed(t)
	files{
		"in/file": "f", "named": "f", "new/er/named": "f", "slash": "f", "followed": "f",
		"in/data/a": "a", "copy/a": "a", "into/a": "a", "via": "->into", "absolute": "f", "empty": "",
	}.areAllIn(t, sh.dir)

	back := files{"in/": "", "into/": "", "real": "old", "alias": "->real"}.makeIn(t, t.TempDir())
	for _, pair := range [][2]string{
		{"named", "file"}, {"named", "in"}, {"named", "new/er/file"}, {"named", "slash/"}, {"named", "alias"},
		{"copy", "in"}, {"copy", "in"}, {"copy", "fresh"}, {"copy/", "into"}, {"via", "linked"},
	} {
		sh.fetch(pair[0], back+"/"+pair[1]).Changed(t)
	}
	files{
		"file": "f", "in/named": "f", "new/er/file": "f", "slash/named": "f", "real": "f", "alias": "->real",
		"in/copy/a": "a", "fresh/a": "a", "into/a": "a", "linked/a": "a",
	}.areAllIn(t, back)
}

func TestCopyRefusesBeforeAnyWrite(t *testing.T) {
	sh := newShell(t)
	here, there := files{"file": "f", "data/a": "new", "data/z": "file"}, files{"file": "old", "data/a": "old", "data/z/inner": "kept"}
	local := here.makeIn(t, t.TempDir())
	there.makeIn(t, sh.dir)
	for _, result := range []lab.Result{
		sh.put(local+"/none", "x").Failed(t, "validate", "none was not found"),
		sh.put(local+"/data", "file").Failed(t, "validate", "is a file"),
		sh.put(local+"/data", ".").Failed(t, "upload", "data/z is a folder"),
		sh.put(local+"/file", "file/below").Failed(t, "upload", "in the way of a folder"),
		sh.put(local+"/file", "none/../x").Failed(t, "validate", "folder that is missing"),
		sh.put("", "x").Failed(t, "args", "must not be empty"),
		sh.put(local, "x", lab.Args{"content": "a"}).Failed(t, "args", "mutually exclusive"),
		sh.put(local, "x", lab.Args{"container": "other"}).Failed(t, "lookup", `no container "other"`),
		sh.put(local, "x", lab.Args{"pod": "none"}).Failed(t, "lookup", "none was not found"),
		sh.write("a", "data").Failed(t, "validate", "is a folder"),
		sh.write("a", "x", lab.Args{"state": "from_pod"}).Failed(t, "args", "needs local_path"),
		sh.fetch("none", local).Failed(t, "lookup", "none was not found"),
		sh.fetch("data", local+"/file").Failed(t, "validate", "is a file"),
		sh.fetch("data", local).Failed(t, "download", "in the way of a folder"),
	} {
		result.Expect(t, lab.Args{"changed": false, "result": nil})
	}
	here.areAllIn(t, local)
	there.areAllIn(t, sh.dir)
}

func TestCopyChoosesAContainer(t *testing.T) {
	s := newSite(t)
	pod := s.ref("v1", "Pod", "pair")
	s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: pair, annotations: {lab.test/end-after: never}},
		spec: {initContainers: [{name: init, image: app}], containers: [{name: a, image: app}, {name: b, image: app}]}}`, s.namespace)
	lab.Eventually(t, "the init container runs", func() bool { return s.Get(t, pod).Get("status.initContainerStatuses.0.state.running").Exists() })
	task := s.here().With(lab.Args{"pod": "pair", "content": "text", "remote_path": "file"})
	s.refuses("k8s_cp", task, "lookup", "several containers (a, b); give container")
	s.refuses("k8s_cp", task.With(lab.Args{"container": "a"}), "lookup", "has not started (PodInitializing")
	expectWarning(t, s.run("k8s_cp", task, lab.Args{"container": "a"}, lab.CheckMode).Changed(t), "has not started")
	s.run("k8s_cp", task, lab.Args{"container": "init"}, s.as(`{apiGroups: [""], resources: [pods/exec], verbs: [get, create]}`)).Changed(t)
	files{"file": "text"}.areAllIn(t, s.Kubelet.Dir(pod, "init"))
}

func TestCopyInCheckModeWritesNothing(t *testing.T) {
	sh := newShell(t)
	tree := files{"data/a": "a"}
	local := tree.makeIn(t, t.TempDir())
	tree.makeIn(t, sh.dir)
	for _, result := range []lab.Result{
		sh.put(local+"/data", "new/copy", lab.CheckMode), sh.write("b", "data/a", lab.CheckMode), sh.fetch("data", local+"/new/copy", lab.CheckMode),
	} {
		result.Changed(t).Expect(t, lab.Args{"change_applied": false, "warnings": nil})
	}
	expectWarning(t, sh.put(local+"/later", "x", lab.CheckMode).Changed(t), "later was not found")
	expectWarning(t, sh.fetch("later", local, lab.CheckMode).Changed(t), "later was not found")
	expectWarning(t, sh.write("a", "x", lab.CheckMode, lab.Args{"pod": "later"}).Changed(t), "later was not found")
	sh.write("a", "data", lab.CheckMode).Failed(t, "validate", "is a folder")
	tree.areAllIn(t, local)
	tree.areAllIn(t, sh.dir)
}

func TestCopyKeepsOrGivesModesAndOwners(t *testing.T) {
	sh := newShell(t)
	local := files{"open": "new", "private": "old", "data/a": "a"}.makeIn(t, t.TempDir())
	files{"kept": "old", "text": "old", "given": "old", "data/": ""}.makeIn(t, sh.dir)
	owned := []string{sh.dir + "/kept", sh.dir + "/text", local + "/private", local + "/open"}
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
	}
	for _, path := range owned {
		lab.Must(t, os.Chown(path, owner, -1))
		lab.Must(t, os.Chmod(path, 0o640))
	}
	lab.Must(t, os.Chmod(local+"/open", 0o777))
	lab.Must(t, os.Chmod(sh.dir+"/data", 0o711))
	sh.wrap("tar", `umask 022; exec "$real" "$@"`)

	loose := lab.Args{"no_preserve": true}
	for _, result := range []lab.Result{
		sh.put(local+"/open", "given"), sh.put(local+"/open", "kept", loose), sh.put(local+"/open", "plain", loose), sh.put(local+"/data", "."),
		sh.write("new", "text"), sh.write("new", "secret"), sh.fetch("given", local+"/private"), sh.fetch("secret", local+"/secret"),
	} {
		result.Changed(t)
	}
	for name, mode := range map[string]fs.FileMode{"given": 0o777, "kept": 0o640, "plain": 0o755, "data": 0o711, "text": 0o640, "secret": 0o600} {
		expectMode(t, sh.dir+"/"+name, mode)
	}
	expectMode(t, local+"/private", 0o640)
	expectMode(t, local+"/secret", 0o600)
	for _, path := range append(owned, sh.dir+"/given", sh.dir+"/plain", sh.dir+"/secret") {
		info, err := os.Stat(path)
		lab.Must(t, err)
		want := owner
		if slices.Contains([]string{"plain", "secret"}, info.Name()) {
			want = os.Getuid()
		}
		if got := int(info.Sys().(*syscall.Stat_t).Uid); got != want || lab.ReadFile(t, path) != "new" {
			t.Errorf("%s belongs to %d, want %d, and has %q", path, got, want, lab.ReadFile(t, path))
		}
	}
}

func TestCopyAndLinks(t *testing.T) {
	sh := newShell(t)
	files{"real": "kept", "link": "->real", "lib/": "", "app/lib": "->../lib"}.makeIn(t, sh.dir)
	local := files{"app/lib/a": "a", "app/out": "->../real"}.makeIn(t, t.TempDir())
	lab.Must(t, syscall.Mkfifo(local+"/app/pipe", 0o600))
	sh.write("new", "link").Changed(t)
	expectWarning(t, sh.put(local+"/app", ".").Changed(t), "not copied", "pipe")
	files{"real": "kept", "link": "new", "lib/a": "a", "app/lib": "->../lib", "app/out": "->../real"}.areAllIn(t, sh.dir)

	lab.Must(t, os.Link(sh.dir+"/real", sh.dir+"/app/one"))
	lab.Must(t, os.Link(sh.dir+"/real", sh.dir+"/app/two"))
	back := t.TempDir()
	expectWarning(t, sh.fetch("app/", back).Changed(t), "lead out of the folder", "lib", "out")
	files{"one": "kept", "two": "kept"}.areAllIn(t, back)
}

func TestAnUploadFollowsNoLinkOutOfItsDestination(t *testing.T) {
	sh := newShell(t)
	there := files{"site-data/": "", "site/app/lib": "->../../site-data", "site/whole": "->../site-data"}
	there.makeIn(t, sh.dir)
	local := files{"app/lib/a": "a", "app/b": "b", "whole/c": "c"}.makeIn(t, t.TempDir())
	for _, source := range []string{"/app", "/whole"} {
		sh.put(local+source, "site").Failed(t, "upload", "leads out of the destination").Expect(t, lab.Args{"changed": false})
		there.areAllIn(t, sh.dir)
	}
	sh.put(local+"/whole/", "site/whole").Changed(t)
	files{"c": "c"}.areAllIn(t, sh.dir+"/site-data")
}

func TestCopyKeepsContentOutOfSight(t *testing.T) {
	sh := newShell(t)
	for _, more := range []lab.Args{
		nil, {"remote_path": "file/below"}, {"remote_path": nil}, {"state": "sideways"}, {"unknown": 1}, {"local_path": "x"},
		{"content": lab.Args{"password": "hunter2"}, "pod": "none"},
	} {
		r := sh.launch("k8s_cp", sh.target, lab.DiffMode, lab.Args{"content": "hunter2", "remote_path": "file"}, more)
		if shown := r.finish().Raw + lab.ReadFile(t, r.log); strings.Contains(shown, "hunter2") {
			t.Errorf("the content shows in %s", shown)
		}
	}
	files{"file": "hunter2"}.areAllIn(t, sh.dir)
}
