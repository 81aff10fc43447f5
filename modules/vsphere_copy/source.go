package vspherecopy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// source is the file to copy.
type source struct {
	*os.File
	size int64
}

func openSource(path string) (*source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("src %s is not a regular file", path)
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read src on the host that runs the task: %w", err)
	}
	return &source{file, info.Size()}, nil
}

func (s *source) fromStart() io.Reader {
	return io.NewSectionReader(s, 0, s.size)
}

// equals stops reading at the first difference.
func (s *source) equals(other io.Reader) (bool, error) {
	own := s.fromStart()
	theirs, ours := make([]byte, 256<<10), make([]byte, 256<<10)
	for left := s.size; ; {
		count, err := other.Read(theirs)
		left -= int64(count)
		if left < 0 {
			return false, nil
		}
		if _, err := io.ReadFull(own, ours[:count]); err != nil {
			return false, fmt.Errorf("cannot read src: %w", err)
		}
		switch {
		case !bytes.Equal(theirs[:count], ours[:count]):
			return false, nil
		case errors.Is(err, io.EOF):
			return left == 0, nil
		case err != nil:
			return false, err
		}
	}
}
