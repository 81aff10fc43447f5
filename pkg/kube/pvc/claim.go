// Package pvc reads a PersistentVolumeClaim, and holds the evidence that explains one which is not ready.
package pvc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"settle/pkg/kube"
)

// Claim is a claim as it was read or planned. The zero value does not exist.
type Claim struct {
	corev1.PersistentVolumeClaim
	// JSON is what writes and results are made from, since it has the fields that the type does not know.
	JSON kube.Object
}

// ClaimOf decodes a claim.
func ClaimOf(object kube.Object) Claim {
	return Claim{*kube.Decode[corev1.PersistentVolumeClaim](object), object}
}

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
	return cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], ValueOf(c.Spec.StorageClassName))
}

// VolumeMode is Filesystem for a planned claim that gives none.
func (c Claim) VolumeMode() corev1.PersistentVolumeMode {
	return cmp.Or(ValueOf(c.Spec.VolumeMode), corev1.PersistentVolumeFilesystem)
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

// ValueOf reads an optional field. One that is not set gives the zero value.
func ValueOf[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// CheckNames refuses what cannot be a claim's namespace and name.
func CheckNames(namespace, name string) (err error) {
	if len(content.IsDNS1123Subdomain(name)) > 0 {
		err = fmt.Errorf("name %q is not a Kubernetes name: use lower-case letters, digits, - and ., at most 253", name)
	}
	if len(content.IsDNS1123Label(namespace)) > 0 {
		err = errors.Join(err, fmt.Errorf("namespace %q is not a Kubernetes name: use lower-case letters, digits and -, at most 63", namespace))
	}
	return err
}

// Mounts also knows an ephemeral volume's claim, which is named after the pod and the volume.
func Mounts(pod *corev1.Pod, claim string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return ValueOf(volume.PersistentVolumeClaim).ClaimName == claim || volume.Ephemeral != nil && pod.Name+"-"+volume.Name == claim
	})
}

// HasEnded reports whether a pod will not run again.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
