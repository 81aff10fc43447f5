package k8scp

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func file(name string) item { return textItem("new").named(name) }

func link(kind byte, name, target string) item {
	return item{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target}}
}

func listing(t *testing.T, top string) string {
	var entries []string
	must(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(top, path)
		if target, err := os.Readlink(path); err == nil {
			entries = append(entries, name+">"+strings.TrimPrefix(target, top))
		} else if !entry.IsDir() {
			content, _ := os.ReadFile(path)
			entries = append(entries, name+"="+string(content))
		}
		return err
	}))
	return strings.Join(entries, " ")
}

func TestDownloadStaysInItsDestination(t *testing.T) {
	const (
		existing = "in/hard=old in/soft>../out/file in/way>../out"
		outside  = " out/file=old"
	)
	for _, c := range []struct {
		name          string
		items         []item
		failure, want string
	}{
		{"a name that climbs", []item{file("a"), file("../out/file")}, "leads out", existing},
		{"a name that climbs later", []item{file("a/../../out/file")}, "leads out", existing},
		{"an absolute name", []item{file("TOP/out/file")}, "leads out", existing},
		{"a hard link that climbs", []item{link(tar.TypeLink, "a", "../out/file")}, "leads out", existing},
		{"an absolute hard link", []item{link(tar.TypeLink, "a", "TOP/out/file")}, "leads out", existing},
		{"a file below its own link", []item{link(tar.TypeSymlink, "a", "way"), file("a/file")}, "exists", existing},
		{"a file over its own link", []item{link(tar.TypeSymlink, "a", "soft"), file("a")}, "exists", existing},
		{"a file below an existing link", []item{file("a"), file("way/file")}, "in the way of a folder", existing},
		{"files over existing links", []item{file("hard"), file("soft"), file("way")}, "", "in/hard=new in/soft=new in/way=new"},
		{"links that lead out", []item{
			link(tar.TypeSymlink, "a", "../out"), file("a/file"), link(tar.TypeSymlink, "b", "TOP/out"),
			link(tar.TypeSymlink, "c/up", ".."), link(tar.TypeSymlink, "d", "c/up/.."), link(tar.TypeLink, "e", "c/up"),
		}, "", "in/a/file=new in/c/up>.. " + existing},
		{"the copy itself as a link", []item{link(tar.TypeSymlink, ".", "../out"), file("file")}, "", "in/file=new " + existing},
	} {
		t.Run(c.name, func(t *testing.T) {
			top := t.TempDir()
			for _, folder := range []string{"/in", "/out"} {
				must(t, os.Mkdir(top+folder, 0o700))
			}
			must(t, os.WriteFile(top+"/out/file", []byte("old"), 0o600))
			must(t, os.Link(top+"/out/file", top+"/in/hard"))
			must(t, os.Symlink("../out/file", top+"/in/soft"))
			must(t, os.Symlink("../out", top+"/in/way"))
			for i, each := range c.items {
				c.items[i].Name, c.items[i].Linkname = strings.Replace(each.Name, "TOP", top, 1), strings.Replace(each.Linkname, "TOP", top, 1)
			}
			var sent bytes.Buffer
			must(t, (&archive{items: c.items}).write(&sent))

			partial, err := landing{top + "/in", "."}.receive(func(into *stage) error { return into.unpack(tar.NewReader(&sent)) })
			if partial || (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
				t.Errorf("got %v (partial: %v), want %q", err, partial, c.failure)
			}
			if got := listing(t, top); got != c.want+outside {
				t.Errorf("got  %s\nwant %s", got, c.want+outside)
			}
		})
	}
}

func TestSourceThatShrinksFailsTheArchive(t *testing.T) {
	shrunk := file("a")
	shrunk.Size++
	sent := &archive{items: []item{shrunk, file("done")}}
	if err := sent.write(new(bytes.Buffer)); err == nil || !strings.Contains(err.Error(), "became shorter") || sent.reachedLast {
		t.Errorf("got %v, and reached the last item: %v", err, sent.reachedLast)
	}
}
