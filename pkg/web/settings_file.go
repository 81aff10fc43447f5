package web

import (
	"fmt"
	"io"
	"os"
)

// maxSettingsMiB is also the limit on a task's arguments, in which such a file may travel as text.
const maxSettingsMiB = 16

// ReadSettings reads a file that says how to reach a server, such as a kubeconfig, a clouds.yaml or a certificate.
// A larger file than any of those, such as a disk image that was named by mistake, is refused.
func ReadSettings(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// A pipe or a device has no size to ask for, so the read itself is limited.
	content, err := io.ReadAll(io.LimitReader(file, maxSettingsMiB<<20+1))
	if len(content) > maxSettingsMiB<<20 {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a file of settings or certificates; check the path", path, maxSettingsMiB)
	}
	return content, err
}
