// Package pvc reads a PersistentVolumeClaim, and holds the evidence that explains one which is not ready.
package pvc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/pkg/optional"
)

// Mebibyte is 1Mi.
const Mebibyte = 1 << 20

// Claim is a claim as it was read or planned. The zero value does not exist.
type Claim struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		AccessModes      []string                     `json:"accessModes"`
		StorageClassName *string                      `json:"storageClassName"`
		VolumeMode       corev1.PersistentVolumeMode  `json:"volumeMode"`
		VolumeName       string                       `json:"volumeName"`
		DataSourceRef    *corev1.TypedObjectReference `json:"dataSourceRef"`
		Resources        struct {
			Requests Resources `json:"requests"`
			Limits   Resources `json:"limits"`
		} `json:"resources"`
	} `json:"spec"`
	Status struct {
		Phase      corev1.PersistentVolumeClaimPhase       `json:"phase"`
		Conditions []corev1.PersistentVolumeClaimCondition `json:"conditions"`
		Capacity   Resources                               `json:"capacity"`
		// Allocated is the size that the resizer last took up, and Resizes how far it has got.
		Allocated Resources                                          `json:"allocatedResources"`
		Resizes   map[corev1.ResourceName]corev1.ClaimResourceStatus `json:"allocatedResourceStatuses"`
	} `json:"status"`
	// JSON is what writes and results are made from, since it has every field.
	JSON kube.Object
}

// Resources is the one that matters of a list of resources.
type Resources struct {
	Storage kube.Amount `json:"storage"`
}

// ClaimOf decodes a claim.
func ClaimOf(object kube.Object) Claim {
	claim := kube.Decode[Claim](object)
	claim.JSON = object
	return *claim
}

// Request is the storage that it asks for.
func (c Claim) Request() kube.Amount { return c.Spec.Resources.Requests.Storage }

// Limit is the most storage that it accepts.
func (c Claim) Limit() kube.Amount { return c.Spec.Resources.Limits.Storage }

// Capacity is the storage that it holds.
func (c Claim) Capacity() kube.Amount { return c.Status.Capacity.Storage }

// Exists is false for the zero Claim.
func (c Claim) Exists() bool { return c.JSON.Exists() }

// Terminating reports whether its deletion has begun.
func (c Claim) Terminating() bool { return c.DeletionTimestamp != nil }

// Phase is Pending for a claim that has none yet.
func (c Claim) Phase() corev1.PersistentVolumeClaimPhase {
	return cmp.Or(c.Status.Phase, corev1.ClaimPending)
}

// Pending reports the phase Pending.
func (c Claim) Pending() bool { return c.Phase() == corev1.ClaimPending }

// Bound reports the phase Bound.
func (c Claim) Bound() bool { return c.Phase() == corev1.ClaimBound }

// Class prefers the old annotation, as Kubernetes still does.
func (c Claim) Class() string {
	return cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], optional.ValueOr(c.Spec.StorageClassName, ""))
}

// VolumeMode is Filesystem for a planned claim that gives none.
func (c Claim) VolumeMode() corev1.PersistentVolumeMode {
	return cmp.Or(c.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
}

// Provisioner names the provisioner that has been asked for a volume, if one has.
func (c Claim) Provisioner() string { return c.Annotations["volume.kubernetes.io/storage-provisioner"] }

// HasSelectedNode reports whether the scheduler has chosen a node for its first pod.
func (c Claim) HasSelectedNode() bool { return c.Has("volume.kubernetes.io/selected-node") }

// Has reports whether it has an annotation, even an empty one.
func (c Claim) Has(annotation string) bool {
	_, has := c.Annotations[annotation]
	return has
}

// IsTrue reads an annotation as a boolean.
func (c Claim) IsTrue(annotation string) bool {
	value, _ := strconv.ParseBool(strings.ToLower(c.Annotations[annotation]))
	return value
}

// Pod is what matters of a pod that may use a claim.
type Pod struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeName string      `json:"nodeName"`
		Volumes  []podVolume `json:"volumes"`
	} `json:"spec"`
	Status struct {
		Phase      corev1.PodPhase       `json:"phase"`
		Conditions []corev1.PodCondition `json:"conditions"`
		Containers []struct {
			State    corev1.ContainerState `json:"state"`
			Restarts int64                 `json:"restartCount"`
		} `json:"containerStatuses"`
	} `json:"status"`
}

type podVolume struct {
	Name      string                                   `json:"name"`
	Claim     corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
	Ephemeral *struct{}                                `json:"ephemeral"`
}

// Mounts also knows an ephemeral volume's claim, which is named after the pod and the volume.
func (p *Pod) Mounts(claim string) bool {
	return slices.ContainsFunc(p.Spec.Volumes, func(volume podVolume) bool {
		return volume.Claim.ClaimName == claim || volume.Ephemeral != nil && p.Name+"-"+volume.Name == claim
	})
}

// HasEnded reports whether it will not run again.
func (p *Pod) HasEnded() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}
