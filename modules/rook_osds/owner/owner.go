// Package owner tells which fields of spec.storage belong to a tool that deploys the CephCluster, such as Helm.
// That tool's next run would fail on a change to one of them, or undo it.
package owner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/rook"
)

// Annotation lists the fields that a task has added to a tool's CephCluster. The API server's record cannot
// tell those from the fields that a task took from the tool.
const Annotation = "settle.infra/storage-fields"

// tool is known by the marks that it leaves on an object.
type tool struct {
	name string
	// managers start the names of its field managers.
	managers []string
	// keys are labels and annotations whose value starts with the name of its release or application.
	keys []string
}

// Helm comes last, since the other two install charts.
var tools = []tool{
	{"Flux", []string{"kustomize-controller", "helm-controller"}, []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"}},
	{"Argo CD", []string{"argocd"}, []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"}},
	{"Helm", []string{"helm"}, []string{"meta.helm.sh/release-name"}},
}

func (t tool) writesAs(manager string) bool {
	return slices.ContainsFunc(t.managers, func(start string) bool { return strings.HasPrefix(manager, start) })
}

// deployer names the tool or the controller that deploys the CephCluster, or is "".
func deployer(cluster rook.Cluster) string {
	managers := managersOf(cluster, "f:spec")
	for _, tool := range tools {
		for _, key := range tool.keys {
			if mark := cmp.Or(cluster.Label(key).String(), cluster.Annotation(key).String()); mark != "" {
				release, _, _ := strings.Cut(mark, ":")
				return fmt.Sprintf("%s (%s)", tool.name, release)
			}
		}
		if slices.ContainsFunc(managers, func(m manager) bool { return tool.writesAs(m.name) }) {
			return tool.name
		}
	}
	if strings.EqualFold(cluster.Label("app.kubernetes.io/managed-by").String(), "Helm") {
		return "Helm"
	}
	if parent := cluster.Get("metadata.ownerReferences.#(controller==true)"); parent.Exists() {
		return fmt.Sprintf("the %s %q", parent.Get("kind"), parent.Get("name"))
	}
	return ""
}

// manager is an entry of managedFields.
type manager struct {
	name       string
	serverSide bool
}

func (m manager) isTool() bool {
	return slices.ContainsFunc(tools, func(t tool) bool { return t.writesAs(m.name) })
}

func managersOf(cluster rook.Cluster, path string) (managers []manager) {
	for _, entry := range cluster.Get("metadata.managedFields").Array() {
		if entry.Get("fieldsV1." + path).Exists() {
			managers = append(managers, manager{entry.Get("manager").String(), entry.Get("operation").String() == "Apply"})
		}
	}
	return managers
}

// Of names the owner of a field directly under spec.storage, or is "".
func Of(cluster rook.Cluster, field string) string {
	tool := deployer(cluster)
	for _, m := range managersOf(cluster, "f:spec.f:storage.f:"+field) {
		switch {
		case m.isTool():
			return tool
		case m.serverSide && m.name != "kubectl":
			return cmp.Or(tool, fmt.Sprintf("the field manager %q", m.name))
		}
	}
	// Whoever changes a field becomes its only manager, as the operator does when it saves the CephCluster.
	// That also drops useAllNodes: false, which Rook's chart and examples always set.
	set := field == "useAllNodes" || cluster.Get("spec.storage."+field).Exists() && !slices.Contains(added(cluster), field)
	lastApplied := cluster.Annotation("kubectl.kubernetes.io/last-applied-configuration").String()
	if set || gjson.Get(lastApplied, "spec.storage."+field).Exists() {
		return tool
	}
	return ""
}

func added(cluster rook.Cluster) []string {
	return strings.FieldsFunc(cluster.Annotation(Annotation).String(), func(r rune) bool { return r == ',' })
}

// Record is the value of the Annotation once these fields are written, and whether that is a new one.
func Record(cluster rook.Cluster, fields []string) (value string, changed bool) {
	if deployer(cluster) == "" {
		return "", false
	}
	ours := slices.DeleteFunc(slices.Concat(added(cluster), fields), func(field string) bool { return Of(cluster, field) != "" })
	slices.Sort(ours)
	value = strings.Join(slices.Compact(ours), ",")
	return value, value != cluster.Annotation(Annotation).String()
}
