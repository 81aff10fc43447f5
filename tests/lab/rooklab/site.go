package rooklab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/web"
	"settle/tests/lab"
)

// The apps in whose pods ceph can run.
const (
	Toolbox  = "rook-ceph-tools"
	Operator = "rook-ceph-operator"
)

const (
	// Image is the Ceph image in a new site's spec. Nothing is pulled.
	Image = "ceph:v18.2.7"
	// Version is what the operator finds in any image.
	Version = "18.2.7-0"
)

// Ceph is what a site's pods run. *cephlab.Cluster and *Model are both one.
type Ceph interface {
	FSID() string
	Run(ctx context.Context, argv []string) (ceph.Reply, error)
	StartOSD(id int, host string)
	StopOSD(id int)
}

// Site is one CephCluster in a namespace of its own, with a toolbox.
type Site struct {
	*Plane
	Namespace string
	Ref       kube.Ref
	Ceph      Ceph
	// HostLabel is the operator's ROOK_CUSTOM_HOSTNAME_LABEL. It may be set to CustomHostLabel before the operator starts.
	HostLabel string

	ctx         context.Context
	workers     sync.WaitGroup
	rested      atomic.Bool
	rookVersion string
	// passes counts the running ones. unreported is the last generation whose Ready write was lost.
	passes, unreported, faultChanges atomic.Int64

	mu       sync.Mutex
	commands []string
	faults   map[Fault]bool
	boots    map[int]int
	volumes  []volume
	// locks has one for each OSD's data, which one pod holds at a time.
	locks map[int]chan struct{}
}

// NewSite makes a CephCluster with that spec.storage, given as YAML. Neither the kubelet nor the operator runs yet.
func (p *Plane) NewSite(t lab.T, cluster Ceph, storage string) *Site {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s := &Site{Plane: p, Namespace: p.Namespace(t), Ceph: cluster, HostLabel: hostnameLabel, ctx: ctx, boots: map[int]int{}, locks: map[int]chan struct{}{}}
	t.Cleanup(func() {
		cancel()
		s.workers.Wait()
	})
	s.Ref = cephClusters.In(s.Namespace).Named("lab")
	p.sites.Store(s.Namespace, s)
	p.Create(t, `{apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {namespace: %s, name: lab},
		spec: {cephVersion: {image: %q}, dataDirHostPath: /var/lib/rook, storage: %s}}`, s.Namespace, Image, storage)
	s.AddPod(t, Toolbox)
	return s
}

// Running is a site whose operator has made the OSDs of that storage, all of which are ready.
func (p *Plane) Running(t lab.T, cluster Ceph, storage string) (*Site, *StandIn) {
	t.Helper()
	s := p.NewSite(t, cluster, storage)
	s.StartKubelet(t)
	operator := s.StartOperator(Newer)
	s.AwaitRest(t)
	return s, operator
}

// OneOSD is a site with a kubelet and osd.0 on the model, and no operator. It takes far fewer requests than Running.
func (p *Plane) OneOSD(t lab.T) *Site {
	t.Helper()
	s := p.NewSite(t, NewModel(), `{nodes: [{name: node0}]}`)
	s.StartKubelet(t)
	_, err := s.Client.Create(s.ctx, s.Deployment(0), s.manifest(osd{host: Hosts[0]}, s.Get(t, s.Ref), kube.Object{}))
	lab.Must(t, err)
	s.Finish(1)
	s.AwaitRest(t)
	return s
}

// Args reach this site as a cluster admin. They never fall back on a ceph command of this host.
func (s *Site) Args() lab.Args { return s.Cluster.Args().With(s.own()) }

// Through is Args by way of a proxy.
func (s *Site) Through(t lab.T, proxy *lab.Proxy) lab.Args {
	return s.Cluster.Through(t, proxy).With(s.own())
}

func (s *Site) own() lab.Args { return lab.Args{"namespace": s.Namespace, "ceph_via": "toolbox"} }

// AddPod adds a ready pod of the toolbox or the operator.
func (s *Site) AddPod(t lab.T, app string) kube.Ref {
	t.Helper()
	pod := s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, generateName: %[2]s-, labels: {app: %[2]s}},
		spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: %[2]s, image: none}]}}`, s.Namespace, app, SpareNode)
	ref := kube.Pods.In(s.Namespace).Named(pod.Name())
	s.Patch(t, ref.Sub("status"), `{status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`)
	return ref
}

// AddMonitor adds the ready pod of a monitor, such as a, on a node.
func (s *Site) AddMonitor(t lab.T, name, node string) {
	t.Helper()
	s.addMonitor(t, "rook-ceph-mon", name, node)
}

// AddFloatingMonitor adds that of the third monitor of a two-node cluster, which moves between the nodes.
func (s *Site) AddFloatingMonitor(t lab.T, name, node string) {
	t.Helper()
	s.addMonitor(t, "rook-ceph-floating-mon", name, node)
}

func (s *Site) addMonitor(t lab.T, app, name, node string) {
	t.Helper()
	pod := s.Create(t, `{apiVersion: v1, kind: Pod,
		metadata: {namespace: %s, generateName: rook-ceph-mon-%[2]s-, labels: {app: %[4]s, mon: %[2]s, ceph_daemon_id: %[2]s}},
		spec: {nodeName: %[3]s, terminationGracePeriodSeconds: 0, containers: [{name: mon, image: none}]}}`, s.Namespace, name, node, app)
	s.setStatus(kube.Pods.In(s.Namespace).Named(pod.Name()), podStatus("mon", ""))
}

// List reads the site's objects that match a label selector.
func (s *Site) List(t lab.T, resource kube.Resource, labels string) []kube.Object {
	t.Helper()
	list, _, err := kube.List(s.ctx, s.Client, kube.Query{Ref: resource.In(s.Namespace), Labels: labels}, kube.Whole)
	lab.Must(t, err)
	return list
}

// Deployment is the address of an OSD's Deployment.
func (s *Site) Deployment(id int) kube.Ref {
	return deployments.In(s.Namespace).Named(fmt.Sprint("rook-ceph-osd-", id))
}

// AwaitRest waits until the operator has finished, and each OSD has one pod, which is ready.
func (s *Site) AwaitRest(t lab.T) {
	t.Helper()
	lab.Eventually(t, "the site is at rest", func() bool {
		rest := s.atRest(t)
		if !rest {
			time.Sleep(250 * time.Millisecond)
		}
		return rest
	})
	s.rested.Store(true)
}

func (s *Site) atRest(t lab.T) bool {
	cluster := s.Get(t, s.Ref)
	generation := cluster.Get("metadata.generation").Int()
	reported := cluster.Get("status.observedGeneration").Int() == generation && !cluster.Get(`status.conditions.#(type=="Progressing")`).Exists()
	if s.passes.Load() > 0 || !reported && s.unreported.Load() != generation {
		return false
	}
	osds := s.List(t, deployments, osdSelector)
	if slices.ContainsFunc(osds, func(osd kube.Object) bool { return !rolledOut(osd) }) {
		return false
	}
	pods := s.List(t, kube.Pods, osdSelector)
	return len(pods) == len(osds) && !slices.ContainsFunc(pods, func(pod kube.Object) bool { return pod.Terminating() || !isReady(pod) })
}

// list is List for a stand-in.
func (s *Site) list(resource kube.Resource, labels string) []kube.Object {
	list, _, err := kube.List(s.ctx, s.Client, kube.Query{Ref: resource.In(s.Namespace), Labels: labels}, kube.Whole)
	s.note(kube.Object{}, err)
	return list
}

func (s *Site) setStatus(ref kube.Ref, status lab.Args) {
	s.note(s.Client.Patch(s.ctx, ref.Sub("status"), kube.MergePatch, lab.Args{"status": status}))
}

// erase deletes an object, or those of a collection that match a label selector, with no grace and no finalizer.
func (s *Site) erase(ref kube.Ref, labels string) {
	query := url.Values{"gracePeriodSeconds": {"0"}, "propagationPolicy": {"Background"}, "labelSelector": {labels}}
	request, _ := http.NewRequestWithContext(s.ctx, http.MethodDelete, s.URL+ref.Path()+"?"+query.Encode(), nil)
	if response, err := s.http.Do(request); err == nil {
		_ = response.Body.Close()
	}
}

// note shows the error of a stand-in's request, which has no test to fail.
func (s *Site) note(_ kube.Object, err error) {
	if err != nil && !kube.IsNotFound(err) && !kube.IsConflict(err) && !web.Abandoned(err) {
		fmt.Fprintln(os.Stderr, "rooklab:", err)
	}
}
