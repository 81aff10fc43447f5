package k8scp

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
)

func (o *options) download(ctx context.Context, r *remote) error {
	source := parseRemote(o.RemotePath)
	seen, err := r.survey(ctx, source)
	if err != nil {
		return err
	}
	if !seen.exists {
		return ansible.Missing(fmt.Errorf("remote_path %s was not found in %s, or is closed to its user", o.RemotePath, r))
	}
	name := nameWithin(o.RemotePath)
	if !seen.isFolder {
		name = source[len(source)-1]
	}
	place, err := landingAt(*o.LocalPath, name, seen.isFolder)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	return apply(ctx, r.run, opDownload, filepath.Join(place.base, place.name), func(ctx context.Context) (bool, error) {
		runlog.State(ctx, "copying from "+o.RemotePath)
		partial, err := place.receive(func(into *stage) error { return r.fetch(ctx, source.String(), seen, into) })
		if err != nil {
			err = fmt.Errorf("cannot copy %s from %s to %s: %w", o.RemotePath, r, *o.LocalPath, err)
		}
		if !partial {
			return false, ansible.Refused(err)
		}
		return true, err
	})
}

func (r *remote) fetch(ctx context.Context, source string, seen survey, into *stage) (err error) {
	switch {
	case !seen.isFolder:
		// Unlike tar, cat also reads a file that does not know its size, such as one in /proc.
		return into.addFile(".", seen.mode, func(w io.Writer) error { return r.cat(ctx, source, seen, w) })
	case seen.has("tar"):
		err = r.fetchArchive(ctx, source, into)
	default:
		err = r.fetchEach(ctx, source, seen, into)
	}
	if err == nil {
		warnOfSkipped(r.run, into.outward, "they are links that may lead out of the folder")
		warnOfSkipped(r.run, into.special, "they are no plain files")
	}
	return err
}

func (r *remote) cat(ctx context.Context, source string, seen survey, w io.Writer) error {
	c := producer("cat", source)
	if seen.shell {
		c = script(`cat "$1"`, source)
	}
	err := r.read(ctx, c.into(w))
	if lacksProgram(err) {
		return r.lacks("cat", "to read a file")
	}
	return err
}

func (r *remote) fetchArchive(ctx context.Context, source string, into *stage) error {
	reader, writer := io.Pipe()
	unpacked := make(chan error, 1)
	r.run.Go(func() {
		defer close(unpacked)
		defer func() { _ = reader.Close() }()
		err := into.unpack(tar.NewReader(reader))
		if err == nil {
			_, _ = io.Copy(io.Discard, reader)
		}
		_ = reader.CloseWithError(err)
		unpacked <- err
	})
	err := r.read(ctx, producer("tar", "-cf", "-", "-C", source, ".").into(writer))
	// With a plain end, the reader would take an archive that is cut between two files for a whole one.
	_ = writer.CloseWithError(errNodeLost)
	unpackErr := <-unpacked
	if exit := exitOf(err); exit != nil && onlyGrew(exit) {
		r.run.Warn("Files were written to while they were copied (%v).", err)
	} else if err != nil {
		return err
	}
	return unpackErr
}

// onlyGrew reports that GNU tar has no other complaint than files which were in use, as logs are.
func onlyGrew(exit *exitError) bool {
	return exit.code == 1 && !slices.ContainsFunc(strings.Split(strings.TrimSpace(exit.stderr), "\n"), func(line string) bool {
		return !strings.HasSuffix(line, "file changed as we read it") && !strings.HasSuffix(line, "socket ignored")
	})
}

// listScript prints a letter for each entry's kind, its path, and a NUL. It needs no other program.
const listScript = `
list() {
	[ -r "$1" ] && [ -x "$1" ] || { printf 'cannot read %s\n' "$1" >&2; exit 1; }
	for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
		if [ -f "$entry" ]; then printf 'f%s\000' "$entry"
		elif [ -d "$entry" ] && [ ! -h "$entry" ]; then printf 'd%s\000' "$entry" && list "$entry"
		elif [ -e "$entry" ] || [ -h "$entry" ]; then printf 'o%s\000' "$entry"
		fi
	done
}
list "$1"`

// fetchEach does without tar, at the cost of a command for each file.
func (r *remote) fetchEach(ctx context.Context, source string, seen survey, into *stage) error {
	top := source + "/."
	listing, err := r.list(ctx, top, seen)
	if err == nil {
		err = into.addFolder(".", 0o777)
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if err != nil || entry == "" {
			break
		}
		kind, whole := entry[0], entry[1:]
		name := path.Clean("." + strings.TrimPrefix(whole, top))
		switch kind {
		case 'd':
			err = into.addFolder(name, 0o777)
		case 'f':
			err = into.addFile(name, 0o666, func(w io.Writer) error { return r.cat(ctx, whole, seen, w) })
		default:
			into.special = append(into.special, name)
		}
	}
	return err
}

func (r *remote) list(ctx context.Context, top string, seen survey) (string, error) {
	if seen.shell {
		return r.text(ctx, script(listScript, top))
	}
	var listing strings.Builder
	for _, kind := range [][2]string{{"d", "-type d"}, {"f", "-type f"}, {"o", "! -type d ! -type f"}} {
		found, err := r.text(ctx, producer(slices.Concat([]string{"find", top}, strings.Fields(kind[1]), []string{"-print0"})...))
		if lacksProgram(err) {
			return "", r.lacks("tar, sh or find", "to list a folder")
		}
		if err != nil {
			return "", err
		}
		for name := range strings.SplitAfterSeq(found, "\x00") {
			if name != "" {
				listing.WriteString(kind[0] + name)
			}
		}
	}
	return listing.String(), nil
}

// unpack stages an archive.
func (s *stage) unpack(archive *tar.Reader) error {
	buffer := make([]byte, 32<<10)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch name, mode := path.Clean(header.Name), header.FileInfo().Mode().Perm(); header.Typeflag {
		case tar.TypeDir:
			err = s.addFolder(name, mode)
		case tar.TypeReg, tar.TypeGNUSparse:
			err = s.addFile(name, mode, func(w io.Writer) error {
				// As an *os.File, w would make a buffer of its own for each file.
				_, err := io.CopyBuffer(struct{ io.Writer }{w}, archive, buffer)
				return err
			})
		case tar.TypeSymlink:
			err = s.addSymlink(name, header.Linkname)
		case tar.TypeLink:
			err = s.addHardLink(name, path.Clean(header.Linkname))
		default:
			s.special = append(s.special, name)
		}
		if err != nil {
			return err
		}
	}
}
