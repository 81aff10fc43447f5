// Package merge works out on the client what a definition does to an object: whether a patch changes nothing, what it
// would lose, and the three-way patch of apply.
package merge

import (
	"cmp"
	"fmt"
	"strings"

	"settle/pkg/jsontree"
)

type tree = jsontree.Tree

// Schema knows which lists of one kind merge item by item. All other lists are replaced whole.
type Schema struct {
	// kind is GROUP/KIND, and podSpec is the path at which it describes pods, if it does.
	kind, podSpec string
}

// For gives the schema of a kind. group is "" for the core group.
func For(group, kind string) Schema {
	s := Schema{kind: group + "/" + kind}
	switch s.kind {
	case "/Pod":
		s.podSpec = ".spec"
	case "/PodTemplate":
		s.podSpec = ".template.spec"
	case "/ReplicationController", "apps/Deployment", "apps/DaemonSet", "apps/ReplicaSet", "apps/StatefulSet",
		"batch/Job", "apps.openshift.io/DeploymentConfig":
		s.podSpec = ".spec.template.spec"
	case "batch/CronJob":
		s.podSpec = ".spec.jobTemplate.spec.template.spec"
	}
	return s
}

// IsCustom reports a kind that is not Kubernetes' own.
func (s Schema) IsCustom() bool {
	group, _, _ := strings.Cut(s.kind, "/")
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
}

// Aggregates reports a ClusterRole whose rules a controller writes, over any that the definition has.
func (s Schema) Aggregates(definition jsontree.Tree) bool {
	return s.kind == "rbac.authorization.k8s.io/ClusterRole" && definition["aggregationRule"] != nil
}

// listKey tells the items of a list apart. The zero value is for a set of plain values.
type listKey struct {
	// field is all that the server's strategic merge goes by, although items may differ only in second.
	field, second string
	// unset is what second means when it is left out.
	unset string
}

// keyAt takes a path such as .spec.containers.env, which has no indexes.
func (s Schema) keyAt(path string) (key listKey, keyed bool) {
	byName := listKey{field: "name"}
	switch path {
	case ".metadata.finalizers":
		return listKey{}, true
	case ".metadata.ownerReferences":
		return listKey{field: "uid"}, true
	}
	switch strings.TrimPrefix(s.kind, "admissionregistration.k8s.io") + path {
	case "/Service.spec.ports":
		return listKey{"port", "protocol", "TCP"}, true
	case "/ServiceAccount.secrets", "storage.k8s.io/CSINode.spec.drivers",
		"/MutatingWebhookConfiguration.webhooks", "/MutatingWebhookConfiguration.webhooks.matchConditions",
		"/ValidatingWebhookConfiguration.webhooks", "/ValidatingWebhookConfiguration.webhooks.matchConditions",
		"/ValidatingAdmissionPolicy.spec.matchConditions", "/ValidatingAdmissionPolicy.spec.variables":
		return byName, true
	}
	within, inPod := strings.CutPrefix(path, s.podSpec+".")
	if !inPod || s.podSpec == "" {
		return listKey{}, false
	}
	if list, field, deeper := strings.Cut(within, "."); deeper && holdsContainers(list) {
		within = "container." + field
	}
	switch within {
	case "containers", "initContainers", "ephemeralContainers", "volumes", "imagePullSecrets", "resourceClaims",
		"schedulingGates", "container.env":
		return byName, true
	case "hostAliases":
		return listKey{field: "ip"}, true
	case "topologySpreadConstraints":
		return listKey{field: "topologyKey", second: "whenUnsatisfiable"}, true
	case "container.ports":
		return listKey{"containerPort", "protocol", "TCP"}, true
	case "container.volumeMounts":
		return listKey{field: "mountPath"}, true
	case "container.volumeDevices":
		return listKey{field: "devicePath"}, true
	}
	return listKey{}, false
}

func holdsContainers(list string) bool {
	return list == "containers" || list == "initContainers" || list == "ephemeralContainers"
}

func (k listKey) of(item any) string {
	fields, isObject := item.(tree)
	switch {
	case !isObject:
		return fmt.Sprint(item)
	case fields[k.field] == nil:
		return ""
	case k.second == "":
		return fmt.Sprint(fields[k.field])
	}
	second, _ := fields[k.second].(string)
	return fmt.Sprint(fields[k.field], "/", cmp.Or(second, k.unset))
}

// identity tells apart even the items that share a key, as two variables of one name do.
type identity struct {
	key        string
	occurrence int
}

// index gives the identity of each item, and the place of each identity.
func (k listKey) index(items []any) (ids []identity, places map[identity]int) {
	seen, places := map[string]int{}, map[identity]int{}
	for place, item := range items {
		key := k.of(item)
		id := identity{key, seen[key]}
		ids, places[id] = append(ids, id), place
		seen[key]++
	}
	return ids, places
}

// counterparts gives for each item the one of others that has its identity, or nil.
func (k listKey) counterparts(items, others []any) []any {
	ids, _ := k.index(items)
	_, places := k.index(others)
	found := make([]any, len(items))
	for i, id := range ids {
		if place, there := places[id]; there {
			found[i] = others[place]
		}
	}
	return found
}

func asTree(value any) tree {
	object, _ := value.(tree)
	return object
}

func asList(value any) []any {
	items, _ := value.([]any)
	return items
}
