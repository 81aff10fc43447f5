package rooklab

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// ClassLabel gives the OSDs of a node their device class.
const ClassLabel = "osd.rook.io/device-class"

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
	p.specs, p.classLabels = map[string]kube.Object{}, map[string]string{}
	storage := p.cluster.Get("spec.storage")
	for _, node := range p.nodes() {
		host, wanted := node.Label(p.HostLabel).String(), storage.Get("useAllNodes").Bool()
		for _, spec := range storage.Get("nodes").Array() {
			if name := spec.Get("name").String(); !wanted && (name == host || name == node.Name()) {
				p.specs[host], wanted = kube.Object{Result: spec}, true
			}
		}
		if p.operator.behaviour == Current {
			p.classLabels[host] = node.Label(ClassLabel).String()
		}
		if wanted && usable(p.cluster, node) {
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

// selects goes by one setting alone. A node inherits each that it lacks.
func (p *pass) selects(host, disk string) bool {
	setting := func(key string) string { return cmp.Or(p.specs[host].Text(key), p.cluster.Text("spec.storage."+key)) }
	matches := func(filter, text string) bool {
		matched, _ := regexp.MatchString(filter, text)
		return matched
	}
	switch {
	case p.devices(host).Get("0").Exists():
		return p.devices(host).Get(fmt.Sprintf("#(name==%q)", disk)).Exists()
	case setting("deviceFilter") != "":
		return matches(setting("deviceFilter"), disk)
	case setting("devicePathFilter") != "":
		return matches(setting("devicePathFilter"), "/dev/"+disk)
	}
	return setting("useAllDevices") == "true"
}

func (p *pass) devices(host string) gjson.Result {
	if own := p.specs[host].Get("devices"); len(own.Array()) > 0 {
		return own
	}
	return p.cluster.Get("spec.storage.devices")
}

func (p *pass) configuredClass(host string) string {
	return cmp.Or(p.specs[host].Text("config.deviceClass"), p.cluster.Text("spec.storage.config.deviceClass"))
}

func (p *pass) classConflicts(host string) bool {
	return p.classLabels[host] != "" && p.configuredClass(host) != ""
}

// wantedClass is the class that the spec or a label gives an OSD on a node's disk, or "".
func (p *pass) wantedClass(osd osd) string {
	if osd.claim != "" {
		return ""
	}
	ofDevice := ""
	if p.operator.behaviour == Current {
		ofDevice = p.devices(osd.host).Get(fmt.Sprintf("#(name==%q).config.deviceClass", path.Base(osd.blockPath))).String()
	}
	return cmp.Or(ofDevice, p.configuredClass(osd.host), p.classLabels[osd.host])
}

// nodeJobs has a job for each host. It finds the OSDs that are there already, too.
func (p *pass) nodeJobs() (jobs []*job) {
	for _, host := range p.hosts {
		if p.classConflicts(host) {
			continue
		}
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
