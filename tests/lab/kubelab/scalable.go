package kubelab

import "strings"

// ScalableCRD is a namespaced MinimalCRD in v1 with a scale subresource, whose counts are spec.size and status.members.
func ScalableCRD(group, kind string) string {
	return strings.Replace(MinimalCRD(group, "v1", kind, "Namespaced"), "subresources: {",
		"subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.members}, ", 1)
}
