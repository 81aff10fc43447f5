package rooklab

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// Class is the one storage class whose claims get a volume.
const Class = "standard"

// Template is a claim template of that name and size.
func Template(name, size string) lab.Args {
	return lab.Args{"metadata": lab.Args{"name": name}, "spec": lab.Args{
		"storageClassName": Class, "accessModes": []string{"ReadWriteOnce"}, "volumeMode": "Block",
		"resources": lab.Args{"requests": lab.Args{"storage": size}},
	}}
}

// Set is a device set with one template.
func Set(name string, count int) lab.Args {
	return lab.Args{"name": name, "count": count, "volumeClaimTemplates": []lab.Args{Template("data", "10Gi")}}
}

// claimJobs makes the claims that are missing, and a job for each index that has no Deployment.
func (p *pass) claimJobs() (jobs []*job) {
	claims := p.list(kube.Claims, claimIDLabel)
	for _, set := range p.cluster.Get("spec.storage.storageClassDeviceSets").Array() {
		name := set.Get("name").String()
		if len(set.Get("volumeClaimTemplates").Array()) == 0 {
			p.fail("failed to provision OSDs on PVC for storageClassDeviceSet %q. no volumeClaimTemplate is specified", name)
			continue
		}
		for _, index := range indexes(claims, name, int(set.Get("count").Int())) {
			j := p.claimJob(set, index, claims)
			if !slices.ContainsFunc(slices.Collect(maps.Values(p.existing)), func(made osd) bool { return made.claim == j.claim }) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// indexes lists those of a set's claims, and then new ones above the highest until there are count.
func indexes(claims []kube.Object, set string, count int) (used []int) {
	next := 0
	for _, claim := range claims {
		if index := int(claim.Label(indexLabel).Int()); claim.Label(setLabel).String() == set && !slices.Contains(used, index) {
			used, next = append(used, index), max(next, index+1)
		}
	}
	for ; len(used) < count; next++ {
		used = append(used, next)
	}
	slices.Sort(used)
	return used
}

func (p *pass) claimJob(set gjson.Result, index int, claims []kube.Object) *job {
	j := &job{osd: osd{set: set.Get("name").String()}, encrypted: set.Get("encrypted").Bool()}
	if set.Get("portable").Bool() {
		j.topology = p.topology(set)
	} else {
		j.host = p.labelValue(Hosts[index%len(Hosts)])
	}
	templates := set.Get("volumeClaimTemplates").Array()
	for _, template := range templates {
		role := cmp.Or(template.Get("metadata.name").String(), "data")
		id := fmt.Sprintf("%s-%s-%d", j.set, role, index)
		var claim kube.Object
		if at := slices.IndexFunc(claims, func(known kube.Object) bool { return known.Label(claimIDLabel).String() == id }); at >= 0 {
			claim = claims[at]
		} else {
			claim = p.createClaim(claimManifest(id, j.set, index, template.Get("spec").Value()))
		}
		j.unbound = j.unbound || claim.Text("spec.storageClassName") != Class
		if role == "data" || len(templates) == 1 {
			j.claim, j.volumes = claim.Name(), []string{claim.Name()}
		}
	}
	return j
}

// claimManifest names a claim by its id and a random suffix.
func claimManifest(id, set string, index int, spec any) kube.Object {
	return kube.ObjectOf(lab.Args{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec, "metadata": lab.Args{
		"name":   strings.ReplaceAll(id, ".", "-") + strings.ToLower(rand.Text()[:5]),
		"labels": lab.Args{setLabel: set, indexLabel: fmt.Sprint(index), claimIDLabel: id},
	}})
}

func (p *pass) createClaim(claim kube.Object) kube.Object {
	if claim.Text("spec.storageClassName") == Class {
		p.note(p.Client.Create(p.ctx, kube.Volumes.In(""), lab.Args{
			"apiVersion": "v1", "kind": "PersistentVolume", "metadata": lab.Args{"name": kubelab.Unique("volume")},
			"spec": lab.Args{
				"storageClassName": Class, "accessModes": []string{"ReadWriteOnce"}, "volumeMode": "Block", "capacity": lab.Args{"storage": "1Pi"},
				"csi": lab.Args{"driver": "lab", "volumeHandle": claim.Name()}, "claimRef": lab.Args{"namespace": p.Namespace, "name": claim.Name()},
			},
		}))
	}
	p.note(p.Client.Create(p.ctx, kube.Claims.In(p.Namespace), claim.Tree()))
	return claim
}
