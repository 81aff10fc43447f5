package kubelab

import (
	"settle/pkg/kube"
	"settle/tests/lab"
)

// Class makes a StorageClass whose provisioner never answers, and returns its name. fields are more YAML fields.
func (c *Cluster) Class(t lab.T, fields string) string {
	t.Helper()
	return c.Create(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: csi.example.com, %s}`,
		Unique("class"), fields).Name()
}

// ReserveVolume does a provisioner's job: it makes a 1Gi volume that only this claim can bind.
func (c *Cluster) ReserveVolume(t lab.T, claim kube.Ref, class string) kube.Ref {
	t.Helper()
	return c.Volume(t, class, lab.Args{"namespace": claim.Namespace, "name": claim.Name})
}

// Volume makes a 1Gi volume, and waits until the binder knows it. Without a claimRef any claim of the class can bind it.
func (c *Cluster) Volume(t lab.T, class string, claimRef lab.Args) kube.Ref {
	t.Helper()
	return c.volumeOfSize(t, "1Gi", class, claimRef)
}

func (c *Cluster) volumeOfSize(t lab.T, size, class string, claimRef lab.Args) kube.Ref {
	t.Helper()
	volume := RefOf(c.Create(t, `{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s},
		spec: {capacity: {storage: %[4]q}, accessModes: [ReadWriteOnce], storageClassName: %[2]q, claimRef: %[3]s,
		csi: {driver: csi.example.com, volumeHandle: %[1]s}}}`, Unique("volume"), class, lab.JSON(t, claimRef), size))
	lab.Eventually(t, "the binder has seen the volume", func() bool { return c.Get(t, volume).Text("status.phase") != "Pending" })
	return volume
}

// BoundClaim makes a 1Gi claim with its volume, and returns it once it is bound.
func (c *Cluster) BoundClaim(t lab.T, claim kube.Ref, class string) kube.Object {
	t.Helper()
	c.ReserveVolume(t, claim, class)
	c.Create(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s},
		spec: {accessModes: [ReadWriteOnce], storageClassName: %q, resources: {requests: {storage: 1Gi}}}}`, claim.Namespace, claim.Name, class)
	return c.Await(t, claim, "status.phase", "Bound")
}
