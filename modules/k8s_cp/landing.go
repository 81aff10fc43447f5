package k8scp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// landing is where a download goes: to name, below the folder base, which exists.
type landing struct{ base, name string }

// landingAt puts the copy inside local if that is a folder, and otherwise in its place. It follows local if that is
// a link, since the task names it.
func landingAt(local, name string, isFolder bool) (landing, error) {
	info, err := os.Stat(local)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !isFolder && strings.HasSuffix(local, "/"):
		return belowExisting(local + name)
	case errors.Is(err, fs.ErrNotExist):
		return belowExisting(local)
	case err != nil:
		return landing{}, fmt.Errorf("cannot use local_path: %w", err)
	case !info.IsDir() && isFolder:
		return landing{}, fmt.Errorf("local_path %s is a file, which a folder does not replace", local)
	case !info.IsDir() && !info.Mode().IsRegular():
		return landing{}, fmt.Errorf("local_path %s is neither a file nor a folder", local)
	}
	resolved, err := filepath.EvalSymlinks(local)
	if err != nil || !info.IsDir() {
		return landing{filepath.Dir(resolved), filepath.Base(resolved)}, err
	}
	if inner, err := os.Lstat(filepath.Join(resolved, name)); err == nil && inner.IsDir() && isFolder {
		return landing{filepath.Join(resolved, name), "."}, nil
	}
	return landing{resolved, name}, nil
}

func belowExisting(local string) (landing, error) {
	for folder, rest := local, ""; ; {
		var name string
		folder, name = filepath.Split(strings.TrimRight(folder, "/"))
		if name == ".." || name == "" {
			return landing{}, fmt.Errorf("local_path %s leads through a folder that does not exist", local)
		}
		rest = path.Join(name, rest)
		if base, err := filepath.EvalSymlinks(cmp.Or(folder, ".")); !errors.Is(err, fs.ErrNotExist) {
			return landing{base, rest}, err
		}
	}
}

// receive has fill stage the copy, and then moves it into place. partial says that a failure came after the first move.
func (l landing) receive(fill func(*stage) error) (partial bool, err error) {
	m := &mover{stage: stageName()}
	if m.to, err = os.OpenRoot(l.base); err != nil {
		return false, err
	}
	defer func() { _ = m.to.Close() }()
	m.aside = filepath.Join(l.base, m.stage)
	if err := os.Mkdir(m.aside, 0o700); err != nil {
		// What the copy replaces may be writable all the same.
		m.aside = filepath.Join(os.TempDir(), m.stage)
		if _, missing := m.to.Lstat(l.name); missing != nil || os.Mkdir(m.aside, 0o700) != nil {
			return false, err
		}
	}
	defer func() { _ = os.RemoveAll(m.aside) }()
	if err := os.Mkdir(filepath.Join(m.aside, "tree"), 0o700); err != nil {
		return false, err
	}
	if m.from, err = os.OpenRoot(filepath.Join(m.aside, "tree")); err != nil {
		return false, err
	}
	defer func() { _ = m.from.Close() }()

	if err := fill(&stage{root: m.from, top: l.name, folders: map[string]bool{}}); err != nil {
		return false, err
	}
	if err := m.each(".", m.check); err != nil {
		return false, err
	}
	if err = m.each(".", m.move); err != nil && m.changed {
		return true, fmt.Errorf("%w; other files were copied", err)
	}
	return false, err
}

// mover takes each name from the stage to the same name in the destination.
type mover struct {
	from, to *os.Root
	// aside is the path of the folder, named stage, that holds from.
	stage, aside string
	changed      bool
}

func (m *mover) each(folder string, visit func(name string, staged fs.FileInfo) error) error {
	opened, err := m.from.Open(folder)
	if err != nil {
		return err
	}
	names, err := opened.Readdirnames(0)
	_ = opened.Close()
	for i := 0; i < len(names) && err == nil; i++ {
		var staged fs.FileInfo
		name := path.Join(folder, names[i])
		if staged, err = m.from.Lstat(name); err == nil {
			err = visit(name, staged)
		}
	}
	return err
}

// check refuses what cannot be placed, before anything is. A file that is replaced passes on its owner and mode.
func (m *mover) check(name string, staged fs.FileInfo) error {
	old, err := m.to.Lstat(name)
	switch shown := filepath.Join(m.to.Name(), name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case staged.IsDir() && old.IsDir():
		return m.each(name, m.check)
	case staged.IsDir():
		return fmt.Errorf("%s is a file or a link, and in the way of a folder", shown)
	case !old.Mode().IsRegular() && old.Mode().Type() != fs.ModeSymlink:
		return fmt.Errorf("%s is a folder or a special file, and in the way of a file", shown)
	case staged.Mode().IsRegular() && old.Mode().IsRegular():
		return takeOver(m.from, name, old)
	}
	return nil
}

// takeOver gives a file the owner of another, as far as this user may, and its mode.
func takeOver(root *os.Root, name string, other fs.FileInfo) error {
	owner := other.Sys().(*syscall.Stat_t)
	if root.Lchown(name, int(owner.Uid), int(owner.Gid)) != nil {
		_ = root.Lchown(name, -1, int(owner.Gid))
	}
	return root.Chmod(name, other.Mode().Perm())
}

func (m *mover) move(name string, staged fs.FileInfo) error {
	if old, err := m.to.Lstat(name); err == nil && old.IsDir() {
		return m.each(name, m.move)
	}
	err := m.to.Rename(path.Join(m.stage, "tree", name), name)
	if err != nil {
		// The stage is on another file system, or the name is a mount point.
		err = m.carry(name, staged)
	}
	m.changed = m.changed || err == nil
	return err
}

// carry copies an entry to a name beside its place, and renames it there.
func (m *mover) carry(name string, staged fs.FileInfo) error {
	near := path.Join(path.Dir(name), m.stage+".new")
	defer func() { _ = m.to.Remove(near) }()
	switch staged.Mode().Type() {
	case fs.ModeDir:
		if err := m.to.Mkdir(name, staged.Mode().Perm()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		m.changed = true
		return m.each(name, m.move)
	case fs.ModeSymlink:
		target, err := m.from.Readlink(name)
		if err == nil {
			err = m.to.Symlink(target, near)
		}
		if err != nil {
			return err
		}
		return m.to.Rename(near, name)
	}
	file, err := m.to.OpenFile(near, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		if err := cmp.Or(m.pour(name, file), file.Close(), takeOver(m.to, near, staged)); err != nil {
			return err
		}
		err = m.to.Rename(near, name)
	}
	// A file with another hard link is also somewhere else.
	if old, oldErr := m.to.Lstat(name); err != nil && oldErr == nil && old.Mode().IsRegular() && old.Sys().(*syscall.Stat_t).Nlink == 1 {
		return m.overwrite(name)
	}
	return err
}

func (m *mover) pour(name string, into io.Writer) error {
	staged, err := m.from.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(into, staged)
	return cmp.Or(err, staged.Close())
}

// overwrite is for a file that no rename can replace. If it fails, the file gets its old content back.
func (m *mover) overwrite(name string) error {
	file, err := m.to.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	backup, err := os.Create(filepath.Join(m.aside, "old"))
	if err != nil {
		return err
	}
	defer func() { _ = backup.Close() }()
	if _, err := io.Copy(backup, file); err != nil {
		return err
	}
	err = rewrite(file, func() error { return m.pour(name, file) })
	if err != nil && rewrite(file, func() error {
		_, err := io.Copy(file, io.NewSectionReader(backup, 0, 1<<62))
		return err
	}) != nil {
		m.changed = true
	}
	return err
}

func rewrite(file *os.File, fill func() error) error {
	_, err := file.Seek(0, io.SeekStart)
	if err = cmp.Or(err, file.Truncate(0)); err != nil {
		return err
	}
	return cmp.Or(fill(), file.Sync())
}
