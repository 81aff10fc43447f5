package appliance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/web"
)

// File is one that the descriptor refers to.
type File struct {
	// Stored is how many bytes the image holds of it, as far as that is known. Size is that of its content, or -1.
	Stored, Size int64
	// Unlisted says that the image has a manifest, which has no checksum of this file.
	Unlisted bool

	// parts has the file, or its chunks.
	parts      []part
	decompress func(io.Reader) (io.Reader, error)
}

type part struct {
	name string
	member
	// sum is nil if the manifest has none.
	sum *checksum
}

// Find checks that a file of the descriptor exists. It may be compressed, and cut into numbered chunks.
func (i *Image) Find(ctx context.Context, href, compression string, chunked bool) (file File, err error) {
	if file.parts, err = i.findParts(ctx, href, chunked); err == nil {
		file.decompress, err = decompressorNamed(compression)
	}
	if err != nil {
		return file, fmt.Errorf("%s needs the file %q: %w", i.source.name, href, err)
	}
	sized := file.decompress == nil
	for _, part := range file.parts {
		file.Unlisted = file.Unlisted || i.sums != nil && part.sum == nil
		file.Stored, sized = file.Stored+max(part.size, 0), sized && part.size >= 0
	}
	file.Size = -1
	if sized {
		file.Size = file.Stored
	}
	return file, nil
}

func (i *Image) findParts(ctx context.Context, href string, chunked bool) ([]part, error) {
	at := slices.IndexFunc(i.Files, func(file Reference) bool { return file.Href == href })
	if at < 0 {
		return nil, errors.New("the descriptor does not name it")
	}
	if _, err := pathsOf(href); err != nil {
		return nil, err
	}
	if chunked {
		// A file that fits in one chunk may keep its name.
		if chunks, err := i.findChunks(ctx, i.Files[at]); len(chunks) > 0 || err != nil {
			return chunks, err
		}
	}
	whole, err := i.findPart(ctx, href, "")
	return []part{whole}, err
}

func chunkEnding(number int) string { return fmt.Sprintf(".%09d", number) }

func (i *Image) findChunks(ctx context.Context, file Reference) (chunks []part, err error) {
	for number := range mostMembers {
		chunk, err := i.findPart(ctx, file.Href, chunkEnding(number))
		switch {
		case err == nil:
			chunks = append(chunks, chunk)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case chunk.sum != nil || i.goesOn(ctx, file, chunks):
			return nil, fmt.Errorf("its chunk %s is missing; fetch the image again", chunk.name)
		default:
			return chunks, nil
		}
	}
	return nil, fmt.Errorf("it has %d chunks or more", mostMembers)
}

// goesOn reports whether a file has more than those chunks: they are full and fall short of its size, or a later one exists.
func (i *Image) goesOn(ctx context.Context, file Reference, chunks []part) bool {
	chunkSize, _ := strconv.ParseInt(file.ChunkSize, 10, 64)
	size, _ := strconv.ParseInt(file.Size, 10, 64)
	if count := len(chunks); count > 0 && chunks[count-1].size == chunkSize && int64(count)*chunkSize < size {
		return true
	}
	_, err := i.findPart(ctx, file.Href, chunkEnding(len(chunks)+1))
	return err == nil
}

// findPart gives the name and the checksum of a missing part too. ending is that of a chunk.
func (i *Image) findPart(ctx context.Context, href, ending string) (found part, err error) {
	spellings, err := pathsOf(href + ending)
	for _, found.name = range spellings {
		if i.archive != nil {
			found.member, err = i.archive.beside(found.name)
		} else {
			found.size, err = sizeOf(ctx, i.source.beside(found.name))
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	others := lists.Map(i.Files, func(file Reference) string { return file.Href + ending })
	found.sum = i.sums.sumOf(found.name, others)
	return found, err
}

// pathsOf gives the ways to read a reference as a path below the descriptor's folder: as it is, and as a URL.
// It refuses any other reference, with which an image could have us upload a file that is none of its own.
func pathsOf(href string) (spellings []string, err error) {
	spellings = []string{href}
	if decoded, err := url.PathUnescape(href); err == nil && decoded != href {
		spellings = append(spellings, decoded)
	}
	for n, spelling := range spellings {
		names := strings.Split(spelling, "/")
		isURL := len(names) > 1 && strings.Contains(names[0], ":")
		spellings[n] = path.Clean(spelling)
		if isURL || path.IsAbs(spelling) || slices.Contains(names, "..") || spellings[n] == "." || strings.ContainsAny(spelling, "\\\x00") {
			return nil, errors.New("an OVF may name only files in its own folder or below it. " +
				"Put the file there, and write its path with slashes and without ..")
		}
	}
	return spellings, nil
}

func sizeOf(ctx context.Context, open opener) (size int64, err error) {
	err = web.RetryRead(ctx, web.Transient, func() error {
		opened, err := open(ctx, 0)
		if err != nil {
			return err
		}
		size = opened.size
		return opened.Close()
	})
	return size, err
}
