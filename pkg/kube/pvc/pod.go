package pvc

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
