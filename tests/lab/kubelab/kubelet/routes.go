package kubelet

import (
	"io"
	"net/http"
)

func (k *Kubelet) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		container, _ := k.find(r.PathValue("namespace"), r.PathValue("pod"), r.PathValue("container"))
		log := container.Log
		if r.URL.Query().Get("previous") == "true" {
			log = container.Previous
		}
		if log == nil {
			http.Error(w, "the container has no such log", http.StatusBadRequest)
			return
		}
		for _, line := range log.Lines() {
			_, _ = io.WriteString(w, line.Text)
		}
	})
	return routes
}
