// Package needs finds the documents that cannot become ready before a later one is written.
package needs

import (
	"cmp"
	"slices"
	"strings"

	"settle/pkg/jsontree"
)

// thing is an object that another may need. Without a name it is any of its kind.
type thing struct{ kind, namespace, name string }

// Later reports for each definition whether it names something that a later one makes, or an earlier one that does.
func Later(definitions []jsontree.Tree) []bool {
	makers := map[thing][]int{}
	for i, definition := range definitions {
		for _, made := range makes(definition) {
			makers[made] = append(makers[made], i)
		}
	}
	later := make([]bool, len(definitions))
	for i, definition := range definitions {
		if text(definition, "kind") == "CustomResourceDefinition" {
			continue
		}
		walk(definition["spec"], "spec", func(kind, name string) {
			pending := func(maker int) bool { return maker > i || later[maker] }
			later[i] = later[i] || slices.ContainsFunc(makers[identify(kind, definition, name)], pending)
		})
	}
	return later
}

func identify(kind string, from jsontree.Tree, name string) thing {
	kind = strings.ToLower(kind)
	if kind == "persistentvolume" || strings.HasSuffix(kind, "class") {
		return thing{kind: kind, name: name}
	}
	return thing{kind, text(from, "metadata", "namespace"), name}
}

func makes(definition jsontree.Tree) []thing {
	kind, name := text(definition, "kind"), text(definition, "metadata", "name")
	made := []thing{identify(kind, definition, name)}
	switch kind {
	case "PersistentVolume", "StorageClass":
		return append(made, identify(kind, definition, ""))
	case "DataVolume":
		return append(made, identify("PersistentVolumeClaim", definition, name))
	case "Certificate", "ExternalSecret", "SealedSecret":
		secret := cmp.Or(text(definition, "spec", "secretName"), text(definition, "spec", "target", "name"), name)
		return append(made, identify("Secret", definition, secret))
	}
	return made
}

// kindNamedBy gives the kind whose name a field holds, itself or under name. The same fields serve in custom kinds.
func kindNamedBy(field string) string {
	switch field {
	case "configMap", "configMapRef", "configMapKeyRef", "certConfigMap":
		return "ConfigMap"
	case "secret", "secretName", "secretRef", "secretKeyRef", "imagePullSecrets", "nodePublishSecretRef":
		return "Secret"
	case "serviceAccount", "serviceAccountName":
		return "ServiceAccount"
	case "claimName":
		return "PersistentVolumeClaim"
	case "volumeName":
		return "PersistentVolume"
	case "service":
		return "Service"
	case "priorityClassName", "runtimeClassName", "storageClassName", "volumeAttributesClassName",
		"resourceClaimName", "resourceClaimTemplateName":
		return strings.TrimSuffix(field, "Name")
	}
	return ""
}

func walk(value any, field string, need func(kind, name string)) {
	switch value := value.(type) {
	case string:
		if kind := kindNamedBy(field); kind != "" && value != "" {
			need(kind, value)
		}
	case []any:
		for _, item := range value {
			walk(item, field, need)
		}
	case jsontree.Tree:
		walk(value["name"], field, need)
		if field == "dataSource" || field == "dataSourceRef" {
			need(text(value, "kind"), text(value, "name"))
		}
		if isClaim := value["accessModes"] != nil && value["resources"] != nil; isClaim && value["volumeName"] == nil {
			need("PersistentVolume", "")
			if value["storageClassName"] == nil {
				need("StorageClass", "")
			}
		}
		for name, member := range value {
			walk(member, name, need)
		}
	}
}

func text(value any, path ...string) string {
	for _, key := range path {
		object, _ := value.(jsontree.Tree)
		value = object[key]
	}
	found, _ := value.(string)
	return found
}
