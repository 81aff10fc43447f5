package k8scp

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"settle/pkg/phrase"
)

// stage holds a download until it is whole. It trusts no name that comes from the pod, and writes through no link.
// Each name that it takes is clean, and is "." for the copy itself.
type stage struct {
	root *os.Root
	// top is the copy's path in root.
	top string
	// folders has those that it has made.
	folders map[string]bool
	// outward and special have the names of what it has left out.
	outward, special []string
}

// prepare makes the folders above a name, and gives its path in root.
func (s *stage) prepare(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("the pod has sent the name %q, which leads out of the folder", phrase.Shorten(name))
	}
	if name == "." {
		return s.top, s.root.MkdirAll(path.Dir(s.top), 0o777)
	}
	return path.Join(s.top, name), s.addFolder(path.Dir(name), 0o777)
}

func (s *stage) addFolder(name string, mode fs.FileMode) error {
	if s.folders[name] {
		return nil
	}
	at, err := s.prepare(name)
	if err == nil && at != "." {
		// This fails if a link has the name.
		err = s.root.Mkdir(at, mode|0o700)
	}
	s.folders[name] = err == nil
	return err
}

func (s *stage) addFile(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	at, err := s.prepare(name)
	if err != nil {
		return err
	}
	file, err := s.root.OpenFile(at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode|0o400)
	if err != nil {
		return err
	}
	return cmp.Or(fill(file), file.Close())
}

func (s *stage) addSymlink(name, target string) error {
	at, err := s.prepare(name)
	if err != nil {
		return err
	}
	// A ".." after a name could climb from wherever another link leads.
	climbsLater := slices.Contains(strings.Split(trimClimb(target), "/"), "..")
	if name == "." || path.IsAbs(target) || climbsLater || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		s.outward = append(s.outward, name)
		return nil
	}
	return s.root.Symlink(target, at)
}

// trimClimb cuts the "." and ".." at the start of a path.
func trimClimb(target string) string {
	for {
		first, rest, _ := strings.Cut(target, "/")
		if first != "." && first != ".." {
			return target
		}
		target = rest
	}
}

func (s *stage) addHardLink(name, original string) error {
	at, err := s.prepare(name)
	if err != nil {
		return err
	}
	if !filepath.IsLocal(original) {
		return fmt.Errorf("the pod has sent a hard link to %q, which leads out of the folder", phrase.Shorten(original))
	}
	original = path.Join(s.top, original)
	if info, err := s.root.Lstat(original); err != nil || !info.Mode().IsRegular() {
		s.special = append(s.special, name)
		return nil
	}
	return s.root.Link(original, at)
}
