package rooklab

import (
	"cmp"
	"path"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// job is one prepare job, for a host or for a data claim.
type job struct {
	// osd is what its OSDs have in common.
	osd
	volumes   []string
	encrypted bool
	// unbound says that its claim will never get a volume.
	unbound bool

	pod     kube.Ref
	running bool
}

func (j *job) target() string { return cmp.Or(j.claim, j.host) }

// subject is what a Fault names.
func (j *job) subject() string { return cmp.Or(j.set, j.host) }

func (j *job) name() string { return "rook-ceph-osd-prepare-" + j.target() }

func (p *pass) statusMap(j *job) kube.Ref {
	return configMaps.In(p.Namespace).Named("rook-ceph-osd-" + j.target() + "-status")
}

func (p *pass) report(j *job, state, message string, ids ...int) {
	var osds []lab.Args
	for _, id := range ids {
		osds = append(osds, lab.Args{"id": id})
	}
	status := kube.ObjectOf(lab.Args{"status": state, "message": message, "pvc-backed-osd": j.claim != "", "osds": osds})
	ref := p.statusMap(j)
	configMap := lab.Args{
		"apiVersion": "v1", "kind": "ConfigMap", "data": lab.Args{"status": status.Raw},
		"metadata": lab.Args{"name": ref.Name, "labels": lab.Args{"app": "rook-ceph-osd", "status": "provisioning", "node": j.target()}},
	}
	if _, err := p.Client.Replace(p.ctx, ref, configMap); kube.IsNotFound(err) {
		p.note(p.Client.Create(p.ctx, ref, configMap))
	}
}

// launch keeps a Job that is still active, and replaces one that has finished. It plays the Job controller too.
func (p *pass) launch(j *job) {
	p.report(j, "starting", "")
	ref := jobs.In(p.Namespace).Named(j.name())
	current, _ := p.Client.Get(p.ctx, ref)
	if current.Get("status.succeeded").Int() > 0 {
		p.erase(ref, "")
		p.erase(kube.Pods.In(p.Namespace), "job-name="+j.name())
		current = kube.Object{}
	}
	labels := lab.Args{"app": "rook-ceph-osd-prepare", "rook_cluster": p.Namespace}
	spec := lab.Args{"restartPolicy": "OnFailure", "containers": []lab.Args{{"name": "provision", "image": p.image()}}}
	if j.claim != "" {
		labels = labels.With(lab.Args{claimLabel: j.claim, setLabel: j.set})
	} else {
		spec["nodeSelector"] = lab.Args{p.HostLabel: j.host}
	}
	if !current.Exists() {
		created, err := p.Client.Create(p.ctx, ref, lab.Args{
			"apiVersion": "batch/v1", "kind": "Job", "metadata": lab.Args{"name": ref.Name, "labels": labels},
			"spec": lab.Args{"template": lab.Args{"metadata": lab.Args{"labels": labels}, "spec": spec}},
		})
		p.note(created, err)
		current = created
	}
	if j.claim == "" && !p.has(PrepareUnschedulable, j.subject()) {
		spec["nodeName"] = nodeName(strings.TrimSuffix(j.host, customSuffix))
	}
	uid := current.UID()
	j.pod = kube.Pods.In(p.Namespace).Named(j.name() + "-" + uid[:min(len(uid), 5)])
	p.note(p.Client.Create(p.ctx, j.pod, lab.Args{
		"apiVersion": "v1", "kind": "Pod", "spec": spec,
		"metadata": lab.Args{"name": j.pod.Name, "labels": labels.With(lab.Args{"job-name": j.name()})},
	}))
	switch {
	case j.unbound:
		p.setStatus(j.pod, unscheduled("pod has unbound immediate PersistentVolumeClaims"))
	case p.has(PrepareUnschedulable, j.subject()):
		p.setStatus(j.pod, unscheduled("4 node(s) didn't match Pod's node affinity/selector"))
	}
}

func unscheduled(why string) lab.Args {
	return lab.Args{"conditions": []lab.Args{{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/4 nodes are available: " + why}}}
}

// advance plays the job as far as it can go, and reports whether it has ended. It then plays the operator,
// which deletes the status map as soon as it has read it. The Job and its pod stay.
func (p *pass) advance(j *job) (ended bool) {
	if j.unbound || p.has(PrepareUnschedulable, j.subject()) {
		return false
	}
	if !j.running {
		j.running = true
		p.setStatus(j.pod, podStatus("provision", ""))
		p.report(j, "orchestrating", "")
	}
	switch {
	case p.has(PrepareHangs, j.subject()):
		return false
	case p.has(PrepareFails, j.subject()):
		// Its container restarts and fails again within the pass.
		p.failJob(j)
		p.report(j, "orchestrating", "")
		p.failJob(j)
		p.setStatus(j.pod, podStatus("provision", "CrashLoopBackOff"))
	default:
		p.completeJob(j)
	}
	return true
}

func (p *pass) failJob(j *job) {
	message, kind := "failed to configure devices on "+j.target(), map[bool]string{false: "node", true: "PVC"}[j.claim != ""]
	p.report(j, "failed", message)
	p.fail("failed to provision OSD(s) on %s %s. &{OSDs:[] Status:failed PvcBackedOSD:%t Message:%s}", kind, j.target(), j.claim != "", message)
	p.erase(p.statusMap(j), "")
}

func (p *pass) completeJob(j *job) {
	if p.has(PrepareFindsNothing, j.subject()) {
		j.volumes = nil
	}
	var ids []int
	for _, volume := range j.volumes {
		ids = append(ids, p.format(volume, j.encrypted))
	}
	if j.claim == "" {
		p.logs.Store(p.Namespace+"/"+j.pod.Name, p.prepareLog(j.host))
	}
	p.report(j, "completed", "", ids...)
	p.setStatus(j.pod, lab.Args{"phase": "Succeeded", "conditions": []lab.Args{{"type": "Ready", "status": "False"}}, "containerStatuses": nil})
	p.setStatus(jobs.In(p.Namespace).Named(j.name()), lab.Args{"succeeded": 1})
	for i, id := range ids {
		j.id, j.blockPath = id, "/dev/"+path.Base(j.volumes[i])
		p.create(j.osd)
	}
	p.erase(p.statusMap(j), "")
}
