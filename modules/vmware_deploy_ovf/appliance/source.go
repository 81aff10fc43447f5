package appliance

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"settle/pkg/web"
)

// stream is a file's content from start on. size is that of the whole file, or -1.
type stream struct {
	io.Reader
	io.Closer
	start, size int64
}

// opener opens a file at an offset, or at 0 if it cannot jump.
type opener func(ctx context.Context, offset int64) (stream, error)

// Source is where an image is.
type Source struct {
	// name is that of the file itself, and beside opens another by its path from that folder.
	name   string
	open   opener
	beside func(name string) opener
	// spellings lists a name, and then the names in other letter case that a file in that folder may have.
	spellings func(name string) []string
}

// AtPath is an image on this host.
func AtPath(file string) Source {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	folder := filepath.Dir(file)
	return Source{
		name: filepath.Base(file),
		open: localFile(file, os.Open),
		beside: func(name string) opener {
			// OpenInRoot also refuses a link that leads out of the folder.
			return localFile(filepath.Join(folder, name), func(string) (*os.File, error) { return os.OpenInRoot(folder, name) })
		},
		spellings: func(name string) []string {
			names := []string{name, withCapitalExtension(name)}
			// A folder that cannot be listed may still give its files.
			entries, _ := os.ReadDir(folder)
			for _, entry := range entries {
				if strings.EqualFold(entry.Name(), name) {
					names = append(names, entry.Name())
				}
			}
			return names
		},
	}
}

func withCapitalExtension(name string) string {
	return strings.TrimSuffix(name, path.Ext(name)) + strings.ToUpper(path.Ext(name))
}

func localFile(name string, open func(string) (*os.File, error)) opener {
	return func(_ context.Context, offset int64) (stream, error) {
		// Opening a pipe would wait for its writer.
		info, err := os.Stat(name)
		if err != nil {
			return stream{}, err
		}
		if !info.Mode().IsRegular() {
			return stream{}, fmt.Errorf("%s is not a regular file", name)
		}
		file, err := open(name)
		if err != nil {
			return stream{}, err
		}
		return stream{io.NewSectionReader(file, offset, max(info.Size()-offset, 0)), file, offset, info.Size()}, nil
	}
}

// AtURL is an image on a web server. The files beside it get the same query, which may be their signature.
func AtURL(client *http.Client, address *url.URL) Source {
	return Source{
		name: path.Base(address.Path),
		open: remoteFile(client, address.String()),
		beside: func(name string) opener {
			other := *address
			other.Path, other.RawPath = path.Join(path.Dir(address.Path), name), ""
			return remoteFile(client, other.String())
		},
		spellings: func(name string) []string { return []string{name, withCapitalExtension(name)} },
	}
}

func remoteFile(client *http.Client, address string) opener {
	return func(ctx context.Context, offset int64) (stream, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return stream{}, err
		}
		request.Header.Set("Accept-Encoding", "identity")
		if offset > 0 {
			request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		}
		response, err := web.Stream(client, request, web.RequestTimeout)
		if err != nil {
			return stream{}, err
		}
		opened := stream{response.Body, response.Body, 0, response.ContentLength}
		switch response.StatusCode {
		case http.StatusOK:
			return opened, nil
		case http.StatusRequestedRangeNotSatisfiable:
			return stream{http.NoBody, response.Body, offset, -1}, nil
		case http.StatusPartialContent:
			var last int64
			opened.size = -1
			if count, _ := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &opened.start, &last, &opened.size); count >= 2 && opened.start <= offset {
				return opened, nil
			}
		}
		_ = response.Body.Close()
		return stream{}, refusedDownload{web.Unexpected(response)}
	}
}

type refusedDownload struct{ error }

func (e refusedDownload) Unwrap() error { return e.error }

// Is makes a missing file the same error here as on a disk. An object store says 403 of one.
func (e refusedDownload) Is(target error) bool {
	return target == fs.ErrNotExist && web.HasStatus(e, http.StatusNotFound, http.StatusForbidden)
}

// decompressor picks the method that a file's first bytes show. It gives nil for a file that is not compressed.
func decompressor(head []byte) (func(io.Reader) (io.Reader, error), error) {
	switch text := string(head); {
	case strings.HasPrefix(text, "\x1f\x8b"):
		return decompressorNamed("gzip")
	case strings.HasPrefix(text, "BZh") && strings.HasPrefix(text[min(4, len(text)):], "1AY&SY"):
		return decompressorNamed("bzip2")
	case strings.HasPrefix(text, "\xfd7zXZ"), strings.HasPrefix(text, "PK\x03\x04"), strings.HasPrefix(text, "\x28\xb5\x2f\xfd"):
		return nil, errors.New("it is packed with xz, zip or zstd; unpack it first")
	}
	return nil, nil
}

func decompressorNamed(method string) (func(io.Reader) (io.Reader, error), error) {
	switch method {
	case "", "identity":
		return nil, nil
	case "gzip":
		return func(packed io.Reader) (io.Reader, error) { return gzip.NewReader(bufio.NewReaderSize(packed, 1<<16)) }, nil
	case "bzip2":
		return func(packed io.Reader) (io.Reader, error) { return bzip2.NewReader(packed), nil }, nil
	}
	return nil, fmt.Errorf("it is compressed with %s, and only gzip and bzip2 can be read", method)
}

// decompressed cannot jump, so it always starts at 0.
func decompressed(packed opener, decompress func(io.Reader) (io.Reader, error)) opener {
	return func(ctx context.Context, _ int64) (stream, error) {
		raw := &cursor{ctx: ctx, open: packed}
		content, err := decompress(raw)
		if err != nil {
			_ = raw.Close()
			return stream{}, err
		}
		return stream{finalErrors{content}, raw, 0, -1}, nil
	}
}

// finalErrors keeps an archive that is cut short from being taken for a connection that broke, and read again.
type finalErrors struct{ io.Reader }

func (f finalErrors) Read(buffer []byte) (int, error) {
	count, err := f.Reader.Read(buffer)
	if err != nil && err != io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
		err = fmt.Errorf("it cannot be unpacked: %s", err.Error())
	}
	return count, err
}
