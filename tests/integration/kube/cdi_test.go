package kube_test

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

const cdi = kubelab.CDIPrefix

var fromHTTP = source(lab.Args{"http": lab.Args{"url": "https://images.example.com/disk.img"}})

func source(value lab.Args) lab.Args { return oneGi.With(lab.Args{"cdi_source": value}) }

func (c *claim) annotate(values lab.Args) { c.Annotate(c.t, c.ref, values) }

// filling starts a run whose claim binds and then waits for CDI.
func (c *claim) filling(args ...lab.Args) waiting {
	c.provision("")
	w := c.start(args...)
	w.awaitLog("Bound, ")
	return w
}

// unfilled makes a bound claim that CDI has not touched yet.
func (c *claim) unfilled(args ...lab.Args) *claim {
	c.t.Helper()
	c.provision("")
	c.run(noWait.With(args...)).Changed(c.t)
	c.Await(c.t, c.ref, "status.phase", "Bound")
	return c
}

func TestSourcesBecomeAnnotations(t *testing.T) {
	endpoint := lab.Args{"url": "https://x.example.com/a b", "secretRef": "login", "certConfigMap": "ca"}
	imported := func(kind string) lab.Args {
		return lab.Args{cdi + "import.source": kind, cdi + "import.endpoint": endpoint["url"], cdi + "import.secretName": "login", cdi + "import.certConfigMap": "ca"}
	}
	for name, test := range map[string]struct {
		source lab.Args
		want   any
	}{
		"http":     {lab.Args{"http": endpoint, "content_type": "archive"}, imported("http").With(lab.Args{cdi + "contentType": "archive"})},
		"s3":       {lab.Args{"s3": endpoint}, imported("s3")},
		"registry": {lab.Args{"registry": endpoint.With(lab.Args{"url": "docker://x.example.com/a:1"})}, imported("registry").With(lab.Args{cdi + "import.endpoint": "docker://x.example.com/a:1"})},
		"gcs":      {lab.Args{"gcs": lab.Args{"url": "gs://b/o"}}, lab.Args{cdi + "import.source": "gcs", cdi + "import.endpoint": "gs://b/o"}},
		"upload":   {lab.Args{"upload": "yes"}, lab.Args{cdi + "upload.target": ""}},
		"blank":    {lab.Args{"blank": lab.Args{}}, lab.Args{cdi + "import.source": "none"}},
		"no blank": {lab.Args{"blank": false}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClaim(t)
			c.run(source(test.source), noWait).Changed(t).Expect(t, lab.Args{"result.metadata.annotations": test.want})
			c.run(source(test.source), noWait).Unchanged(t)
		})
	}
}

func TestSourcesThatCDICannotReadAreRefused(t *testing.T) {
	c := newClaim(t)
	from := func(kind, url string) lab.Args { return lab.Args{kind: lab.Args{"url": url}} }
	archive := lab.Args{"content_type": "archive"}
	for phrase, args := range map[string]lab.Args{
		"registry source must start with docker://": source(from("registry", "https://x.example.com/a")),
		"http source must start with http://":       source(from("http", "docker://x.example.com/a")),
		"gcs source must start with gs://":          source(from("gcs", "s3://b/o")),
		"a blank source cannot":                     source(archive.With(lab.Args{"blank": true})),
		"a registry source cannot":                  source(archive.With(from("registry", "docker://x.example.com/a"))),
		"needs volume_mode Filesystem":              source(archive.With(from("http", "https://x.example.com/a"))).With(lab.Args{"volume_mode": "Block"}),
		"s3 source must start with":                 oneGi.With(lab.Args{"annotations": lab.Args{cdi + "import.source": "s3", cdi + "import.endpoint": "gs://b/o"}}),
	} {
		c.refuses(args.With(noWait), "args", phrase)
		c.run(args, absent).Unchanged(t)
	}
}

func TestImport(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	// CDI often tries to make the pod twice, and reports the second try as a failure.
	importer := c.Importer(t, c.ref).Refuse("ErrStartingPod")
	w.awaitLog("import Failed")
	importer.Create().Wait("ContainerCreating", "").Run().Complete("Import").Delete()
	w.finish().Changed(t).Expect(t, outcome("populated").With(lab.Args{"warnings": nil}))
	c.run(fromHTTP, lab.Args{"force": true}).Unchanged(t).Expect(t, outcome("populated"))
}

func TestAQuotaOnPodsIsWaitedOut(t *testing.T) {
	c := newClaim(t).unfilled(fromHTTP)
	importer := c.Importer(t, c.ref).Refuse("ErrExceededQuota")
	c.run(fromHTTP, briefly).Failed(t, "wait", "within 2 s", "quota", "importer-data").Expect(t, cause("cdi_blocked"))
	w := c.start(fromHTTP)
	importer.Create().Run().Complete("Import")
	w.finish().Expect(t, outcome("populated"))
}

const notFound = "Unable to connect to http data source: expected status code 200, got 404. Status: 404 Not Found"

func TestACrashLoopFailsEarlyWithTheImportersWords(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	c.Importer(t, c.ref).Create().CrashLoop(4, "Error", notFound)
	w.finish().Failed(t, "wait", "3 restarts", notFound).Expect(t, cause("import_failed").With(lab.Args{"change_applied": true}))
	// The pod is still there to say so.
	c.run(fromHTTP).Failed(t, "wait", "3 restarts", notFound).Expect(t, cause("import_failed"))
	c.run(fromHTTP, briefly, lab.Args{"max_import_restarts": 4}).Failed(t, "wait", "within 2 s", notFound).Expect(t, cause("import_unfinished"))
}

func TestARepairedCrashLoopIsNotHeldAgainstTheNextPod(t *testing.T) {
	c := newClaim(t).unfilled(fromHTTP)
	importer := c.Importer(t, c.ref).Create().CrashLoop(5, "Error", notFound).Delete()
	admin, withoutPods := c.start(fromHTTP), c.start(fromHTTP, c.as(""))
	importer.Create().Wait("ContainerCreating", "").CrashLoop(1, "Error", "connection reset").Run().Complete("Import")
	admin.finish().Expect(t, outcome("populated"))
	withoutPods.finish().Expect(t, outcome("populated"))
}

func TestASecondCrashLoopIsCountedThoughTheClaimsCountStandsStill(t *testing.T) {
	c := newClaim(t).unfilled(fromHTTP)
	importer := c.Importer(t, c.ref).Create().CrashLoop(6, "Error", notFound).Delete()
	w := c.start(fromHTTP, c.as(""))
	importer.Create().CrashLoop(4, "Error", "certificate signed by unknown authority")
	w.finish().Failed(t, "wait", "3 restarts", "unknown authority").Expect(t, cause("import_failed"))
}

func TestAChecksumMismatchIsFinal(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	c.Importer(t, c.ref).Create().Run().MismatchChecksum()
	w.finish().Failed(t, "wait", "checksum mismatch").Expect(t, cause("import_failed"))
}

func TestARegistrySourceThatDoesNotExist(t *testing.T) {
	const said = "Unable to process data: failed to pull image: reading manifest 1 in x.example.com/a: manifest unknown"
	c, fromRegistry := newClaim(t), source(lab.Args{"registry": lab.Args{"url": "docker://x.example.com/a:1"}})
	importer := c.unfilled(fromRegistry).Importer(t, c.ref).Create().CrashLoop(1, "ImagePullFailed", said)
	c.run(briefly).Failed(t, "wait", "manifest unknown").Expect(t, cause("import_unfinished"))
	w := c.start()
	importer.CrashLoop(3, "ImagePullFailed", said)
	w.finish().Failed(t, "wait", "manifest unknown").Expect(t, cause("import_failed"))
}

var upload = source(lab.Args{"upload": true})

func TestUpload(t *testing.T) {
	c := newClaim(t)
	w := c.filling(upload)
	server := c.UploadServer(t, c.ref).Create().Wait("ContainerCreating", "").Run()
	w.finish().Expect(t, outcome("upload_ready"))
	server.Complete("Upload")
	c.run(upload).Unchanged(t).Expect(t, outcome("populated"))
}

func TestAnUploadPodThatKeepsRunningOutOfMemory(t *testing.T) {
	c := newClaim(t).unfilled(upload)
	c.UploadServer(t, c.ref).Create().CrashLoop(4, "OOMKilled", "")
	c.run(upload).Failed(t, "wait", "3 restarts", "OOMKilled").Expect(t, cause("upload_failed"))
}

func TestAStuckWorkerIsExplained(t *testing.T) {
	const overQuota = `persistentvolumeclaims "data-scratch" is forbidden: exceeded quota: small`
	for name, test := range map[string]struct {
		play  func(*claim, *kubelab.Worker)
		cause string
		words []string
	}{
		"the scratch claim cannot bind": {func(c *claim, importer *kubelab.Worker) {
			scratch := c.named("data-scratch")
			scratch.run(oneGi, noWait, class("nope")).Changed(c.t)
			scratch.awaitEvent("ProvisioningFailed")
			importer.CreateUnschedulable()
		}, "cdi_blocked", []string{"data-scratch", `"nope" not found`}},
		"the scratch claim is over quota": {func(c *claim, importer *kubelab.Worker) {
			importer.CreateUnschedulable()
			c.Event(c.t, c.Get(c.t, c.ref), "ErrExceededQuota", overQuota)
		}, "cdi_blocked", []string{"scratch claim data-scratch", overQuota}},
		"no node fits, after a passing refusal": {func(_ *claim, importer *kubelab.Worker) {
			importer.Refuse("ErrStartingPod").CreateUnschedulable()
		}, "pod_unschedulable", []string{"importer-data", "no nodes"}},
		"certConfigMap is missing": {func(c *claim, importer *kubelab.Worker) {
			importer.Create().Wait("ContainerCreating", "")
			c.Event(c.t, c.Get(c.t, importer.Pod), "FailedMount", `MountVolume.SetUp failed for volume "cdi-cert-vol" : configmap "ca" not found`)
		}, "cdi_blocked", []string{"importer-data", "FailedMount", `configmap "ca" not found`}},
		"secretRef is missing": {func(_ *claim, importer *kubelab.Worker) {
			importer.Create().Wait("CreateContainerConfigError", `secret "login" not found`)
		}, "cdi_blocked", []string{`secret "login" not found`}},
		"its image cannot be pulled": {func(_ *claim, importer *kubelab.Worker) {
			importer.Create().FailToPull()
		}, "image_pull_failed", []string{"lab.invalid/cdi-importer"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClaim(t).unfilled(fromHTTP)
			test.play(c, c.Importer(t, c.ref))
			c.run(fromHTTP, briefly).Failed(t, "wait", test.words...).Expect(t, cause(test.cause))
		})
	}
}

func TestASourceIsNeverAddedOrChanged(t *testing.T) {
	c := newClaim(t).bound("")
	c.refuses(fromHTTP, "validate", "could overwrite its data")
	c.refuses(lab.Args{"annotations": lab.Args{cdi + "import.source": "none"}, "force": true}, "validate", "could overwrite its data")
	c.annotate(lab.Args{"import.source": "http", "import.endpoint": "https://images.example.com/old.img", "pod.phase": "Succeeded"})
	c.refuses(fromHTTP, "validate", "import.endpoint differs")
	c.refuses(source(lab.Args{"blank": true, "upload": true}), "args", "give one source, not blank and upload")
}

func TestImmediateBinding(t *testing.T) {
	c := newClaim(t)
	name := c.Class(t, deferred)
	c.refuses(oneGi.With(immediate), "validate", "immediate_binding needs a cdi_source")
	empty := c.run(fromHTTP, class(name), lab.Args{"immediate_binding": false}).Expect(t, outcome("awaiting_consumer"))
	expectWarning(t, empty, "is empty", "only for a claim that a DataVolume owns", "immediate_binding")
	c.run(fromHTTP, class(name), immediate, briefly).Failed(t, "wait", "Check that CDI is installed").Expect(t, cause("cdi_silent").With(lab.Args{"ops.0.op": "patch"}))
}

func TestASourceIsFilledWithoutAConsumer(t *testing.T) {
	const binding = `result.metadata.annotations.cdi\.kubevirt\.io/storage\.bind\.immediate\.requested`
	bindsAtOnce, defers := lab.Args{binding: "true"}, lab.Args{binding: nil}
	c := newClaim(t)
	name := c.Class(t, deferred)
	task := fromHTTP.With(class(name))
	c.run(task, lab.CheckMode).Changed(t).Expect(t, bindsAtOnce)
	w := c.start(task)
	c.provision(name)
	w.awaitLog("Bound, import")
	c.Importer(t, c.ref).Create().Run().Complete("Import")
	w.finish().Changed(t).Expect(t, outcome("populated").With(bindsAtOnce, quiet, lab.Args{"ops.#": 1}))
	c.run(task).Unchanged(t).Expect(t, outcome("populated"))

	// A claim that was made without waiting is started by the first task that gives its source and waits.
	later := c.named("later")
	later.run(task, noWait).Changed(t).Expect(t, defers)
	expectWarning(t, later.run().Unchanged(t).Expect(t, outcome("awaiting_consumer")), "is empty")
	later.run(task, whenUsed).Unchanged(t).Expect(t, outcome("awaiting_consumer"))
	later.run(task, briefly).Failed(t, "wait").Expect(t, bindsAtOnce.With(lab.Args{"ops.0.op": "patch"}))

	// A claim that needs no consumer needs no second write.
	eager, eagerTask := c.named("eager"), fromHTTP.With(class(c.Class(t, "")))
	eager.run(eagerTask, noWait).Changed(t)
	eager.run(eagerTask, lab.CheckMode).Unchanged(t)
	filled := c.named("filled").unfilled(fromHTTP)
	filled.annotate(lab.Args{"pod.phase": "Succeeded"})
	filled.run(fromHTTP).Unchanged(t).Expect(t, outcome("populated").With(defers))
}

func TestALabelThatCDIResetsIsRefused(t *testing.T) {
	c, app := newClaim(t), lab.Args{"labels": lab.Args{"app": "web"}}
	c.refuses(fromHTTP.With(app, noWait), "validate", "label app", "app.kubernetes.io/name")
	c.named("upload").run(upload, app, noWait).Changed(t)
	c.unfilled(fromHTTP, lab.Args{"labels": lab.Args{"app.kubernetes.io/name": "web"}})
	c.Patch(t, c.ref, `{metadata: {labels: {app: containerized-data-importer}}}`)
	c.annotate(lab.Args{"pod.phase": "Succeeded"})
	c.refuses(app, "validate", "label app")
	c.run(lab.Args{"labels": lab.Args{"app": "containerized-data-importer"}}).Unchanged(t)
}
