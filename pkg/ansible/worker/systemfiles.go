package worker

import (
	"os"
	"path/filepath"
	"slices"
)

// systemFiles are the trusted roots and the resolver's settings. Go reads them once or seldom, and kept connections
// rest on them, so a worker must not outlive a play's change to one.
type systemFiles struct {
	paths  []string
	states []fileState
}

type fileState struct{ size, modified int64 }

// note records the files as they are now, the first time that it is called. It needs the task's environment.
func (s *systemFiles) note() {
	if s.paths != nil {
		return
	}
	s.paths = append(filepath.SplitList(os.Getenv("SSL_CERT_DIR")), os.Getenv("SSL_CERT_FILE"),
		"/etc/ssl/certs", "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
		"/etc/pki/tls/certs", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/pki/tls/cacert.pem", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/hosts", "/etc/resolv.conf")
	// A folder's time shows a file that was added or removed, and not one that was rewritten in place.
	for _, folder := range filepath.SplitList(os.Getenv("SSL_CERT_DIR")) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			s.paths = append(s.paths, filepath.Join(folder, entry.Name()))
		}
	}
	s.states = statesOf(s.paths)
}

func (s *systemFiles) changed() bool {
	return !slices.Equal(s.states, statesOf(s.paths))
}

func statesOf(paths []string) []fileState {
	states := make([]fileState, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			states[i] = fileState{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return states
}
