package rooklab

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/wait"
	"settle/tests/lab"
)

// The apps in whose pods ceph can run.
const (
	Toolbox  = "rook-ceph-tools"
	Operator = "rook-ceph-operator"
)

// Image is the Ceph image in a new site's spec. Nothing is pulled.
const Image = "ceph:v16.2.15"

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

	ctx     context.Context
	workers sync.WaitGroup
	rested  atomic.Bool

	mu       sync.Mutex
	commands []string
	faults   map[Fault]bool
	boots    map[int]int
	// locks has one for each OSD's data, which one pod holds at a time.
	locks map[int]chan struct{}
}

// Fault is something that goes wrong with one target: a host, a claim, or an OSD such as osd.3.
type Fault struct{ Kind, Target string }

// The kinds of fault.
const (
	// PrepareFails, PrepareHangs, PrepareUnschedulable and PrepareFindsNothing take a host or a device set.
	PrepareFails         = "prepare fails"
	PrepareHangs         = "prepare hangs"
	PrepareUnschedulable = "prepare is unschedulable"
	PrepareFindsNothing  = "prepare finds nothing"
	CreateFails          = "create fails"
	UpdateFails          = "update fails"
	// Crashes keeps an OSD's next pod from becoming ready. With NeverBoots it is ready, and the OSD stays down.
	Crashes    = "crashes"
	NeverBoots = "never boots"
)

// NewSite makes a CephCluster with that spec.storage, given as YAML. Neither the kubelet nor the operator runs yet.
func (p *Plane) NewSite(t lab.T, cluster Ceph, storage string) *Site {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s := &Site{Plane: p, Namespace: p.Namespace(t), Ceph: cluster, ctx: ctx, boots: map[int]int{}, locks: map[int]chan struct{}{}}
	t.Cleanup(func() {
		cancel()
		s.workers.Wait()
	})
	s.Ref = rook.CephClusters.In(s.Namespace).Named("lab")
	p.sites.Store(s.Namespace, s)
	p.Create(t, `{apiVersion: ceph.rook.io/v1, kind: CephCluster, metadata: {namespace: %s, name: lab},
		spec: {cephVersion: {image: %q}, dataDirHostPath: /var/lib/rook, storage: %s}}`, s.Namespace, Image, storage)
	p.Patch(t, s.Ref.Sub("status"), `{status: {ceph: {fsid: %q, health: HEALTH_OK}}}`, cluster.FSID())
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
	_, err := s.Client.Create(s.ctx, s.Deployment(0), s.manifest(rook.OSD{Host: Hosts[0], Image: Image}))
	lab.Must(t, err)
	s.Finish(1)
	s.AwaitRest(t)
	return s
}

// Disks is a spec.storage that takes the first count disks of each host.
func Disks(count int) string {
	return fmt.Sprintf(`{useAllNodes: true, deviceFilter: %q}`, Filter(count))
}

// Filter matches the first count disks of a host.
func Filter(count int) string { return "^vd[a-" + disks[count-1][2:] + "]$" }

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

// List reads the site's objects that match a label selector.
func (s *Site) List(t lab.T, resource kube.Resource, labels string) []kube.Object {
	t.Helper()
	list, err := s.Client.List(s.ctx, kube.Query{Ref: resource.In(s.Namespace), Labels: labels})
	lab.Must(t, err)
	return list.Items
}

// Deployment is the address of an OSD's Deployment.
func (s *Site) Deployment(id int) kube.Ref {
	return rook.Deployments.In(s.Namespace).Named(fmt.Sprint("rook-ceph-osd-", id))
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
	if (rook.Cluster{Object: s.Get(t, s.Ref)}).Reconcile().State != rook.Ready {
		return false
	}
	osds := s.List(t, rook.Deployments, rook.OSDLabels())
	if slices.ContainsFunc(osds, func(osd kube.Object) bool { return !rook.ParseOSD(osd).RolledOut }) {
		return false
	}
	pods := s.List(t, kube.Pods, rook.OSDLabels())
	return len(pods) == len(osds) && !slices.ContainsFunc(pods, func(pod kube.Object) bool { return pod.Terminating() || !rook.ParsePod(pod).Ready })
}

// Break replaces the site's faults. With none, all is well again.
func (s *Site) Break(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = map[Fault]bool{}
	for _, fault := range faults {
		s.faults[fault] = true
	}
}

func (s *Site) has(kind, target string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faults[Fault{kind, target}]
}

// outlast waits while a fault lasts, and reports whether ctx did too.
func (s *Site) outlast(ctx context.Context, kind, target string) bool {
	for s.has(kind, target) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	return ctx.Err() == nil
}

// note shows the error of a stand-in's request, which has no test to fail.
func (s *Site) note(_ kube.Object, err error) {
	if err != nil && !kube.IsNotFound(err) && !kube.IsConflict(err) && !wait.Abandoned(err) {
		fmt.Fprintln(os.Stderr, "rooklab:", err)
	}
}
