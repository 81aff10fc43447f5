package k8scp

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"settle/pkg/ansible"
)

// item is a file, a folder or a link to upload. Its header's name is "." for the source itself.
type item struct {
	tar.Header
	// source is a file's path. Without one, it holds text.
	source, text string
}

func (i item) named(name string) item {
	i.Name = name
	return i
}

func textItem(text string) item {
	return item{text: text, Header: tar.Header{
		Typeflag: tar.TypeReg, Name: ".", Mode: 0o600, Size: int64(len(text)), ModTime: time.Now(), Format: tar.FormatGNU,
	}}
}

// listLocal follows the source if that is a link, and no link below it. It finds what cannot be read before any write.
func listLocal(run *ansible.Run, source string) (items []item, err error) {
	top, err := filepath.EvalSymlinks(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ansible.Missing(fmt.Errorf("local_path %s was not found on the host that runs the task", source))
	}
	var skipped []string
	if err == nil {
		err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name, _ := filepath.Rel(top, path)
			if entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
				skipped = append(skipped, name)
				return nil
			}
			found, err := localItem(path, entry)
			items = append(items, found.named(name))
			return err
		})
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read local_path: %w", err)
	case len(items) == 0:
		return nil, fmt.Errorf("local_path %s is neither a file nor a folder", source)
	}
	warnOfSkipped(run, skipped, "they are pipes, sockets or devices")
	return items, nil
}

func localItem(path string, entry fs.DirEntry) (item, error) {
	var target string
	info, err := entry.Info()
	if err == nil && entry.Type() == fs.ModeSymlink {
		target, err = os.Readlink(path)
	} else if err == nil {
		if err = unix.Access(path, unix.R_OK); err != nil {
			err = &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
	if err != nil {
		return item{}, err
	}
	header, err := tar.FileInfoHeader(info, target)
	if err != nil {
		return item{}, err
	}
	// BusyBox reads long names and large sizes in this format, which has no room for a long user's name.
	const longestOwner = 31
	header.Format, header.AccessTime, header.ChangeTime = tar.FormatGNU, time.Time{}, time.Time{}
	if max(len(header.Uname), len(header.Gname)) > longestOwner {
		header.Uname, header.Gname = "", ""
	}
	if entry.IsDir() {
		// Only then can a user other than root move the folder into place, or clean it up.
		header.Mode |= 0o700
	}
	return item{Header: *header, source: path}, nil
}

func (i item) open() (io.ReadCloser, error) {
	if i.source == "" {
		return io.NopCloser(strings.NewReader(i.text)), nil
	}
	return os.Open(i.source)
}

// archive is a tar file that is written as it is sent.
type archive struct {
	items []item
	// begun and reachedLast say how far write has got.
	begun, reachedLast bool
}

func (a *archive) write(w io.Writer) error {
	a.begun = true
	return a.encode(w, func(at int) (io.ReadCloser, error) {
		a.reachedLast = at == len(a.items)-1
		return a.items[at].open()
	})
}

// size reads no file.
func (a *archive) size() (int64, error) {
	var written counter
	err := a.encode(&written, func(int) (io.ReadCloser, error) { return io.NopCloser(anyBytes{}), nil })
	return written.count, err
}

type anyBytes struct{}

func (anyBytes) Read(buffer []byte) (int, error) { return len(buffer), nil }

func (a *archive) encode(w io.Writer, open func(at int) (io.ReadCloser, error)) error {
	written, buffer := &counter{next: w}, make([]byte, 32<<10)
	writer := tar.NewWriter(written)
	for at, each := range a.items {
		if err := writer.WriteHeader(&each.Header); err != nil {
			return err
		}
		if each.Typeflag != tar.TypeReg {
			continue
		}
		content, err := open(at)
		if err != nil {
			return err
		}
		count, err := io.CopyBuffer(writer, io.LimitReader(content, each.Size), buffer)
		_ = content.Close()
		if err != nil {
			return err
		}
		if count < each.Size {
			return fmt.Errorf("%s became shorter while it was read", each.source)
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	// GNU tar waits for a whole record.
	const record = 10240
	_, err := written.Write(make([]byte, (record-written.count%record)%record))
	return err
}
