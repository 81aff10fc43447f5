package rooklab

import (
	"fmt"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// StartMaintenance does what kubectl rook-ceph maintenance start does: it scales an OSD down, and makes a fenced copy
// of its Deployment. The copy runs no pod here.
func (s *Site) StartMaintenance(t lab.T, id int) kube.Ref {
	t.Helper()
	original := s.Patch(t, s.Deployment(id), `{spec: {replicas: 0}}`)
	ref := deployments.In(s.Namespace).Named(original.Name() + "-maintenance")
	labels := lab.Args(kube.Object{Result: original.Get("metadata.labels")}.Tree()).With(lab.Args{fenceLabel: "true"})
	s.Create(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: %s, labels: %s}, spec: %s}`,
		s.Namespace, ref.Name, lab.JSON(t, labels), original.Get("spec").Raw)
	return ref
}

// DestroyForSwap leaves an OSD as Rook's replacement does while it waits for the new disk.
func (s *Site) DestroyForSwap(t lab.T, id int) {
	t.Helper()
	s.Patch(t, s.Deployment(id), `{spec: {replicas: 0}, metadata: {labels: {%s: "true"},
		annotations: {osd.rook.io/replace: yes-really-replace-osd-%d, osd.rook.io/replace-ready-for-swap: "true"}}}`, fenceLabel, id)
}

// eraseOSD deletes each owner before what it made, since no garbage collector runs.
func (s *Site) eraseOSD(id int) {
	for _, resource := range []kube.Resource{deployments, {API: deployments.API, Plural: "replicasets"}, kube.Pods} {
		s.erase(resource.In(s.Namespace), fmt.Sprintf("%s,%s=%d", osdSelector, idLabel, id))
	}
}
