package kubelab

import (
	"context"
	"fmt"
	"os"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
)

var cdiConfig = kube.Resource{API: "apis/cdi.kubevirt.io/v1beta1", Plural: "cdiconfigs"}.In("").Named("config")

// MinimalCRD is the YAML of a definition that takes any spec and status. scope is Namespaced or Cluster.
func MinimalCRD(group, version, kind, scope string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}},
		spec: {group: %[2]s, scope: %[5]s, names: {plural: %[1]s, kind: %[4]s}, versions: [{name: %[3]s, served: true, storage: true,
		subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural(kind), group, version, kind, scope)
}

// Define installs the CRDs among some YAML documents, and waits until they are served.
func (c *Cluster) Define(t lab.T, definitions ...string) {
	t.Helper()
	var made []kube.Ref
	for _, definition := range definitions {
		if strings.Contains(definition, "kind: CustomResourceDefinition") {
			made = append(made, RefOf(c.Create(t, definition)))
		}
	}
	for _, ref := range made {
		c.AwaitServed(t, ref.Name)
	}
}

// DefineKind installs a MinimalCRD in a group that no other test has, and returns its apiVersion.
func (c *Cluster) DefineKind(t lab.T, kind, scope string) string {
	t.Helper()
	group := Unique("group") + ".lab.test"
	c.Define(t, MinimalCRD(group, "v1", kind, scope))
	return group + "/v1"
}

// AwaitServed waits until discovery lists the kind of the CRD with that name, in each version that it serves.
func (c *Cluster) AwaitServed(t lab.T, name string) {
	t.Helper()
	spec := c.AwaitCondition(t, Ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name), "Established").Part("spec")
	for _, version := range spec.Get("versions.#(served==true)#.name").Array() {
		apiVersion, resource := spec.Text("group")+"/"+version.Str, spec.Text("names.plural")
		customPlurals.Store([2]string{apiVersion, spec.Text("names.kind")}, resource)
		lab.Eventually(t, name+" is served", func() bool {
			listed, err := c.Client.ReadText(context.Background(), kube.Request{Ref: kube.Resource{API: "apis/" + apiVersion}.In("")})
			return err == nil && kube.Parse(string(listed)).Get(fmt.Sprintf("resources.#(name==%q)", resource)).Exists()
		})
	}
}

// InstallCDI defines DataVolumes and DataSources: minimally, or from the file that $SETTLE_CDI_CRDS names. It also makes
// CDI's configuration, which every user may read. No controller runs.
func (c *Cluster) InstallCDI(t lab.T) {
	t.Helper()
	const group, version = "cdi.kubevirt.io", "v1beta1"
	definitions := []string{MinimalCRD(group, version, "DataVolume", "Namespaced"), MinimalCRD(group, version, "DataSource", "Namespaced")}
	if path := os.Getenv("SETTLE_CDI_CRDS"); path != "" {
		definitions = strings.Split(lab.ReadFile(t, path), "\n---\n")
	}
	if !strings.Contains(strings.Join(definitions, ""), "name: cdiconfigs."+group) {
		definitions = append(definitions, MinimalCRD(group, version, "CDIConfig", "Cluster"))
	}
	c.Define(t, definitions...)
	c.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: CDIConfig, metadata: {name: config}, spec: {}}`)
	c.Patch(t, cdiConfig.Sub("status"), `{status: {filesystemOverhead: {global: "0.06"}}}`)
	c.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: cdi-config-reader},
		rules: [{apiGroups: [cdi.kubevirt.io], resources: [cdiconfigs], verbs: [get, list, watch]}]}`)
	c.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cdi-config-reader},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cdi-config-reader},
		subjects: [{kind: Group, name: "system:authenticated"}]}`)
}

// SetOverhead sets the share that CDI adds to a Filesystem claim of that class, such as "0.2".
func (c *Cluster) SetOverhead(t lab.T, class, overhead string) {
	t.Helper()
	c.Patch(t, cdiConfig.Sub("status"), `{status: {filesystemOverhead: {storageClass: {%s: %q}}}}`, class, overhead)
}

// InstallKubeVirt defines VirtualMachines, their instances and VolumeSnapshots, minimally. No controller runs.
func (c *Cluster) InstallKubeVirt(t lab.T) {
	t.Helper()
	c.Define(t, MinimalCRD("kubevirt.io", "v1", "VirtualMachine", "Namespaced"),
		MinimalCRD("kubevirt.io", "v1", "VirtualMachineInstance", "Namespaced"),
		MinimalCRD("snapshot.storage.k8s.io", "v1", "VolumeSnapshot", "Namespaced"))
}

// VirtualMachine makes a stopped VM. volumes is the inside of a YAML list.
func (c *Cluster) VirtualMachine(t lab.T, namespace, name, volumes string) kube.Ref {
	t.Helper()
	return RefOf(c.Create(t, `{apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {namespace: %s, name: %s},
		spec: {runStrategy: Halted, template: {spec: {domain: {devices: {}}, volumes: [%s]}}}}`, namespace, name, volumes))
}

// Snapshot makes a VolumeSnapshot with that status.
func (c *Cluster) Snapshot(t lab.T, namespace, name string, status lab.Args) kube.Ref {
	t.Helper()
	ref := RefOf(c.Create(t, `{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {namespace: %s, name: %s},
		spec: {volumeSnapshotClassName: csi, source: {persistentVolumeClaimName: golden}}}`, namespace, name))
	c.Patch(t, ref.Sub("status"), `{status: %s}`, lab.JSON(t, status))
	return ref
}
