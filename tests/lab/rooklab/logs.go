package rooklab

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// DirtyDisk is on every host, and has a filesystem.
const DirtyDisk = "sdx"

// prepareLog is what a node's prepare job says of the disks that it does not take.
func (p *pass) prepareLog(host string) string {
	var log strings.Builder
	line := func(format string, args ...any) {
		log.WriteString("2026-03-01 12:00:00.000000 I | cephosd: " + fmt.Sprintf(format, args...) + "\n")
	}
	line("discovering hardware")
	for _, disk := range disks {
		if !p.selects(host, disk) {
			line("skipping device %q that does not match the device filter/list ([]). <nil>", disk)
		}
	}
	line("skipping device %q because it contains a filesystem %q", DirtyDisk, "ext4")
	return log.String()
}

// serveLog is the kubelet's side of a pod's log.
func (p *Plane) serveLog(w http.ResponseWriter, r *http.Request) {
	log, known := p.logs.Load(r.PathValue("namespace") + "/" + r.PathValue("pod"))
	if !known || r.PathValue("container") != "provision" {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, log.(string))
}
