package rook

import (
	"strings"
	"testing"

	"settle/modules/rook_osds"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/rooklab"
)

var (
	takeOver    = args{"allow_owned_fields": true}
	helmRelease = args{
		"labels":      args{"app.kubernetes.io/managed-by": "Helm"},
		"annotations": args{"meta.helm.sh/release-name": "ceph", "meta.helm.sh/release-namespace": "rook-ceph"},
	}
	oneMoreSet = sets(rooklab.Set("more", 1))
)

// delivery is a CephCluster with the set s, as a tool writes it. No operator runs.
type delivery struct {
	*rooklab.Plane
	manifest args
	ref      kube.Ref
}

func deliver(t *testing.T, manager string, verb rooklab.Verb, marks args) delivery {
	t.Helper()
	d := delivery{Plane: plane(t)}
	d.manifest = clusterManifest(marks.With(args{"namespace": d.Namespace(t)}), rooklab.Set("s", 1))
	d.ref = kubelab.RefOf(kube.ObjectOf(d.manifest))
	lab.Must(t, d.WriteAs(t, manager, verb, d.manifest))
	return d
}

func clusterManifest(metadata args, deviceSets ...args) args {
	return args{
		"apiVersion": "ceph.rook.io/v1", "kind": "CephCluster", "metadata": metadata.With(args{"name": "lab"}),
		"spec": args{"storage": args{"storageClassDeviceSets": deviceSets}},
	}
}

func (d delivery) run(t *testing.T, more ...args) lab.Result {
	t.Helper()
	return lab.Execute(t, rookosds.Module, d.Args().With(args{"namespace": d.ref.Namespace, "ceph_via": "none", "wait": false}).With(more...))
}

func (d delivery) expectSets(t *testing.T, names ...string) {
	t.Helper()
	lab.Result{Result: d.Get(t, d.ref).Result}.Expect(t, args{"spec.storage.storageClassDeviceSets.#.name": names})
}

func TestOSDsLeavesAToolsFieldsAlone(t *testing.T) {
	t.Parallel()
	tracked := args{"annotations": args{"argocd.argoproj.io/tracking-id": "ceph:ceph.rook.io/CephCluster:rook-ceph/lab"}}
	for _, c := range []struct {
		name, manager string
		verb          rooklab.Verb
		marks         args
		owner         string
	}{
		{"Helm 3", "helm", rooklab.Create, helmRelease, "Helm (ceph)"},
		{"Helm 3 in another program", "terraform-provider-helm", rooklab.Create, helmRelease, "Helm (ceph)"},
		{"Helm 4", "helm", rooklab.Apply, helmRelease, "Helm (ceph)"},
		{"Argo CD", "argocd-controller", rooklab.ForceApply, tracked, "Argo CD (ceph)"},
		{"Argo CD, client-side", "argocd-controller", rooklab.Create, args{"labels": args{"app.kubernetes.io/instance": "ceph"}}, "Argo CD"},
		{"Flux", "kustomize-controller", rooklab.ForceApply, args{"labels": args{"kustomize.toolkit.fluxcd.io/name": "infra"}}, "Flux (infra)"},
		{"Flux with a chart", "helm-controller", rooklab.Create, helmRelease.With(args{"labels": args{"helm.toolkit.fluxcd.io/name": "rook"}}), "Flux (rook)"},
		{"another server-side apply", "pipeline", rooklab.Apply, args{}, `the field manager "pipeline"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := deliver(t, c.manager, c.verb, c.marks)
			before := d.Get(t, d.ref).ResourceVersion()
			for _, mode := range []args{{}, lab.CheckMode} {
				d.run(t, oneMoreSet, mode).Failed(t, "validate", c.owner+" owns spec.storage.storageClassDeviceSets", "allow_owned_fields: true").
					Expect(t, args{"changed": false, "diagnosis.cause": "field_owned"})
			}
			d.run(t, sets(rooklab.Set("s", 1))).Unchanged(t).Expect(t, args{"warnings": nil})
			if d.Get(t, d.ref).ResourceVersion() != before {
				t.Fatal("the CephCluster was written")
			}

			// The tool sets no filter, so that is the task's, and the tool's next run keeps it.
			for _, filter := range []string{"sdb", "sdc"} {
				d.run(t, args{"device_filter": filter}).Changed(t).Expect(t, args{"warnings": nil})
			}
			if c.verb != rooklab.Create {
				lab.Must(t, d.WriteAs(t, c.manager, c.verb, d.manifest))
				lab.Result{Result: d.Get(t, d.ref).Result}.Expect(t, args{"spec.storage.deviceFilter": "sdc"})
			}

			expectWarning(t, d.run(t, oneMoreSet, takeOver).Changed(t), "owns spec.storage.storageClassDeviceSets")
			d.expectSets(t, "s", "more")
		})
	}
}

func TestAFieldStaysTheToolsAfterAnotherHasWrittenIt(t *testing.T) {
	t.Parallel()
	d := deliver(t, "helm", rooklab.Apply, helmRelease)
	// The operator saves the CephCluster from its Go types, and so becomes the list's only manager.
	saved := clusterManifest(args{"namespace": d.ref.Namespace}, rooklab.Set("s", 1).With(args{"resources": args{}}))
	lab.Must(t, d.WriteAs(t, "rook", rooklab.Merge, saved))
	d.run(t, oneMoreSet).Failed(t, "validate", "Helm (ceph) owns")
	d.run(t, oneMoreSet, takeOver).Changed(t)
	d.run(t, oneMoreSet).Unchanged(t)
	d.run(t, sets(rooklab.Set("third", 1))).Failed(t, "validate", "Helm (ceph) owns")

	// This is what the refusal guards against.
	if err := d.WriteAs(t, "helm", rooklab.Apply, d.manifest); err == nil || !strings.Contains(err.Error(), `conflict with "settle"`) {
		t.Fatalf("the next upgrade gives %v", err)
	}
	lab.Must(t, d.WriteAs(t, "helm", rooklab.ForceApply, d.manifest))
	d.expectSets(t, "s")

	// A field that the task made is the tool's once the tool sets it.
	d.run(t, args{"device_filter": "sdb"}).Changed(t)
	d.manifest["spec"].(args)["storage"].(args)["deviceFilter"] = "sdb"
	lab.Must(t, d.WriteAs(t, "helm", rooklab.Apply, d.manifest))
	d.run(t, args{"device_filter": "sdc"}).Failed(t, "validate", "owns spec.storage.deviceFilter")
	d.run(t, args{"device_filter": "sdc"}, takeOver).Changed(t)
	d.run(t, args{"device_filter": "sdd"}).Failed(t, "validate", "owns spec.storage.deviceFilter")
}

func TestOSDsWritesAClusterThatKubectlMade(t *testing.T) {
	t.Parallel()
	for manager, verb := range map[string]rooklab.Verb{
		"kubectl-create": rooklab.Create, "kubectl-client-side-apply": rooklab.Create, "kubectl": rooklab.Apply,
	} {
		d := deliver(t, manager, verb, args{"labels": args{"app.kubernetes.io/instance": "ceph"}})
		d.run(t, oneMoreSet).Changed(t).Expect(t, args{"warnings": nil})
		d.expectSets(t, "s", "more")
		lab.Result{Result: d.Get(t, d.ref).Result}.Expect(t, args{"metadata.annotations": nil})
	}
}

func TestOSDsWaitsForWhatHelmChanged(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	lab.Must(t, site.WriteAs(t, "helm", rooklab.Apply, clusterManifest(helmRelease.With(args{"namespace": site.Namespace}), rooklab.Set("s", 1))))
	runOSDs(t, site).Unchanged(t).Expect(t, args{"osd_count": 1, "reconcile.state": "ready", "warnings": nil})
}
