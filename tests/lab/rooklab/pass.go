package rooklab

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/wait"
	"settle/tests/lab"
)

// pass is one reconcile of the OSDs. An error is collected, and the rest goes on.
type pass struct {
	*Site
	operator *StandIn
	cluster  kube.Object
	existing []rook.OSD

	// turn lets one prepare job's report be handled at a time.
	turn   sync.Mutex
	errors []string
}

func (p *pass) fail(format string, args ...any) {
	p.errors = append(p.errors, fmt.Sprintf(format, args...))
}

func (p *pass) run(ctx context.Context) {
	p.existing, _, _ = kube.Digest(ctx, p.Client, kube.Query{Ref: rook.Deployments.In(p.Namespace), Labels: rook.OSDLabels()}, rook.ParseOSD)
	jobs := slices.Concat(p.nodeJobs(), p.claimJobs(ctx))
	for _, job := range jobs {
		p.report(job, "starting", "")
	}
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { p.prepare(ctx, job) })
	}
	running.Wait()
	for _, osd := range p.existing {
		if ctx.Err() == nil && !osd.Fenced && (osd.Claim != "" || slices.Contains(p.hosts(), osd.Host)) {
			p.update(ctx, osd)
		}
	}
	if len(p.errors) == 0 && ctx.Err() == nil {
		leftOver, _ := p.Client.List(ctx, kube.Query{Ref: rook.ConfigMaps.In(p.Namespace), Labels: "status=provisioning"})
		for _, configMap := range leftOver.Items {
			p.remove(rook.ConfigMaps.In(p.Namespace).Named(configMap.Name()))
		}
	}
}

func (p *pass) image() string { return p.cluster.Text("spec.cephVersion.image") }

func (p *pass) announce(osd rook.OSD) (where string) {
	where = fmt.Sprintf("on node %q", osd.Host)
	if osd.Claim != "" {
		where = fmt.Sprintf("on PVC %q", osd.Claim)
	}
	p.operator.progress("True", fmt.Sprintf("Processing OSD %d %s", osd.ID, where))
	return where
}

// create does not wait for the pod.
func (p *pass) create(osd rook.OSD) {
	if slices.Contains(rook.IDs(p.existing), osd.ID) {
		return
	}
	if where := p.announce(osd); p.has(CreateFails, ceph.Name(osd.ID)) {
		p.fail("failed to create OSD %d %s: induced failure", osd.ID, where)
		return
	}
	osd.Image = p.image()
	p.note(p.Client.Create(p.ctx, p.Deployment(osd.ID), p.manifest(osd)))
}

// update asks Ceph first, even if nothing differs, and shows a refusal nowhere.
func (p *pass) update(ctx context.Context, osd rook.OSD) {
	for len(p.existing) >= 3 {
		if answer, _ := p.Link().OKToStop(ctx, []int{osd.ID}); answer.OK {
			break
		}
		if wait.Sleep(ctx, 100*time.Millisecond) != nil {
			return
		}
	}
	ref := p.Deployment(osd.ID)
	if p.announce(osd); p.has(UpdateFails, ceph.Name(osd.ID)) {
		p.fail("failed to update OSD deployment %q: induced failure", ref.Name)
		return
	}
	// An annotation raises the Deployment's generation, and restarts nothing.
	patch := lab.Args{"metadata": lab.Args{"annotations": lab.Args{"lab/last-applied": p.image()}}}
	patch["spec"] = lab.Args{"template": lab.Args{"spec": lab.Args{"containers": containers(p.image())}}}
	deployment, err := p.Client.Patch(p.ctx, ref, kube.StrategicPatch, patch)
	p.note(deployment, err)
	for rook.ParseOSD(deployment).Template != osd.Template && !rook.ParseOSD(deployment).RolledOut && wait.Sleep(ctx, 30*time.Millisecond) == nil {
		deployment, _ = p.Client.Get(ctx, ref)
	}
}

func containers(image string) []lab.Args { return []lab.Args{{"name": "osd", "image": image}} }

// manifest is an OSD's Deployment. An OSD on a claim has the class ssd, and any other hdd.
func (s *Site) manifest(osd rook.OSD) lab.Args {
	selector := lab.Args{"app": "rook-ceph-osd", "rook_cluster": s.Namespace, "ceph-osd-id": fmt.Sprint(osd.ID)}
	labels := selector.With(lab.Args{"device-class": "hdd"})
	if osd.Claim != "" {
		labels = labels.With(lab.Args{"device-class": "ssd", claimLabel: osd.Claim, setLabel: osd.Set})
	}
	pod := lab.Args{"containers": containers(osd.Image)}
	if osd.Host != "" {
		pod["nodeSelector"] = lab.Args{hostnameLabel: osd.Host}
	}
	return lab.Args{
		"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": lab.Args{"name": s.Deployment(osd.ID).Name, "labels": labels.With(lab.Args{"ceph-version": "16.2.15-0"})},
		"spec": lab.Args{
			"replicas": 1, "strategy": lab.Args{"type": "Recreate"}, "selector": lab.Args{"matchLabels": selector},
			"template": lab.Args{"metadata": lab.Args{"labels": labels}, "spec": pod},
		},
	}
}

func (s *Site) remove(ref kube.Ref) {
	if object, _ := s.Client.Get(s.ctx, ref); object.Exists() {
		s.note(s.Client.Delete(s.ctx, ref, object.UID()))
	}
}
