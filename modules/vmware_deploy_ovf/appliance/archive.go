package appliance

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// mostMembers keeps memory bounded, whatever the archive holds.
const mostMembers = 1000

// member is where a file lies in an archive.
type member struct {
	offset, size int64
	// unusable says why it cannot be read as a plain file.
	unusable error
}

// archive is the table of contents of an OVA. Its names are only keys here: nothing is ever unpacked to a disk.
type archive struct {
	members map[string]member
	// descriptor is the name of the first OVF, and manifest is empty if there is none. texts has the content of both.
	descriptor, manifest string
	texts                map[string][]byte
}

func isArchive(head []byte) bool {
	const magicAt = 257
	return len(head) > magicAt && strings.HasPrefix(string(head[magicAt:]), "ustar")
}

// readArchive goes through every header, so that an archive that is cut short or lacks a disk is refused before any write.
func readArchive(file *cursor) (*archive, error) {
	contents := &archive{members: map[string]member{}, texts: map[string][]byte{}}
	reader := tar.NewReader(file)
	for range mostMembers {
		header, err := reader.Next()
		switch {
		case err == io.EOF && contents.descriptor == "": //nolint:errorlint // A wrapped EOF is a failure.
			return nil, errors.New("it holds no .ovf file")
		case err == io.EOF: //nolint:errorlint // As above.
			return contents, nil
		case err == nil:
			err = contents.add(header, file.position, reader)
		}
		if err == io.ErrUnexpectedEOF { //nolint:errorlint // A wrapped one is a connection that broke.
			return nil, errors.New("it is cut short; fetch it again")
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("it holds %d files or more, which no OVA does", mostMembers)
}

func (a *archive) add(header *tar.Header, offset int64, content io.Reader) (err error) {
	name := path.Clean(header.Name)
	// macOS adds a file of attributes, named ._name, to each.
	if header.Typeflag == tar.TypeDir || strings.HasPrefix(path.Base(name), "._") {
		return nil
	}
	if len(name) > 1024 {
		return errors.New("it holds a file whose name has more than 1024 bytes")
	}
	if _, repeated := a.members[name]; repeated {
		return fmt.Errorf("it holds %q twice", name)
	}
	entry := member{offset: offset, size: header.Size}
	if header.Typeflag != tar.TypeReg || header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.realsize"] != "" {
		entry.unusable = errors.New("the archive has it as a link or a sparse file; pack it as a plain one")
	}
	a.members[name] = entry
	switch extension := strings.ToLower(path.Ext(name)); {
	case entry.unusable != nil:
	case extension == ".ovf" && a.descriptor == "":
		a.descriptor = name
		a.texts[name], err = readText(content)
	case extension == ".mf" && a.manifest != "":
		return fmt.Errorf("it holds two manifests, %q and %q", a.manifest, name)
	case extension == ".mf":
		a.manifest = name
		a.texts[name], err = readText(content)
	}
	return err
}

// beside finds a file by its path from the descriptor's folder.
func (a *archive) beside(name string) (member, error) {
	entry, found := a.members[path.Join(path.Dir(a.descriptor), name)]
	if !found {
		return entry, fs.ErrNotExist
	}
	return entry, entry.unusable
}
