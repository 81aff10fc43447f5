package kube

import (
	"errors"
	"io/fs"

	"settle/pkg/web"
)

// checkSizes holds the files that client-go reads to the limit on settings, since it has none of its own. It keeps
// the paths, so that a long wait follows a rotated token or certificate, and it reports a file that cannot be read.
func checkSizes(paths ...string) error {
	for _, path := range paths {
		_, err := web.ReadSettings(path)
		if _, unreadable := errors.AsType[*fs.PathError](err); err != nil && !unreadable {
			return err
		}
	}
	return nil
}
