package kube_test

import (
	"testing"

	claimmodule "settle/modules/kubevirt_pvc"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

const (
	mayWatchPods  = `{apiGroups: [""], resources: [pods], verbs: [list, watch]}`
	mayListVMs    = `{apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list]}`
	mayUseVolumes = `{apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: ["*"]}`
)

// sibling is another disk in the same namespace.
func (d disk) sibling(name string) disk { return disk{d.named(name), d.volume.Named(name)} }

// plain is the claim of that name, as kubevirt_pvc manages it.
func (d disk) plain(name string) *claim {
	c := d.named(name)
	c.module = claimmodule.Module
	return c
}

// inBothModules gives a test a filled disk named data, once as a DataVolume and once as a plain claim.
func inBothModules(t *testing.T, test func(t *testing.T, d disk, c *claim)) {
	t.Parallel()
	t.Run("kubevirt_datavolume", func(t *testing.T) {
		d := newDisk(t)
		d.finished()
		test(t, d, d.claim)
	})
	t.Run("kubevirt_pvc", func(t *testing.T) {
		d := newDisk(t)
		test(t, d, d.plain("data").bound(""))
	})
}

func (c *claim) refusesAs(args lab.Args, word string, phrases ...string) {
	c.t.Helper()
	for _, mode := range []lab.Args{{}, noWait, lab.CheckMode} {
		c.refuses(args.With(briefly, mode), "validate", phrases...).Expect(c.t, cause(word))
	}
}

func TestTheDiskOfAStoppedVMIsNotDeleted(t *testing.T) {
	inBothModules(t, func(t *testing.T, d disk, c *claim) {
		namespace := c.ref.Namespace
		c.VirtualMachine(t, namespace, "other", `{name: data, dataVolume: {name: data-2}}`)
		c.VirtualMachine(t, c.Namespace(t), "elsewhere", `{name: root, dataVolume: {name: data}}`)
		c.run(absent, lab.CheckMode).Changed(t).Expect(t, quiet)

		for _, volume := range []string{`dataVolume: {name: data}`, `persistentVolumeClaim: {claimName: data}`} {
			vm := c.VirtualMachine(t, namespace, "web", `{name: root, `+volume+`}`)
			c.refusesAs(absent, "disk_in_use", "VirtualMachine web")
			c.Delete(t, vm)
		}
		instance := kubelab.RefOf(c.Create(t, `{apiVersion: kubevirt.io/v1, kind: VirtualMachineInstance, metadata: {namespace: %s, name: lone},
			spec: {volumes: [{name: root, ephemeral: {persistentVolumeClaim: {claimName: data}}}]}}`, namespace))
		c.refusesAs(absent, "disk_in_use", "VirtualMachineInstance lone")
		c.Delete(t, instance)

		c.refusesAs(absent.With(c.as(mayWatchPods+","+mayUseVolumes)), "permission_missing", "may not list virtualmachines")
		c.run(absent, lab.CheckMode, c.as(mayWatchPods+","+mayUseVolumes+","+mayListVMs)).Changed(t).Expect(t, quiet)

		d.VirtualMachine(t, namespace, "web", `{name: root, dataVolume: {name: data}}`)
		c.run(absent, inUse).Changed(t).Expect(t, outcome("deleted"))
	})
}

func TestAClusterWithoutKubeVirtHasNoVMs(t *testing.T) {
	c := newClaim(t).bound("")
	c.run(absent, c.as(mayWatchPods)).Changed(t).Expect(t, outcome("deleted").With(quiet))
}

func TestTheSourceOfAnUnfinishedCloneIsNotDeleted(t *testing.T) {
	inBothModules(t, func(t *testing.T, d disk, c *claim) {
		far := diskOn(t, d.Cluster)
		source := lab.Args{"namespace": c.ref.Namespace, "name": "data"}
		c.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {namespace: %s, name: os}, spec: {source: {pvc: %s}}}`,
			c.ref.Namespace, lab.JSON(t, source))
		for clone, args := range map[disk]lab.Args{
			d.sibling("near"):       cloneOf("data"),
			far:                     {"source": lab.Args{"pvc": source}},
			far.sibling("indirect"): {"source_ref": source.With(lab.Args{"name": "os"})},
		} {
			controller := clone.create(args).Report("PendingPopulation")
			c.refusesAs(absent, "disk_in_use", clone.ref.String())
			controller.Report("Succeeded")
		}
		copied := d.plain("copied")
		copied.run(oneGi, twoGi, noWait, lab.Args{"cdi_source": lab.Args{"pvc": source}}).Changed(t)
		c.refusesAs(absent, "disk_in_use", copied.ref.String())
		copied.annotate(lab.Args{"k8s.io/CloneOf": "true"})
		c.run(absent).Changed(t).Expect(t, outcome("deleted"))
	})
}

func TestClonesAreSoughtInTheNamespacesThatMayBeListed(t *testing.T) {
	d := newDisk(t)
	golden, far := d.plain("golden").bound(""), diskOn(t, d.Cluster)
	far.create(lab.Args{"source": lab.Args{"pvc": lab.Args{"namespace": d.ref.Namespace, "name": "golden"}}})
	user := d.as(mayWatchPods + "," + mayListVMs + `, {apiGroups: [""], resources: [namespaces], verbs: [list]}`)
	golden.run(absent, user, lab.CheckMode).Changed(t)

	d.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: %s, name: disks}, rules: [%s]}`, far.ref.Namespace, mayUseVolumes)
	d.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: %s, name: disks},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: disks}, subjects: [{kind: Group, name: "system:authenticated"}]}`, far.ref.Namespace)
	lab.Eventually(t, "the role is in force", func() bool { return !far.run(user, noWait).Get("failed").Bool() })
	golden.refuses(absent.With(user), "validate", far.ref.String())
}

func TestAnEndedPodKeepsADataVolume(t *testing.T) {
	d := newDisk(t)
	d.finished()
	pod := d.pod("size-detection-1", "nodeName: node")
	d.Patch(t, pod.Sub("status"), `{status: {phase: Succeeded}}`)
	d.Patch(t, d.pod("never-scheduled", "").Sub("status"), `{status: {phase: Failed}}`)
	d.refusesAs(absent, "disk_in_use", "use it: size-detection-1 (Succeeded).")
	d.Delete(t, pod)
	d.run(absent).Changed(t).Expect(t, outcome("deleted"))
}

func TestAVMNeedsItsStateAndTheSourceOfItsTemplate(t *testing.T) {
	d := newDisk(t)
	c, vm := d.plain("data").bound(""), d.VirtualMachine(t, d.ref.Namespace, "web", "")
	d.Patch(t, vm, `{spec: {dataVolumeTemplates: [{metadata: {name: root}, spec: {source: {pvc: {name: data}}}}]}}`)
	c.refusesAs(absent, "disk_in_use", "VirtualMachine web has yet to clone it")
	d.plain("root").bound("")
	c.run(absent, lab.CheckMode).Changed(t)

	d.Patch(t, c.ref, `{metadata: {labels: {persistent-state-for: web}}}`)
	c.run(lab.Args{"force": true}).Unchanged(t)
	c.refusesAs(absent, "disk_in_use", "VirtualMachine web uses it")
	d.Patch(t, vm, `{metadata: {finalizers: [lab.test/hold]}}`)
	d.Delete(t, vm)
	c.run(absent).Changed(t)
}
