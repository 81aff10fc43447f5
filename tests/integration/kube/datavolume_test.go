package kube_test

import (
	"slices"
	"strings"
	"testing"

	"settle/modules/kubevirt_datavolume"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var cdiCluster = lab.Shared(func(t lab.T) *kubelab.Cluster { return kubelab.Start(t, kubelab.Options{CDI: true}) })

const imageURL = "https://images.example.com/d.qcow2"

// disk is one test's DataVolume, with its claim.
type disk struct {
	*claim
	volume kube.Ref
}

func newDisk(t *testing.T) disk {
	t.Parallel()
	return diskOn(t, cdiCluster(t))
}

func diskOn(t *testing.T, cluster *kubelab.Cluster) disk {
	c := claimOn(t, cluster)
	c.module = kubevirtdatavolume.Module
	return disk{c, kubelab.DataVolumes.In(c.ref.Namespace).Named(c.ref.Name)}
}

func importOf(url string) lab.Args {
	return lab.Args{"size": "1Gi", "source": lab.Args{"http": lab.Args{"url": url}}}
}

func cloneOf(name string) lab.Args {
	return lab.Args{"source": lab.Args{"pvc": lab.Args{"name": name}}}
}

// create makes the DataVolume, and returns the stand-in for its controller.
func (d disk) create(args ...lab.Args) *kubelab.Controller {
	d.t.Helper()
	d.run(append(args, noWait)...).Changed(d.t).Expect(d.t, outcome("not_waited"))
	return d.Controller(d.t, d.ref)
}

func (d disk) finished(args ...lab.Args) {
	d.t.Helper()
	d.create(append([]lab.Args{importOf(imageURL)}, args...)...).MakeBoundClaim().Succeed()
}

func (d disk) expectTwoRequests(args ...lab.Args) {
	d.t.Helper()
	d.proxy.Reset(nil)
	d.run(args...).Unchanged(d.t).Expect(d.t, outcome("populated"))
	if requests := len(d.proxy.Requests()); requests > 2 {
		d.t.Fatalf("an unchanged task made %d requests", requests)
	}
}

func TestDataVolumeImport(t *testing.T) {
	d := newDisk(t)
	args := importOf(imageURL).With(lab.Args{"labels": lab.Args{"tier": 1, "old": "x"}, "preallocation": true})
	d.run(args, lab.CheckMode).Changed(t).Expect(t, lab.Args{"diff.after.spec.source.http.url": imageURL, "result.metadata.labels.tier": "1"})
	if slices.ContainsFunc(d.proxy.Requests(), isWrite) {
		t.Fatal("check mode wrote")
	}

	run := d.launch(args)
	controller := d.Controller(t, d.ref).MakeBoundClaim().Report("ImportInProgress", lab.Args{"progress": "45.10%"})
	run.awaitLog("ImportInProgress 45.10%")
	d.Importer(t, d.ref).Refuse("ErrStartingPod").Create().CrashLoop(2, "Error", "connection reset").Run().Complete("Import")
	controller.Succeed()
	run.finish().Changed(t).Expect(t, lab.Args{"outcome": "populated", "op": "create", "claim.status.phase": "Bound", "result.status.phase": "Succeeded"})

	d.expectTwoRequests(args)
	d.expectTwoRequests(lab.Args{"size": "1024Mi", "access_modes": "ReadWriteOnce", "volume_mode": "Filesystem", "content_type": "kubevirt"})
	d.run(lab.Args{"labels": lab.Args{"old": nil}, "annotations": lab.Args{"note": "x"}}).Changed(t).
		Expect(t, lab.Args{"op": "patch", "result.metadata.labels": lab.Args{"tier": "1"}, "result.metadata.annotations.note": "x", "result.metadata.generation": 1})
	d.refuses(importOf(imageURL+"2").With(lab.Args{"force": true}), "validate", "source.http.url", "state: absent")
}

func TestDataVolumeTakesEverySource(t *testing.T) {
	d := newDisk(t)
	login := lab.Args{"url": "https://example.com/d", "secretRef": "s"}
	endpoint := login.With(lab.Args{"certConfigMap": "ca"})
	for kind, settings := range map[string]lab.Args{
		"http":     endpoint.With(lab.Args{"checksum": "sha256:00", "extraHeaders": []string{"X-A: b"}, "secretExtraHeaders": []string{"h"}, "insecureSkipVerify": true}),
		"s3":       endpoint,
		"gcs":      login,
		"registry": endpoint.With(lab.Args{"url": "docker://example.com/d:1", "pullMethod": "node", "platform": lab.Args{"architecture": "arm64"}}),
		"pvc":      {"namespace": "default", "name": "golden"},
		"snapshot": {"namespace": "default", "name": "golden"},
		"vddk":     endpoint.With(lab.Args{"uuid": "u", "backingFile": "[ds] a.vmdk", "thumbprint": "00", "initImageURL": "example.com/vddk", "extraArgs": "e"}),
		"imageio":  endpoint.With(lab.Args{"diskId": "1", "insecureSkipVerify": true}),
		"upload":   {},
		"blank":    {},
	} {
		args := lab.Args{"name": kind, "size": "1Gi", "source": lab.Args{kind: settings}, "spec": lab.Args{"priorityClassName": "high"}}
		d.run(args, noWait).Changed(t)
		lab.Result{Result: d.Get(t, d.volume.Named(kind)).Get("spec")}.Expect(t, lab.Args{"source": args["source"], "priorityClassName": "high"})
		d.run(args, noWait).Unchanged(t)
	}
}

func TestDataVolumeGrows(t *testing.T) {
	d := newDisk(t)
	d.finished(class(d.Class(t, "allowVolumeExpansion: true")))
	d.refuses(lab.Args{"size": "512Mi"}, "validate", "cannot shrink")

	run := d.start(lab.Args{"size": "2Gi"})
	const withOverhead = "2276332667"
	d.Await(t, d.ref, "spec.resources.requests.storage", withOverhead)
	d.Patch(t, d.ref.Sub("status"), `{status: {capacity: {storage: %q}}}`, withOverhead)
	run.finish().Changed(t).Expect(t, lab.Args{"outcome": "resized", "op": "resize", "result.spec.storage.resources.requests.storage": "1Gi"})
	d.expectTwoRequests(lab.Args{"size": "2Gi"})
	d.expectTwoRequests(importOf(imageURL))
	d.run(lab.Args{"size": "3Gi"}, briefly).Failed(t, "wait").Expect(t, lab.Args{"changed": true, "diagnosis.cause": "resizer_silent"})

	fixed := diskOn(t, d.Cluster)
	fixed.finished(class(d.Class(t, "")))
	fixed.refuses(lab.Args{"size": "2Gi", "labels": lab.Args{"a": "b"}}, "validate", "allowVolumeExpansion")
}

func TestDataVolumeWarmImport(t *testing.T) {
	d := newDisk(t)
	stage := func(names ...string) lab.Args {
		var checkpoints []lab.Args
		for _, name := range names {
			checkpoints = append(checkpoints, lab.Args{"current": name})
		}
		return lab.Args{"checkpoints": checkpoints}
	}
	vddk := lab.Args{"size": "1Gi", "source": lab.Args{"vddk": lab.Args{"url": "https://vc.example.com", "uuid": "u", "backingFile": "[ds] a.vmdk", "secretRef": "s"}}}
	controller := d.create(vddk, stage("s1")).MakeBoundClaim()
	copies := func(name string) {
		d.annotate(lab.Args{"checkpoint.current": name, "checkpoint.copied." + name: "pod-" + name, "pod.phase": "Succeeded"})
		controller.Report("Paused")
	}
	copies("s1")
	d.run(vddk, stage("s1")).Unchanged(t).Expect(t, outcome("paused"))

	d.refuses(lab.Args{"final_checkpoint": true}, "validate", "has started s1", "with a new checkpoint")

	// The DataVolume stays Paused all along.
	run := d.start(stage("s2", "s3"))
	copies("s2")
	copies("s3")
	run.finish().Changed(t).Expect(t, lab.Args{"outcome": "paused", `claim.metadata.annotations.cdi\.kubevirt\.io/storage\.checkpoint\.current`: "s3"})

	run = d.start(vddk, stage("s1", "s2", "s3", "s4"), lab.Args{"final_checkpoint": true})
	d.annotate(lab.Args{"checkpoint.done": "true"})
	controller.Succeed()
	run.finish().Changed(t).Expect(t, lab.Args{"outcome": "populated", "result.spec.checkpoints.#.previous": []string{"", "s1", "s2", "s3"}, "result.spec.finalCheckpoint": true})
	d.expectTwoRequests(vddk, stage("s1"), lab.Args{"final_checkpoint": false})
	d.refuses(stage("s5"), "validate", "final checkpoint s4")
}

func TestDataVolumeBindsLater(t *testing.T) {
	d := newDisk(t)
	d.create(importOf(imageURL), class(d.Class(t, "volumeBindingMode: WaitForFirstConsumer"))).MakeClaim().Report("WaitForFirstConsumer")
	d.run().Unchanged(t).Expect(t, outcome("awaiting_consumer"))
	d.run(briefly, lab.Args{"immediate_binding": true}).Failed(t, "wait").Expect(t, lab.Args{"ops.#.op": []string{"patch", "patch_claim"}})
	if !d.Get(t, d.ref).Annotation(kubelab.CDIPrefix + "bind.immediate.requested").Exists() {
		t.Fatal("CDI reads the annotation on the claim, which lacks it")
	}
}

func TestDataVolumeThatWasCollected(t *testing.T) {
	d := newDisk(t)
	controller := d.create(importOf(imageURL)).MakeBoundClaim()
	run := d.start()
	controller.Succeed().Collect()
	run.finish().Expect(t, outcome("populated"))

	d.expectTwoRequests(importOf(imageURL))
	d.refuses(importOf(imageURL+"2"), "validate", "source.http.url")
	d.run(importOf(imageURL), lab.Args{"labels": lab.Args{"a": "b"}}).Changed(t).Expect(t, lab.Args{"op": "patch_claim", "claim.metadata.labels.a": "b", "result": lab.Args{}})
	d.run(absent).Changed(t).Expect(t, outcome("deleted"))
	if d.Get(t, d.ref).Exists() {
		t.Fatal("the claim is left")
	}
}

func TestDataVolumeLeavesAForeignClaimAlone(t *testing.T) {
	d := newDisk(t)
	d.bound("")
	d.refuses(importOf(imageURL), "validate", "the claim "+d.ref.String()+" already exists")
	expectWarning(t, d.run(absent, lab.Args{"force": true}).Unchanged(t), "left alone")
}

func TestDataVolumeDeletion(t *testing.T) {
	d := newDisk(t)
	d.finished()
	d.Importer(t, d.ref).Create()
	pod := d.pod("virt-launcher-web", "nodeName: node")
	d.refuses(absent, "validate", "use it: virt-launcher-web.")
	d.refuses(absent.With(d.as(`{apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: ["*"]}`)), "validate", "may not list pods")
	d.Delete(t, pod)
	d.Patch(t, d.volume, `{metadata: {ownerReferences: [{apiVersion: kubevirt.io/v1, kind: VirtualMachine, name: web, uid: %q, controller: true}]}}`,
		d.Get(t, d.VirtualMachine(t, d.ref.Namespace, "web", "")).UID())
	d.run(absent).Failed(t, "validate", "VirtualMachine web").Expect(t, cause("disk_in_use"))

	run := d.launch(absent, lab.Args{"force": true})
	lab.Eventually(t, "the collector deletes the claim", func() bool { return d.Get(t, d.ref).Terminating() })
	d.run(absent, briefly).Failed(t, "wait", "importer-data").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "pods_block_delete"})
	d.refuses(importOf(imageURL).With(noWait), "validate", "is being deleted")
	d.Delete(t, kube.Pods.In(d.ref.Namespace).Named("importer-data"))
	expectWarning(t, run.finish().Changed(t).Expect(t, outcome("deleted")), "VirtualMachine web")
	d.run(absent).Unchanged(t).Expect(t, outcome("deleted"))
}

func TestDataVolumeThatIsBeingDeletedIsMadeAgain(t *testing.T) {
	d := newDisk(t)
	d.finished()
	old := d.Patch(t, d.ref, `{metadata: {finalizers: [lab.test/hold]}}`)
	d.Delete(t, d.volume)
	run := d.start(importOf(imageURL))
	d.Patch(t, d.ref, `{metadata: {finalizers: null}}`)
	d.Controller(t, d.ref).MakeBoundClaim().Succeed()
	if run.finish().Changed(t).Expect(t, outcome("populated")).Get("claim.metadata.uid").Str == old.UID() {
		t.Fatal("the old claim was taken for the new one")
	}
}

func TestDataVolumeEndsEarly(t *testing.T) {
	t.Parallel()
	const noClass = "PVC spec is missing accessMode and no storageClass to choose profile"
	cases := []struct {
		name, cause, words string
		args               lab.Args
		play               func(disk, *kubelab.Controller)
	}{
		{name: "no class", args: importOf(imageURL).With(class("nope")), cause: "class_missing", words: `"nope" does not exist`,
			play: func(_ disk, c *kubelab.Controller) { c.Refuse("ErrClaimNotValid", noClass) }},
		{name: "no source", args: cloneOf("nope"), cause: "clone_source_missing", words: "/nope does not exist",
			play: func(_ disk, c *kubelab.Controller) {
				c.Refuse("CloneWithoutSource", "The source pvc nope doesn't exist")
			}},
		{name: "no DataSource", args: lab.Args{"source_ref": lab.Args{"name": "nope"}}, cause: "data_source_missing", words: "/nope does not exist",
			play: func(disk, *kubelab.Controller) {}},
		{name: "a populator refuses the clone", args: cloneOf("golden"), cause: "clone_impossible", words: "smaller than the source",
			play: func(d disk, c *kubelab.Controller) {
				d.Create(d.t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s, annotations: {
					cdi.kubevirt.io/createdForDataVolume: x, cdi.kubevirt.io/clonePhase: Error, cdi.kubevirt.io/cloneError: the target is smaller than the source}},
					spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}},
					dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: s}}}`, d.ref.Namespace, d.ref.Name)
				d.Event(d.t, d.Get(d.t, d.ref), "CloneValidationFailed", "The clone doesn't meet the validation requirements")
				c.Report("CloneScheduled")
			}},
		{name: "no image", args: importOf(imageURL).With(lab.Args{"max_import_restarts": 1}), cause: "image_pull_failed", words: "lab.invalid/cdi-importer",
			play: func(_ disk, c *kubelab.Controller) {
				c.MakeBoundClaim().Report("ImportScheduled", lab.Args{"conditions": []lab.Args{
					{"type": "Running", "status": "False", "reason": "ImagePullFailed", "message": "failed to pull image: lab.invalid/cdi-importer"},
				}})
			}},
		{name: "a crash loop", args: importOf(imageURL), cause: "import_failed", words: notFound,
			play: func(d disk, c *kubelab.Controller) {
				c.MakeBoundClaim()
				d.Importer(d.t, d.ref).Create().CrashLoop(4, "Error", notFound)
			}},
		{name: "deleted", args: importOf(imageURL), cause: "datavolume_deleted", play: func(d disk, _ *kubelab.Controller) { d.Delete(d.t, d.volume) }},
	}
	// The runs overlap, since some of them give CDI ten seconds.
	var runs []waiting
	for _, c := range cases {
		d := diskOn(t, cdiCluster(t))
		runs = append(runs, d.start(c.args))
		c.play(d, d.Controller(t, d.ref))
	}
	for i, c := range cases {
		result := runs[i].finish().Failed(t, "wait", c.words).Expect(t, lab.Args{"changed": true, "diagnosis.cause": c.cause})
		if strings.Contains(result.Get("msg").Str, "within") {
			t.Errorf("%s: it took until the deadline", c.name)
		}
	}
}

func TestDataVolumeNamesWhatHoldsItUp(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args         lab.Args
		play         func(disk, *kubelab.Controller)
		cause, words string
	}{
		"no controller": {args: importOf(imageURL), play: func(disk, *kubelab.Controller) {}, cause: "cdi_silent", words: "installed and running"},
		"a pod quota": {args: importOf(imageURL), cause: "cdi_blocked", words: "quota, few-pods", play: func(d disk, c *kubelab.Controller) {
			c.MakeBoundClaim().Report("ImportScheduled")
			d.Create(d.t, `{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: %s, name: few-pods}, spec: {hard: {pods: "0"}}}`, d.ref.Namespace)
			d.Importer(d.t, d.ref).Refuse("ErrExceededQuota")
		}},
		"a source in use": {args: cloneOf("golden"), cause: "cdi_blocked", words: "pod vms/web", play: func(d disk, c *kubelab.Controller) {
			d.BoundClaim(d.t, d.ref.Named("golden"), "")
			c.Report("CloneScheduled")
			d.Event(d.t, d.Get(d.t, d.volume), "CloneSourceInUse", "pod vms/web using PersistentVolumeClaim golden")
		}},
		"a DataSource whose claim is missing": {args: lab.Args{"source_ref": lab.Args{"name": "fedora"}}, cause: "clone_source_missing", words: "default/f43 of its DataSource",
			play: func(d disk, c *kubelab.Controller) {
				d.Create(d.t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {namespace: %s, name: fedora},
					spec: {source: {pvc: {namespace: default, name: f43}}}}`, d.ref.Namespace)
				c.Refuse("CloneWithoutSource", "The source pvc f43 doesn't exist")
			}},
		"a source that waits for a consumer": {args: cloneOf("golden"), cause: "clone_source_unfilled", words: "immediate_binding", play: func(d disk, c *kubelab.Controller) {
			golden := disk{claim: d.named("golden")}
			golden.create(importOf(imageURL), class(d.Class(d.t, "volumeBindingMode: WaitForFirstConsumer"))).MakeClaim()
			c.Report("CloneScheduled")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk(t)
			c.play(d, d.create(c.args))
			d.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", c.words).Expect(t, cause(c.cause))
		})
	}
}

func TestDataVolumeDoesNotCloneAnEmptyClaim(t *testing.T) {
	d := newDisk(t)
	golden := d.named("golden").bound("")
	golden.annotate(lab.Args{"import.source": "http", "pod.phase": "Running"})
	expectWarning(t, d.run(cloneOf("golden"), lab.CheckMode).Changed(t), "may copy an empty disk")
	d.run(cloneOf("golden"), noWait).Failed(t, "validate", "golden is not filled", "wait: true").
		Expect(t, lab.Args{"changed": false, "diagnosis.cause": "clone_source_unfilled"})
	d.run(cloneOf("golden"), briefly).Failed(t, "wait", "was not cloned").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "clone_source_unfilled"})

	run := d.launch(cloneOf("golden"))
	run.awaitLog("msg=waiting")
	golden.annotate(lab.Args{"pod.phase": "Succeeded"})
	d.Controller(t, d.ref).MakeBoundClaim().Succeed()
	run.finish().Changed(t).Expect(t, outcome("populated"))
}

func TestDataVolumeWithoutCDIOrNamespace(t *testing.T) {
	d := newDisk(t)
	d.run(importOf(imageURL), lab.Args{"namespace": "nope"}).Failed(t, "create", "namespace nope").Expect(t, lab.Args{"changed": false, "diagnosis.cause": "namespace_missing"})
	diskOn(t, sharedCluster(t)).run(importOf(imageURL)).Failed(t, "lookup", "CDI is not installed").Expect(t, cause("cdi_missing"))
}

func TestDataVolumeMasksSecrets(t *testing.T) {
	d := newDisk(t)
	secretive := func(url string) lab.Args {
		return lab.Args{"size": "1Gi", "source": lab.Args{"http": lab.Args{"url": url, "extraHeaders": []string{"Authorization: hunter4hunter4"}}}}
	}
	const url = "https://me:hunter2@images.example.com/d?a=b&X-Amz-Signature=hunter3hunter3"
	results := []lab.Result{d.run(secretive(url), noWait).Changed(t)}
	d.Patch(t, d.volume, `{metadata: {annotations: {%sclone.token: hunter5}}}`, kubelab.CDIPrefix)
	controller := d.Controller(t, d.ref).MakeBoundClaim().Report("ImportInProgress")
	d.Importer(t, d.ref).Create().CrashLoop(1, "Error", "cannot get "+url+": the password hunter2 is wrong")
	results = append(results, d.run(lab.Args{"wait_timeout": 0}).Failed(t, "wait", "cannot get"),
		d.run(secretive(url+"4")).Failed(t, "validate", "another signature"), d.run(importOf(url+"&c=hunter6")).Failed(t, "validate", "source.http.url"))
	controller.Succeed()
	for _, result := range append(results, d.run(secretive(url+"4")).Unchanged(t), d.run(absent, lab.CheckMode).Changed(t)) {
		if strings.Contains(result.Raw, "hunter") {
			t.Errorf("a secret shows: %s", result.Raw)
		}
	}
}

func TestDataVolumeExample(t *testing.T) {
	t.Parallel()
	cluster := cdiCluster(t)
	images, machines := cluster.Namespace(t), cluster.Namespace(t)
	playbook := lab.Playbook{Path: "settle.infra.kubevirt_golden_image", Vars: lab.Args{
		"kubeconfig": cluster.Kubeconfig, "storage_class": cluster.Class(t, ""), "image_url": imageURL, "image_namespace": images, "vm_namespace": machines,
	}}
	var output strings.Builder
	command := lab.KollaAnsible(t).PlaybookCommand(t, playbook)
	command.Stdout, command.Stderr = &output, &output
	lab.Must(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	cluster.Controller(t, kube.Claims.In(images).Named("golden")).MakeBoundClaim().Succeed()
	// All three exist before any is filled, so the clones run side by side.
	var clones []*kubelab.Controller
	for _, name := range []string{"web-1", "web-2", "web-3"} {
		clones = append(clones, cluster.Controller(t, kube.Claims.In(machines).Named(name)))
	}
	for _, clone := range clones {
		cluster.Await(t, clone.Volume, "spec.source.pvc.namespace", images)
		clone.MakeBoundClaim().Succeed()
	}
	if err := command.Wait(); err != nil || strings.Count(output.String(), ": populated") != 3 {
		t.Fatalf("%v\n%s", err, &output)
	}
	if again := lab.KollaAnsible(t).Play(t, playbook); !strings.Contains(again, "changed=0") {
		t.Errorf("a second run changes something:\n%s", again)
	}
}
