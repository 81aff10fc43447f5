package kubeconfig

import (
	"errors"
	"io/fs"

	"settle/pkg/web"
)

// CheckSizes holds the files that client-go reads to the limit on settings, since it has none of its own. It keeps
// the paths, so that a long wait follows a rotated token or certificate, and it reports a file that cannot be read.
func CheckSizes(paths ...string) error {
	_, err := ReadWithinLimit(paths...)
	return err
}

// ReadWithinLimit is CheckSizes for a caller that needs the contents too. That of an unreadable file is empty.
func ReadWithinLimit(paths ...string) (contents [][]byte, err error) {
	for _, path := range paths {
		content, err := web.ReadSettings(path)
		if _, unreadable := errors.AsType[*fs.PathError](err); err != nil && !unreadable {
			return nil, err
		}
		contents = append(contents, content)
	}
	return contents, nil
}
