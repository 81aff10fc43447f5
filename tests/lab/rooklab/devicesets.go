package rooklab

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

const (
	setLabel   = "ceph.rook.io/DeviceSet"
	claimLabel = "ceph.rook.io/pvc"
	// Class is the one storage class whose claims get a volume.
	Class = "lab"
)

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
func (p *pass) claimJobs(ctx context.Context) (jobs []job) {
	claims, _, _ := kube.Digest(ctx, p.Client, kube.Query{Ref: kube.Claims.In(p.Namespace)}, rook.ParseClaim)
	for _, set := range p.cluster.Get("spec.storage.storageClassDeviceSets").Array() {
		name, templates := set.Get("name").String(), set.Get("volumeClaimTemplates").Array()
		if len(templates) == 0 {
			p.fail("failed to provision OSDs on PVC for storageClassDeviceSet %q. no volumeClaimTemplate is specified", name)
			continue
		}
		count := int(set.Get("count").Int())
		for _, claim := range claims {
			if claim.Set == name {
				count = max(count, claim.Index+1)
			}
		}
		for index := range count {
			j := job{set: name}
			for _, template := range templates {
				role := cmp.Or(template.Get("metadata.name").String(), "data")
				claim := fmt.Sprintf("%s-%s-%d", name, role, index)
				if !slices.ContainsFunc(claims, func(known rook.Claim) bool { return known.Name == claim }) {
					p.createClaim(rook.Claim{Name: claim, Set: name, Index: index}, template)
				}
				if j.unbound = j.unbound || template.Get("spec.storageClassName").String() != Class; role == "data" || len(templates) == 1 {
					j.claim = claim
				}
			}
			osd := rook.OSD{ID: p.id(j.claim), Claim: j.claim, Set: name}
			if !set.Get("portable").Bool() {
				osd.Host = Hosts[index%len(Hosts)]
			}
			if j.osds = []rook.OSD{osd}; !slices.Contains(rook.IDs(p.existing), osd.ID) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func claimManifest(claim rook.Claim, spec any) lab.Args {
	labels := lab.Args{setLabel: claim.Set, "ceph.rook.io/setIndex": fmt.Sprint(claim.Index)}
	return lab.Args{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": lab.Args{"name": claim.Name, "labels": labels}, "spec": spec}
}

func (p *pass) createClaim(claim rook.Claim, template gjson.Result) {
	if template.Get("spec.storageClassName").String() == Class {
		p.note(p.Client.Create(p.ctx, kube.Volumes.In(""), lab.Args{
			"apiVersion": "v1", "kind": "PersistentVolume", "metadata": lab.Args{"name": kubelab.Unique("volume")},
			"spec": lab.Args{
				"storageClassName": Class, "accessModes": []string{"ReadWriteOnce"}, "volumeMode": "Block", "capacity": lab.Args{"storage": "1Pi"},
				"csi": lab.Args{"driver": "lab", "volumeHandle": claim.Name}, "claimRef": lab.Args{"namespace": p.Namespace, "name": claim.Name},
			},
		}))
	}
	p.note(p.Client.Create(p.ctx, kube.Claims.In(p.Namespace), claimManifest(claim, template.Get("spec").Value())))
}
