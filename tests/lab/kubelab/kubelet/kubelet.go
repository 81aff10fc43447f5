// Package kubelet stands in for the kubelets of a cluster's nodes. It follows the Kubernetes documentation on the life
// cycle of pods, and writes the statuses and events that a kubelet writes.
//
// A container with no command has no process. It is ready at once, or ends well at once if it is an init container or
// its pod's restartPolicy is not Always. A command runs as a real process in a scratch folder, with no isolation. Its
// output is the log, and its exit code ends, fails or restarts the container. Probes are not run, and volumes are not
// mounted, but a missing ConfigMap or Secret holds the pod until it exists. The constants choose other behaviour.
package kubelet

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// An image whose name or tag has one of these words behaves so. One that is no valid reference, such as "Not Valid",
// gives InvalidImageName. Any other image is present.
const (
	// ImageMissing gives ErrImagePull and then ImagePullBackOff, or ErrImageNeverPull.
	ImageMissing = "missing"
	// ImageUnready runs, and fails its readiness probe.
	ImageUnready = "unready"
	// ImageCrashing logs LastWords and exits with 1, with no process.
	ImageCrashing = "crashing"
	// ImageOOM is OOMKilled as soon as it starts.
	ImageOOM = "oomkilled"
)

// LastWords is the log of ImageCrashing.
const LastWords = "fatal: cannot reach the database"

// These annotations of a pod take a duration or Never. A test may change one at any time.
const (
	// ReadyAfter is for how long a running container fails its readiness probe.
	ReadyAfter = "lab.test/ready-after"
	// EndAfter is for how long a container runs that has no command and is meant to end.
	EndAfter = "lab.test/end-after"
	// StopAfter is how long the containers of a deleted pod take to stop, whatever its grace period.
	StopAfter = "lab.test/stop-after"

	Never = "never"
)

// Played is an annotation, with any value, that leaves a pod's status and the end of its deletion to the test.
const Played = "lab.test/played"

// Kubelet runs the pods of its nodes.
type Kubelet struct {
	t      lab.T
	client *kube.Client
	dir    string
	port   int
	ctx    context.Context
	busy   sync.WaitGroup
	// commands has the words of each exec that is under way, by its request.
	commands sync.Map
	// breaks has each BreakingLine that has had its effect.
	breaks sync.Map

	mu      sync.Mutex
	nodes   map[string]bool
	retired map[string]bool
	// pods holds each by its namespace and name.
	pods      map[string]*pod
	addresses int
}

// Start starts a kubelet with no nodes yet, which lasts as long as t.
func Start(t lab.T, client *kube.Client, ca lab.Certificate) *Kubelet {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	k := &Kubelet{t: t, client: client, dir: t.TempDir(), ctx: ctx,
		nodes: map[string]bool{}, retired: map[string]bool{}, pods: map[string]*pod{}}
	k.port = Serve(t, ca, k.routes())
	k.busy.Go(func() {
		for ctx.Err() == nil {
			_ = client.Follow(ctx, kube.Query{Ref: kube.Pods.In(""), FieldSelector: "spec.nodeName!="}, "", k.handle)
		}
	})
	t.Cleanup(func() {
		stop()
		k.busy.Wait()
	})
	return k
}

// Serve starts a kubelet's server on loopback, which takes only the clients that ca has signed.
func Serve(t lab.T, ca lab.Certificate, routes http.Handler) (port int) {
	server := httptest.NewUnstartedServer(routes)
	server.TLS = &tls.Config{
		Certificates: []tls.Certificate{ca.Issue(t, "kubelet").TLS}, ClientCAs: ca.Pool(), ClientAuth: tls.RequireAndVerifyClientCert,
	}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.Listener.Addr().(*net.TCPAddr).Port
}

// Register makes a ready node with room for that many pods.
func (k *Kubelet) Register(t lab.T, name string, pods int, taints ...corev1.Taint) kube.Ref {
	t.Helper()
	k.mu.Lock()
	k.nodes[name] = true
	k.mu.Unlock()
	room := lab.Args{"cpu": "64", "memory": "256Gi", "ephemeral-storage": "1Ti", "pods": pods}
	ref := kube.Nodes.In("").Named(name)
	_, err := k.client.Create(k.ctx, ref, lab.Args{
		"metadata": lab.Args{"name": name, "labels": lab.Args{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"}},
		"status": lab.Args{
			"capacity": room, "allocatable": room,
			"conditions":      []lab.Args{{"type": "Ready", "status": "True", "reason": "KubeletReady", "message": "kubelet is posting ready status"}},
			"addresses":       []lab.Args{{"type": "InternalIP", "address": hostIP}},
			"daemonEndpoints": lab.Args{"kubeletEndpoint": lab.Args{"Port": k.port}},
		},
	})
	lab.Must(t, err)
	// The API server taints a new node as not ready, and the controller that would lift that does not run.
	_, err = k.client.Patch(k.ctx, ref, kube.MergePatch, lab.Args{"spec": lab.Args{"taints": taints}})
	lab.Must(t, err)
	return ref
}

// Retire kills the processes of a namespace, and leaves its pods alone from now on, so that they cost nothing.
func (k *Kubelet) Retire(namespace string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.retired[namespace] = true
	for key, p := range k.pods {
		if p.ref.Namespace == namespace {
			k.drop(key)
		}
	}
}

// Dir is the scratch folder in which a container's processes run. It exists once the container has started.
func (k *Kubelet) Dir(pod kube.Ref, container string) string {
	return filepath.Join(k.dir, pod.Namespace, pod.Name, container)
}

func (k *Kubelet) handle(update kube.Update) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch update.Kind {
	case kube.Listed:
		listed := map[string]bool{}
		for _, object := range update.Items {
			listed[refOf(object).String()] = true
			k.admit(object)
		}
		for key := range k.pods {
			if !listed[key] {
				k.drop(key)
			}
		}
	case kube.Changed:
		k.admit(update.Object)
	case kube.Deleted:
		k.drop(refOf(update.Object).String())
	}
}

func refOf(pod kube.Object) kube.Ref {
	return kube.Pods.In(pod.Text("metadata.namespace")).Named(pod.Name())
}

func (k *Kubelet) admit(object kube.Object) {
	ref := refOf(object)
	key := ref.String()
	if !k.nodes[object.Text("spec.nodeName")] || k.retired[ref.Namespace] || object.Annotation(Played).Exists() {
		k.drop(key)
		return
	}
	if known := k.pods[key]; known == nil || known.uid != object.UID() {
		k.drop(key)
		k.addresses++
		k.pods[key] = k.newPod(object, k.addresses)
	}
	k.pods[key].update(object)
}

func (k *Kubelet) drop(key string) {
	if p := k.pods[key]; p != nil {
		p.cancel()
		delete(k.pods, key)
	}
}

// view is a container at one moment, for the routes.
type view struct {
	Dir     string
	Env     []string
	Running bool
	// Waiting is the reason, if the container waits.
	Waiting string
	// Ended is closed when this run of the container ends.
	Ended <-chan struct{}
	// Log and Previous are nil if there is no such run.
	Log, Previous *Log
}

func (k *Kubelet) find(namespace, pod, container string) (view, bool) {
	k.mu.Lock()
	p := k.pods[kube.Pods.In(namespace).Named(pod).String()]
	k.mu.Unlock()
	if p == nil {
		return view{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.containers {
		if c.spec.Name == container {
			return c.view(), true
		}
	}
	return view{}, false
}
