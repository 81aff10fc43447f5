package rooklab

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"settle/pkg/ceph"
	"settle/tests/lab"
	"settle/tests/lab/kubelab/execstream"
	"settle/tests/lab/kubelab/kubelet"
)

// serveExec is the kubelet's side of pod exec and logs. It answers the API server alone, and runs nothing but ceph.
func (p *Plane) serveExec(t lab.T) (port int) {
	routes := http.NewServeMux()
	routes.HandleFunc("/exec/{namespace}/{pod}/{container}", p.exec)
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", p.serveLog)
	return kubelet.Serve(t, p.CA, routes)
}

func (p *Plane) exec(w http.ResponseWriter, r *http.Request) {
	site, known := p.sites.Load(r.PathValue("namespace"))
	argv := r.URL.Query()["command"]
	if !known || len(argv) == 0 || argv[0] != "ceph" {
		http.Error(w, "the lab runs only ceph, in a site's pods", http.StatusBadRequest)
		return
	}
	execstream.Serve(w, r, func(streams execstream.Streams) (int, error) {
		// As in a real pod, the command goes on if the client hangs up.
		reply, err := site.(*Site).runInPod(r.PathValue("container"), argv)
		if err != nil && !errors.Is(err, errContainerStopped) {
			return 0, execstream.ErrHangUp
		}
		_, _ = io.WriteString(streams.Stdout, reply.Stdout)
		_, _ = io.WriteString(streams.Stderr, reply.Stderr)
		return reply.ExitCode, err
	})
}

var errContainerStopped = errors.New("cannot exec in a stopped container")

func (s *Site) runInPod(container string, argv []string) (ceph.Reply, error) {
	if s.has(ContainerStopped, container) {
		return ceph.Reply{}, errContainerStopped
	}
	// The operator's pod has no configuration in the usual place.
	conf := fmt.Sprintf("--conf=/var/lib/rook/%[1]s/%[1]s.config", s.Namespace)
	if container == Operator && !slices.Contains(argv, conf) {
		return ceph.Reply{Stderr: "Error initializing cluster client: error calling conf_read_file", ExitCode: 1}, nil
	}
	s.mu.Lock()
	s.commands = append(s.commands, strings.Join(argv, " "))
	s.mu.Unlock()
	return s.Ceph.Run(s.ctx, slices.DeleteFunc(argv, func(word string) bool { return word == conf }))
}

// Commands lists what has been run in the site's pods.
func (s *Site) Commands() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.commands)
}
