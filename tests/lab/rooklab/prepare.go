package rooklab

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
)

// disks are the devices that every host has.
var disks = []string{"vda", "vdb", "vdc", "vdd", "vde", "vdf", "vdg", "vdh"}

// job is one prepare job, for a host or for a data claim. It finds the OSDs that are there already, too.
type job struct {
	host, claim, set string
	osds             []rook.OSD
	// unbound says that its claim will never get a volume.
	unbound bool
}

func (j job) target() string { return cmp.Or(j.claim, j.host) }

// subject is what a Fault names.
func (j job) subject() string { return cmp.Or(j.set, j.host) }

func (p *pass) id(device string) int {
	if _, known := p.operator.ids[device]; !known {
		p.operator.ids[device] = len(p.operator.ids)
	}
	return p.operator.ids[device]
}

func (p *pass) nodeSpec(host string) gjson.Result {
	for _, node := range p.cluster.Get("spec.storage.nodes").Array() {
		if name := node.Get("name").String(); name == host || name == nodeName(host) {
			return node
		}
	}
	return gjson.Result{}
}

func (p *pass) hosts() []string {
	return slices.DeleteFunc(slices.Clone(Hosts), func(host string) bool {
		return !p.cluster.Get("spec.storage.useAllNodes").Bool() && !p.nodeSpec(host).Exists()
	})
}

func (p *pass) selects(host, disk string) bool {
	storage, node := p.cluster.Get("spec.storage"), p.nodeSpec(host)
	filter := cmp.Or(node.Get("deviceFilter").String(), storage.Get("deviceFilter").String())
	matched, _ := regexp.MatchString(filter, disk)
	return storage.Get("useAllDevices").Bool() || filter != "" && matched || node.Get(fmt.Sprintf("devices.#(name==%q)", disk)).Exists()
}

// nodeJobs numbers new OSDs across the hosts, so that OSD n of a new cluster is on host n mod 3.
func (p *pass) nodeJobs() (jobs []job) {
	for _, host := range p.hosts() {
		jobs = append(jobs, job{host: host})
	}
	for _, disk := range disks {
		for i, job := range jobs {
			if p.selects(job.host, disk) {
				jobs[i].osds = append(jobs[i].osds, rook.OSD{ID: p.id(job.host + "/" + disk), Host: job.host})
			}
		}
	}
	return jobs
}

func (p *pass) statusMap(j job) kube.Ref {
	return rook.ConfigMaps.In(p.Namespace).Named("rook-ceph-osd-" + j.target() + "-status")
}

func (p *pass) report(j job, state, message string) {
	var osds []lab.Args
	for _, osd := range j.osds {
		if state == "completed" {
			osds = append(osds, lab.Args{"id": osd.ID})
		}
	}
	status, _ := json.Marshal(lab.Args{"status": state, "message": message, "pvc-backed-osd": j.claim != "", "osds": osds})
	ref := p.statusMap(j)
	configMap := lab.Args{
		"apiVersion": "v1", "kind": "ConfigMap", "data": lab.Args{"status": string(status)},
		"metadata": lab.Args{"name": ref.Name, "labels": lab.Args{"app": "rook-ceph-osd", "status": "provisioning", "node": j.target()}},
	}
	if _, err := p.Client.Replace(p.ctx, ref, configMap); kube.IsNotFound(err) {
		p.note(p.Client.Create(p.ctx, ref, configMap))
	}
}

// prepare plays the job, and then the operator, which deletes the status map as soon as it has read it.
func (p *pass) prepare(ctx context.Context, j job) {
	if j.unbound {
		<-ctx.Done()
		return
	}
	if p.has(PrepareUnschedulable, j.subject()) {
		defer p.remove(p.unschedulablePod(j))
	}
	if !p.outlast(ctx, PrepareUnschedulable, j.subject()) {
		return
	}
	p.report(j, "orchestrating", "")
	if !p.outlast(ctx, PrepareHangs, j.subject()) {
		return
	}
	if p.has(PrepareFindsNothing, j.subject()) {
		j.osds = nil
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	defer p.remove(p.statusMap(j))
	if p.has(PrepareFails, j.subject()) {
		message, kind := "failed to configure devices on "+j.target(), map[bool]string{false: "node", true: "PVC"}[j.claim != ""]
		p.report(j, "failed", message)
		p.fail("failed to provision OSD(s) on %s %s. &{OSDs:[] Status:failed PvcBackedOSD:%t Message:%s}", kind, j.target(), j.claim != "", message)
		return
	}
	p.report(j, "completed", "")
	for _, osd := range j.osds {
		p.create(osd)
	}
}

func (p *pass) unschedulablePod(j job) kube.Ref {
	ref := kube.Pods.In(p.Namespace).Named("rook-ceph-osd-prepare-" + j.target())
	labels, spec := lab.Args{"app": "rook-ceph-osd-prepare"}, lab.Args{"containers": containers(p.image())}
	if j.claim != "" {
		labels[claimLabel] = j.claim
	} else {
		spec["nodeSelector"] = lab.Args{hostnameLabel: j.host}
	}
	p.note(p.Client.Create(p.ctx, ref, lab.Args{"apiVersion": "v1", "kind": "Pod", "metadata": lab.Args{"name": ref.Name, "labels": labels}, "spec": spec}))
	p.note(p.Client.Patch(p.ctx, ref.Sub("status"), kube.MergePatch, lab.Args{"status": lab.Args{
		"conditions": []lab.Args{{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/4 nodes are available"}},
	}}))
	return ref
}
