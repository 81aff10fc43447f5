package rooklab

import (
	"fmt"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// Fill makes a finished site with one device set of count OSDs, each with a claim, a pod, and a Deployment of about 25 kB.
// The plane's controllers must have been stopped after the site was made, since they would redo all of it.
func (s *Site) Fill(t lab.T, count int) {
	t.Helper()
	set := Set("large", count).With(lab.Args{"portable": true})
	cluster := s.Patch(t, s.Ref, `{spec: {storage: {storageClassDeviceSets: [%s]}}}`, lab.JSON(t, set))
	var env []lab.Args
	for i := range 60 {
		env = append(env, lab.Args{"name": fmt.Sprint("ROOK_SETTING_", i), "value": strings.Repeat("x", 60)})
	}
	create := func(ref kube.Ref, manifest, status lab.Args) {
		created, err := s.Client.Create(s.ctx, ref, manifest)
		lab.Must(t, err)
		if status != nil {
			s.Patch(t, ref.Named(created.Name()).Sub("status"), "%s", lab.JSON(t, lab.Args{"status": status}))
		}
	}
	for id := range count {
		claim, host := claimManifest(fmt.Sprint("large-data-", id), "large", id, Template("data", "10Gi")["spec"]), Hosts[id%len(Hosts)]
		create(kube.Claims.In(s.Namespace), claim.Tree(), nil)

		deployment := s.manifest(osd{id: id, claim: claim.Name(), set: "large"}, cluster, kube.ObjectOf(set))
		template := deployment["spec"].(lab.Args)["template"].(lab.Args)
		spec := template["spec"].(lab.Args)
		spec["containers"].([]lab.Args)[0]["env"] = env
		deployment["metadata"].(lab.Args)["annotations"] = lab.Args{lastApplied: strings.Repeat("x", 13_000)}
		create(deployments.In(s.Namespace), deployment, lab.Args{"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1})

		create(kube.Pods.In(s.Namespace), lab.Args{
			"apiVersion": "v1", "kind": "Pod", "spec": spec.With(lab.Args{"nodeName": nodeName(host)}),
			"metadata": template["metadata"].(lab.Args).With(lab.Args{"name": fmt.Sprint("rook-ceph-osd-", id)}),
		}, nil)
		s.Ceph.StartOSD(id, host)
	}
	s.Finish(s.Generation(t))
}
