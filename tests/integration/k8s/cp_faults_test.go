package k8s_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/tests/lab"
	"settle/tests/lab/kubelab/kubelet"
)

// oldAndNew has a small tree in the pod and a large one of the same names here, or the other way round.
func oldAndNew(t *testing.T, oldAt, newAt string) files {
	files{"data/a": "new", "data/big": noise(24 << 20)}.makeIn(t, newAt)
	old := files{"data/a": "old", "data/big": "old"}
	old.makeIn(t, oldAt)
	return old
}

// awaitNoStage is for a script that cleans up after the task has ended.
func (sh *shell) awaitNoStage() {
	lab.Eventually(sh.t, "the stage is gone", func() bool {
		top, _ := filepath.Glob(sh.dir + "/.settle-*")
		inner, _ := filepath.Glob(sh.dir + "/*/.settle-*")
		return len(top)+len(inner) == 0
	})
}

// stoppedMidway cancels the run once a part of its copy has passed.
func (sh *shell) stoppedMidway(args lab.Args) lab.Result {
	ctx, cancel := context.WithCancelCause(sh.t.Context())
	defer cancel(nil)
	way := sh.through(relay{after: 1 << 20, midway: func() bool {
		cancel(ansible.Cancelled("by SIGTERM"))
		return true
	}})
	output, _ := sh.module("k8s_cp").Execute(ctx, strings.NewReader(lab.JSON(sh.t, sh.connection.With(args, way))))
	return lab.Result{Result: gjson.ParseBytes(output)}
}

var untouched = lab.Args{"changed": false, "result": nil}

func TestBrokenUploadLeavesTheOldFiles(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	old := oldAndNew(t, sh.dir, local)
	expectOld := func(result lab.Result, phrases ...string) {
		t.Helper()
		result.Failed(t, "upload", phrases...).Expect(t, untouched)
		sh.awaitNoStage()
		old.areAllIn(t, sh.dir)
	}
	cut := sh.through(cutAfter(1 << 20))
	expectOld(sh.put(local+"/data", ".", cut), "was lost")
	expectOld(sh.put(local+"/data/big", "new/folder/big", cut), "was lost")
	expectOld(sh.stoppedMidway(sh.copyArgs("to_pod", local+"/data/big", "data/big")), "stopped by SIGTERM")

	sh.wrap("tar", `"$real" "$@"; echo 'tar: Error is not recoverable' >&2; exit 2`)
	expectOld(sh.write("new", "data/a"), "exit code 2", "not recoverable")
	// An archive that ends between two files is no error to tar.
	sh.wrap("tar", `head -c 1024 | "$real" "$@"`)
	expectOld(sh.write("new", "data/a"), "cut short")
	// A limit on the size of files stands in for a full disk.
	sh.wrap("tar", `trap '' XFSZ; ulimit -f 100; exec "$real" "$@"`)
	expectOld(sh.put(local+"/data", "."), "exit code 2", "big")
}

func TestUploadSaysWhyThoughTheNodeHangsUp(t *testing.T) {
	sh, local, held := newShell(t), t.TempDir(), t.TempDir()
	old := oldAndNew(t, sh.dir, local)
	sh.wrap("tar", `case $1 in -x*) echo 'tar: No space left on device' >&2; exit 2 ;; esac; exec "$real" "$@"`)
	for _, c := range []struct{ passedOn, words string }{
		// A node drops what a script printed just before it ended with input on its way.
		{`[ -n "$(find out -newermt '0.5 seconds ago')" ] || { cat err >&2; cat out; }`, "exit code 2"},
		{`cat err >&2`, "the container had said"},
	} {
		sh.wrap("sh", flow(`case $2 in *'cut short'*) ;; *) exec "$real" "$@" ;; esac
			"$real" "$@" >%[1]s/out 2>%[1]s/err; cd %[1]s; %[2]s; exit %[3]d`, held, c.passedOn, kubelet.NodeLost))
		sh.put(local+"/data", ".").Failed(t, "upload", c.words, "No space left on device").Expect(t, untouched)
		old.areAllIn(t, sh.dir)
	}
}

func TestBrokenUploadToOnlyTarLeavesTheOldFiles(t *testing.T) {
	sh, local := shellOn(newSite(t), true), t.TempDir()
	old := oldAndNew(t, sh.dir, local)
	sh.wrap("tar", `trap '' XFSZ; ulimit -f 100; exec "$real" "$@"`)
	sh.put(local+"/data", ".").Failed(t, "upload", "exit code 2")
	old.areAllIn(t, sh.dir)
	sh.wrap("tar", flow(`case $1 in -x*) trap '' XFSZ; ulimit -f 100; "$real" "$@"; exit %d ;; esac; exec "$real" "$@"`, kubelet.NodeLost))
	sh.put(local+"/data", ".").Failed(t, "upload", "was lost")
	old.areAllIn(t, sh.dir)
}

func TestBrokenDownloadLeavesTheOldFiles(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	old := oldAndNew(t, local, sh.dir)
	expectOld := func(result lab.Result, phrases ...string) {
		t.Helper()
		result.Failed(t, "download", phrases...).Expect(t, untouched)
		old.areAllIn(t, local)
	}
	cut := sh.through(cutAfter(1 << 20))
	expectOld(sh.fetch("data", local, cut), "was lost")
	expectOld(sh.fetch("data/big", local+"/data/big", cut), "was lost")
	expectOld(sh.fetch("data/big", local+"/new/folder/big", cut), "was lost")
	expectOld(sh.stoppedMidway(sh.copyArgs("from_pod", local, "data")), "stopped by SIGTERM")

	sh.wrap("cat", `echo half; echo 'cat: Input/output error' >&2; exit 1`)
	expectOld(sh.fetch("data/a", local+"/data/a"), "exit code 1", "Input/output error")
	sh.wrap("tar", `"$real" -cf - -C data ./a; echo 'tar: ./b: Cannot open' >&2; exit 2`)
	expectOld(sh.fetch("data", local), "exit code 2", "Cannot open")

	sh.wrap("tar", `"$real" -cf - -C data ./a | head -c 1024`)
	expectOld(sh.fetch("data", local), "ended early")
	sh.wrap("tar", flow(`"$real" "$@"; exit %d`, kubelet.NodeLost))
	expectOld(sh.fetch("data", local), "was lost")
	sh.wrap("sh", flow(`case $2 in *'cat "$1"'*) echo half; exit %d ;; *) exec "$real" "$@" ;; esac`, kubelet.NodeLost))
	expectOld(sh.fetch("data/a", local+"/data/a"), "ended early")
}

func TestDownloadOfFilesInUseWarns(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	tree := files{"logs/a": "a"}
	tree.makeIn(t, sh.dir)
	sh.wrap("tar", `"$real" "$@"; echo 'tar: ./a: file changed as we read it' >&2; exit 1`)
	expectWarning(t, sh.fetch("logs", local).Changed(t), "./a: file changed")
	tree.areAllIn(t, local)
}

// unshared runs a program in namespaces of its own, after a script that may mount. It then has no privileges, even as root.
func unshared(t *testing.T, setUp string) []string {
	command := []string{lab.SystemTool(t, "util-linux", "unshare"), "-Urm", "/bin/sh", "-ec", setUp + `; exec unshare -U "$@"`, "sh"}
	if output, err := exec.Command(command[0], "-Urm", "unshare", "-U", "true").CombinedOutput(); err != nil {
		lab.Unavailable(t, "this test needs user namespaces: %s", output)
	}
	return command
}

// awkward has a folder that is not writable, and what to mount on a file and on a folder.
func awkward(t *testing.T, top string) (before files, mounts string) {
	before = files{"locked/file": "old", "app/file": "hidden", "app/volume/": "", "app/tiny/": "", "mounted/file": "old", "mounted/volume/a": "old"}
	before.makeIn(t, top)
	lab.Must(t, os.Chmod(top+"/locked", 0o555))
	t.Cleanup(func() { _ = os.Chmod(top+"/locked", 0o755) })
	return before, "cd " + top + "; mount --bind mounted/file app/file; mount --bind mounted/volume app/volume; mount -t tmpfs -o size=64k none app/tiny"
}

func testAwkwardPlaces(t *testing.T, op, source, top string, want files, copyTo func(from, to string) lab.Result) {
	files{"app/file": "new", "app/volume/a": "new", "app/volume/sub/b": "new", "big/tiny/big": noise(1 << 20)}.makeIn(t, source)
	copyTo("app", "").Changed(t)
	copyTo("app/file", "locked/file").Changed(t)
	copyTo("app/file", "locked/other").Failed(t, op, "locked").Expect(t, untouched)
	copyTo("big/tiny/big", "app/tiny").Failed(t, op).Expect(t, untouched)
	copyTo("big/", "app").Failed(t, op, "space left").Expect(t, untouched)
	for _, name := range []string{"locked/file", "mounted/file", "mounted/volume/a", "mounted/volume/sub/b"} {
		want[name] = "new"
	}
	want.areAllIn(t, top)
}

func TestUploadToMountsAndLockedFolders(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	before, mounts := awkward(t, sh.dir)
	sh.wrap("sh", `exec '`+strings.Join(unshared(t, mounts), `' '`)+`' "$real" "$@"`)
	testAwkwardPlaces(t, "upload", local, sh.dir, before, func(from, to string) lab.Result { return sh.put(local+"/"+from, "./"+to) })
}

func TestDownloadToMountsAndLockedFolders(t *testing.T) {
	sh, local := newShell(t), t.TempDir()
	before, mounts := awkward(t, local)
	argv := append(unshared(t, mounts), lab.Bundle(t), "k8s_cp")
	testAwkwardPlaces(t, "download", sh.dir, local, before, func(from, to string) lab.Result {
		command := exec.Command(argv[0], argv[1:]...)
		command.Env = append(lab.Environment(t), "TMPDIR="+t.TempDir())
		command.Stdin = strings.NewReader(lab.JSON(t, sh.connection.With(sh.copyArgs("from_pod", local+"/"+to, from))))
		output, _ := command.Output()
		return lab.Result{Result: gjson.ParseBytes(output)}
	})
}

func TestFileThatIsWrittenInPlaceGetsItsOldContentBack(t *testing.T) {
	sh := newShell(t)
	before, mounts := awkward(t, sh.dir)
	sh.wrap("sh", `exec '`+strings.Join(unshared(t, mounts), `' '`)+`' "$real" "$@"`)
	sh.wrap("cat", `trap '' XFSZ; ulimit -f 1; exec "$real" "$@"`)
	sh.write(strings.Repeat("a", 10_000), "app/file").Failed(t, "upload", "too large").Expect(t, untouched)
	before.areAllIn(t, sh.dir)
}

func TestUploadThatFailsAfterAFileIsChanged(t *testing.T) {
	sh := newShell(t)
	_, mounts := awkward(t, sh.dir)
	sh.wrap("sh", `exec '`+strings.Join(unshared(t, mounts), `' '`)+`' "$real" "$@"`)
	local := files{"app/sub/a": "new", "app/tiny/big": noise(1 << 20)}.makeIn(t, t.TempDir())
	files{"app/sub/a": "old"}.makeIn(t, sh.dir)
	sh.put(local+"/app", ".").Failed(t, "upload", "other files were copied").Expect(t, lab.Args{"changed": true, "ops.0.partial": true})
	files{"a": "new"}.areAllIn(t, sh.dir+"/app/sub")
}

func TestCopyDoesNotHoldAFileInMemory(t *testing.T) {
	const size = 96 << 20
	sh, local := newShell(t), t.TempDir()
	lab.Must(t, os.Truncate(lab.WriteFile(t, local+"/data/big", ""), size))
	for _, args := range []lab.Args{
		sh.copyArgs("to_pod", local+"/data", "."), sh.copyArgs("from_pod", local+"/folder", "data"), sh.copyArgs("from_pod", local+"/big", "data/big"),
	} {
		result, peak := lab.PeakMemory(t, "k8s_cp", sh.Args().With(args))
		if result.Changed(t); peak > 60e6 {
			t.Errorf("%v took %d MB", args, peak/1e6)
		}
	}
	for _, path := range []string{"/folder/big", "/big"} {
		if info, err := os.Stat(local + path); err != nil || info.Size() != size {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}
