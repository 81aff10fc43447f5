// Package appliance reads an OVA or an OVF, from a disk or a web server, in constant memory.
package appliance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// Image is an appliance whose descriptor has been read and checked. It is not safe for concurrent use.
type Image struct {
	Descriptor

	source Source
	// archive is nil for an OVF whose files lie beside it.
	archive *archive
	// sums is nil if there is no manifest, or none is wanted.
	sums manifest
	// readers has a cursor for each file that has been opened, and under "" the archive's.
	readers map[string]*cursor
}

// Load reads an image's descriptor. With verify, it and each file that is read later must match the manifest, if there is one.
func Load(ctx context.Context, source Source, verify bool) (*Image, error) {
	image := &Image{source: source, readers: map[string]*cursor{}}
	name, text, err := image.readDescriptor(ctx)
	if err == nil {
		image.Descriptor, err = parseDescriptor(text)
	}
	if err == nil && verify {
		err = image.readManifest(ctx)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, verifying(name, int64(len(text)), image.sums.sumOf(name, nil), bytes.NewReader(text)))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as an OVA or OVF: %w", source.name, err)
	}
	return image, nil
}

// readDescriptor tells the kind of file by its content, since a URL need not end in .ova.
func (i *Image) readDescriptor(ctx context.Context) (name string, text []byte, err error) {
	file := &cursor{ctx: ctx, open: i.source.open}
	defer func() { _ = file.Close() }()
	head, err := peek(file)
	if err != nil {
		return "", nil, err
	}
	decompress, err := decompressor(head)
	if err != nil {
		return "", nil, err
	}
	if decompress != nil {
		_ = file.Close()
		i.source.open = decompressed(i.source.open, decompress)
		file = &cursor{ctx: ctx, open: i.source.open, cannotJump: true}
		if head, err = peek(file); err != nil {
			return "", nil, err
		}
	}
	if !isArchive(head) {
		if !strings.HasPrefix(strings.TrimSpace(decode(head)), "<") {
			return "", nil, errors.New("it is neither a tar archive nor XML")
		}
		text, err = readText(file)
		return i.source.name, text, err
	}
	if i.archive, err = readArchive(file); err != nil {
		return "", nil, err
	}
	i.readers[""] = &cursor{open: i.source.open, size: file.size, cannotJump: file.cannotJump}
	return path.Base(i.archive.descriptor), i.archive.texts[i.archive.descriptor], nil
}

// peek reads a file's first bytes, and goes back to its start without a new request.
func peek(file *cursor) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(file, 512))
	if err == nil && file.current != nil {
		file.current.Reader, file.current.start = io.MultiReader(bytes.NewReader(head), file.current.Reader), 0
	}
	file.position = 0
	return head, err
}

func (i *Image) readManifest(ctx context.Context) error {
	name, text, err := i.findManifest(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		i.sums, err = parseManifest(decode(text))
	}
	if err != nil {
		return fmt.Errorf("its manifest %s cannot be read: %w", name, err)
	}
	return nil
}

func (i *Image) findManifest(ctx context.Context) (name string, text []byte, err error) {
	if i.archive != nil && i.archive.manifest == "" {
		return "", nil, fs.ErrNotExist
	}
	if i.archive != nil {
		return i.archive.manifest, i.archive.texts[i.archive.manifest], nil
	}
	for _, name = range i.source.spellings(strings.TrimSuffix(i.source.name, path.Ext(i.source.name)) + ".mf") {
		file := &cursor{ctx: ctx, open: i.source.beside(name)}
		text, err = readText(file)
		_ = file.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return name, text, err
}

// Open gives a file's content. Reading it fails if its checksum is wrong. count wraps the bytes as the image stores them.
// Only the file that was opened last may be read, and every call must have the same context.
func (i *Image) Open(ctx context.Context, file File, count func(io.Reader) io.Reader) (io.Reader, error) {
	parts := make([]io.Reader, len(file.parts))
	for n, part := range file.parts {
		key := ""
		if i.archive == nil {
			key = part.name
			if i.readers[key] == nil {
				i.readers[key] = &cursor{open: i.source.beside(part.name), size: part.size}
			}
		}
		i.readers[key].ctx = ctx
		parts[n] = verifying(part.name, part.size, part.sum, &section{i.readers[key], part.offset})
	}
	content := count(io.MultiReader(parts...))
	if file.decompress == nil {
		return content, nil
	}
	content, err := file.decompress(content)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be unpacked: %s", file.parts[0].name, err.Error())
	}
	return content, nil
}

// section reads on from its own place in a file that others read too.
type section struct {
	file   *cursor
	offset int64
}

func (s *section) Read(buffer []byte) (int, error) {
	s.file.position = s.offset
	count, err := s.file.Read(buffer)
	s.offset = s.file.position
	return count, err
}

// Close ends the streams that are open.
func (i *Image) Close() {
	for _, reader := range i.readers {
		_ = reader.Close()
	}
}
