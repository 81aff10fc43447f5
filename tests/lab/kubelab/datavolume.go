package kubelab

import (
	"cmp"
	"math"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// DataVolumes is CDI's resource.
var DataVolumes = kube.Resource{API: "apis/cdi.kubevirt.io/v1beta1", Plural: "datavolumes"}

// Controller stands in for CDI's controller of one DataVolume, as the recordings show it without populators.
type Controller struct {
	Volume, Claim kube.Ref

	cluster *Cluster
	t       lab.T
}

// Controller waits until the DataVolume of that namespace and name exists.
func (c *Cluster) Controller(t lab.T, ref kube.Ref) *Controller {
	t.Helper()
	volume := DataVolumes.In(ref.Namespace).Named(ref.Name)
	c.Await(t, volume, "metadata.name", ref.Name)
	return &Controller{Volume: volume, Claim: kube.Claims.In(ref.Namespace).Named(ref.Name), cluster: c, t: t}
}

// MakeClaim makes a Pending claim with the DataVolume's labels and annotations, and with those that ask for an import.
func (d *Controller) MakeClaim() *Controller {
	d.t.Helper()
	return d.makeClaim("")
}

// MakeCloneClaim is MakeClaim for a clone that CDI's populator has taken to one of its phases, such as Snapshot.
func (d *Controller) MakeCloneClaim(phase string) *Controller {
	d.t.Helper()
	d.makeClaim("dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: volume-clone-source}")
	annotations := lab.Args{"cdi.kubevirt.io/clonePhase": phase, "usePopulator": "true"}
	if from := d.cluster.Get(d.t, d.Volume).Text("spec.source.pvc.namespace"); from != d.Claim.Namespace {
		annotations["cdi.kubevirt.io/dataSourceNamespace"] = from
	}
	d.cluster.Annotate(d.t, d.Claim, annotations)
	return d
}

// FailSnapshot makes the temporary snapshot of a clone in the phase Snapshot, with the snapshotter's error.
func (d *Controller) FailSnapshot(message string) *Controller {
	d.t.Helper()
	source := d.cluster.Get(d.t, d.Volume).Text("spec.source.pvc.namespace")
	name := "tmp-snapshot-" + d.cluster.Get(d.t, d.Claim).UID()
	d.cluster.Snapshot(d.t, source, name, lab.Args{"readyToUse": false, "error": lab.Args{"message": message}})
	return d.Report("SnapshotForSmartCloneInProgress")
}

// Adopt takes the claim that has the name as it is. CDI calls that a success at once, even if the claim is Pending.
func (d *Controller) Adopt() *Controller {
	d.t.Helper()
	d.cluster.Patch(d.t, d.Claim, `{metadata: {ownerReferences: [{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume,
		name: %s, uid: %q, controller: true, blockOwnerDeletion: true}]}}`, d.Volume.Name, d.cluster.Get(d.t, d.Volume).UID())
	return d.Report("Succeeded")
}

func (d *Controller) makeClaim(moreSpec string) *Controller {
	d.t.Helper()
	volume := d.cluster.Get(d.t, d.Volume)
	annotations := lab.Args(kube.Object{Result: volume.Get("metadata.annotations")}.Tree()).With(lab.Args{
		"cdi.kubevirt.io/createdForDataVolume": volume.UID(), CDIPrefix + "pod.restarts": "0",
		CDIPrefix + "contentType": cmp.Or(volume.Text("spec.contentType"), "kubevirt"),
	})
	for kind, settings := range volume.Get("spec.source").Map() {
		if address := settings.Get("url").Str; address != "" {
			annotations[CDIPrefix+"import.source"], annotations[CDIPrefix+"import.endpoint"] = kind, address
		}
	}
	d.cluster.Create(d.t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %[1]s, name: %[2]s, labels: %[3]s, annotations: %[4]s,
		ownerReferences: [{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, name: %[2]s, uid: %[5]q, controller: true, blockOwnerDeletion: true}]},
		spec: {accessModes: [ReadWriteOnce], storageClassName: %[6]q, resources: {requests: {storage: %[7]q}}, %[8]s}}`,
		d.Claim.Namespace, d.Claim.Name, lab.JSON(d.t, volume.Get("metadata.labels").Value()), lab.JSON(d.t, annotations), volume.UID(),
		volume.Text("spec.storage.storageClassName"), d.request(volume), moreSpec)
	return d
}

// requestFor adds CDI's file-system overhead. With the default, 1Gi becomes 1138166334.
func (c *Cluster) requestFor(t lab.T, claimSpec kube.Object) string {
	size := resource.MustParse(cmp.Or(claimSpec.Text("resources.requests.storage"), "1Gi"))
	overheads := c.Get(t, cdiConfig).Get("status.filesystemOverhead")
	overhead, ofClass := overheads.Get("storageClass").Map()[claimSpec.Text("storageClassName")]
	if !ofClass {
		overhead = overheads.Get("global")
	}
	return strconv.FormatInt(int64(math.Ceil(float64(size.Value())*(1+overhead.Float()))), 10)
}

func (d *Controller) request(volume kube.Object) string {
	return d.cluster.requestFor(d.t, kube.Object{Result: volume.Get("spec.storage")})
}

// MakeBoundClaim is MakeClaim with a volume.
func (d *Controller) MakeBoundClaim() *Controller {
	d.t.Helper()
	volume := d.cluster.Get(d.t, d.Volume)
	d.cluster.volumeOfSize(d.t, d.request(volume), volume.Text("spec.storage.storageClassName"), lab.Args{"namespace": d.Claim.Namespace, "name": d.Claim.Name})
	d.MakeClaim()
	d.cluster.Await(d.t, d.Claim, "status.phase", "Bound")
	return d
}

// Report sets the phase, and any more of the status.
func (d *Controller) Report(phase string, more ...lab.Args) *Controller {
	d.t.Helper()
	ready := lab.Args{"type": "Ready", "status": "False"}
	if phase == "Succeeded" {
		ready["status"] = "True"
	}
	d.cluster.Patch(d.t, d.Volume.Sub("status"), `{status: %s}`, lab.JSON(d.t, lab.Args{"phase": phase, "conditions": []lab.Args{ready}}.With(more...)))
	return d
}

// Refuse reports why no claim is made.
func (d *Controller) Refuse(reason, message string) *Controller {
	d.t.Helper()
	condition := lab.Args{"status": "False", "reason": reason, "message": message}
	return d.Report("", lab.Args{"conditions": []lab.Args{condition.With(lab.Args{"type": "Bound"}), condition.With(lab.Args{"type": "Ready"})}})
}

// Succeed ends the work on a claim that exists.
func (d *Controller) Succeed() *Controller {
	d.t.Helper()
	d.cluster.Annotate(d.t, d.Claim, lab.Args{"pod.phase": "Succeeded"})
	return d.Report("Succeeded", lab.Args{"progress": "100.0%"})
}

// Collect removes a finished DataVolume and leaves its claim, as some releases do.
func (d *Controller) Collect() {
	d.t.Helper()
	d.cluster.Patch(d.t, d.Claim, `{metadata: {ownerReferences: null, annotations: {%spopulatedFor: %s}}}`, CDIPrefix, d.Claim.Name)
	d.cluster.Delete(d.t, d.Volume)
}
