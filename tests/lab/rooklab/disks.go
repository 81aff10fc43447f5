package rooklab

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"settle/pkg/kube"
)

// disks are the devices that every host has.
var disks = []string{"vda", "vdb", "vdc", "vdd", "vde", "vdf", "vdg", "vdh"}

// Disks is a spec.storage that takes the first count disks of each host.
func Disks(count int) string {
	return fmt.Sprintf(`{useAllNodes: true, deviceFilter: %q}`, Filter(count))
}

// Filter matches the first count disks of a host.
func Filter(count int) string { return "^vd[a-" + disks[count-1][2:] + "]$" }

// volume is a disk or a claim that has been made an OSD.
type volume struct {
	name      string
	id        int
	encrypted bool
}

// format returns the OSD on a volume. A new one gets the lowest id that is free.
func (s *Site) format(name string, encrypted bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.volumes, func(v volume) bool { return v.name == name }); at >= 0 {
		return s.volumes[at].id
	}
	id := 0
	for slices.ContainsFunc(s.volumes, func(v volume) bool { return v.id == id }) {
		id++
	}
	s.volumes = append(s.volumes, volume{name, id, encrypted})
	return id
}

func (s *Site) encrypted(id int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.volumes, func(v volume) bool { return v.id == id && v.encrypted })
}

// chooseHosts finds the nodes of the spec that can take OSDs. It leaves out the others without a word.
func (p *pass) chooseHosts() {
	p.specs = map[string]kube.Object{}
	storage, allowed := p.cluster.Get("spec.storage"), kube.ObjectOf(placement(p.cluster, kube.Object{}))
	for _, node := range p.nodes() {
		host, wanted := node.Label(p.HostLabel).String(), storage.Get("useAllNodes").Bool()
		for _, spec := range storage.Get("nodes").Array() {
			if name := spec.Get("name").String(); !wanted && (name == host || name == node.Name()) {
				p.specs[host], wanted = kube.Object{Result: spec}, true
			}
		}
		available := isReady(node) && admits(node, allowed.Get("tolerations").Array())
		if wanted && (available || storage.Get("scheduleAlways").Bool()) && meetsAffinity(node, allowed.Get("affinity.nodeAffinity")) {
			p.hosts = append(p.hosts, host)
		}
	}
	if !p.rested.Load() {
		p.formatAcrossHosts()
	}
}

// formatAcrossHosts numbers a site's first OSDs as if it had grown by a disk at a time, so that OSD n is on host n mod 3.
func (p *pass) formatAcrossHosts() {
	for _, disk := range disks {
		for _, host := range p.hosts {
			if p.selects(host, disk) {
				p.format(host+"/"+disk, false)
			}
		}
	}
}

func (p *pass) selects(host, disk string) bool {
	storage, node := p.cluster.Get("spec.storage"), p.specs[host]
	filter := cmp.Or(node.Text("deviceFilter"), storage.Get("deviceFilter").String())
	matched, _ := regexp.MatchString(filter, disk)
	all := cmp.Or(node.Text("useAllDevices"), storage.Get("useAllDevices").String()) == "true"
	return all || filter != "" && matched || node.Get(fmt.Sprintf("devices.#(name==%q)", disk)).Exists()
}

// nodeJobs has a job for each host. It finds the OSDs that are there already, too.
func (p *pass) nodeJobs() (jobs []*job) {
	for _, host := range p.hosts {
		j := &job{osd: osd{host: host}}
		for _, disk := range disks {
			if p.selects(host, disk) {
				j.volumes = append(j.volumes, host+"/"+disk)
			}
		}
		jobs = append(jobs, j)
	}
	return jobs
}
