package kinds

import (
	"strings"
	"sync"
)

// builtInTable has kinds whose address and scope cannot change. A * marks those of the whole cluster.
const builtInTable = `
v1 ConfigMap Endpoints Event LimitRange Namespace* Node* PersistentVolume* PersistentVolumeClaim
v1 Pod ReplicationController ResourceQuota Secret Service ServiceAccount
apps/v1 DaemonSet Deployment ReplicaSet StatefulSet
batch/v1 CronJob Job
admissionregistration.k8s.io/v1 MutatingWebhookConfiguration* ValidatingWebhookConfiguration*
apiextensions.k8s.io/v1 CustomResourceDefinition*
apiregistration.k8s.io/v1 APIService*
autoscaling/v1 HorizontalPodAutoscaler
autoscaling/v2 HorizontalPodAutoscaler
certificates.k8s.io/v1 CertificateSigningRequest*
coordination.k8s.io/v1 Lease
discovery.k8s.io/v1 EndpointSlice
networking.k8s.io/v1 Ingress IngressClass* NetworkPolicy
policy/v1 PodDisruptionBudget
rbac.authorization.k8s.io/v1 ClusterRole* ClusterRoleBinding* Role RoleBinding
scheduling.k8s.io/v1 PriorityClass*
storage.k8s.io/v1 CSIDriver* StorageClass* VolumeAttachment*`

// BuiltIn lists the kinds that are found with no request.
var BuiltIn = sync.OnceValue(func() (all []Kind) {
	for line := range strings.Lines(strings.TrimSpace(builtInTable)) {
		words := strings.Fields(line)
		group, version := split(words[0])
		for _, word := range words[1:] {
			name, clusterWide := strings.CutSuffix(word, "*")
			kind := Kind{Group: group, Version: version, Name: name, Singular: strings.ToLower(name), Namespaced: !clusterWide}
			kind.API, kind.Plural = apiOf(group, version), pluralOf(kind.Singular)
			all = append(all, kind)
		}
	}
	return all
})

func pluralOf(singular string) string {
	switch {
	case strings.HasSuffix(singular, "ss"):
		return singular + "es"
	case strings.HasSuffix(singular, "y"):
		return strings.TrimSuffix(singular, "y") + "ies"
	}
	return strings.TrimSuffix(singular, "s") + "s"
}

func split(apiVersion string) (group, version string) {
	if group, version, grouped := strings.Cut(apiVersion, "/"); grouped {
		return group, version
	}
	return "", apiVersion
}
