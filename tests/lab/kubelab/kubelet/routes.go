package kubelet

import "net/http"

func (k *Kubelet) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/exec/{namespace}/{pod}/{container}", k.serveExec)
	routes.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	return routes
}

func (k *Kubelet) containerOf(r *http.Request) (view, bool) {
	return k.find(r.PathValue("namespace"), r.PathValue("pod"), r.PathValue("container"))
}
