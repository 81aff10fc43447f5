package kube_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

const cdi = "cdi.kubevirt.io/storage."

var fromHTTP = source(lab.Args{"http": lab.Args{"url": "https://images.example.com/disk.img"}})

func source(value lab.Args) lab.Args { return oneGi.With(lab.Args{"cdi_source": value}) }

// annotate plays CDI, whose prefix it adds to each key that has none.
func (c *claim) annotate(values lab.Args) {
	annotations := lab.Args{}
	for key, value := range values {
		if !strings.Contains(key, "/") {
			key = cdi + key
		}
		annotations[key] = value
	}
	c.Patch(c.t, c.ref, `{metadata: {annotations: %s}}`, lab.JSON(c.t, annotations))
}

// filling starts a run whose claim binds and then waits for CDI.
func (c *claim) filling(args ...lab.Args) waiting {
	c.provision("")
	w := c.start(args...)
	w.awaitLog("Bound, ")
	return w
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
		"registry": {lab.Args{"registry": endpoint}, imported("registry")},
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

func TestImport(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	// Asking for scratch space is how an import of a qcow2 image starts.
	c.annotate(lab.Args{"pod.phase": "Running", "pod.restarts": "5", "condition.running": "false", "condition.running.reason": "Scratch space required"})
	w.awaitLog("import Running")
	c.annotate(lab.Args{"pod.phase": "Succeeded"})
	w.finish().Changed(t).Expect(t, outcome("populated"))
	c.run(fromHTTP, lab.Args{"force": true}).Unchanged(t).Expect(t, outcome("populated"))
}

func TestACrashLoopFailsEarlyWithTheImportersWords(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	down := func(restarts, reason, message string) lab.Args {
		return lab.Args{"pod.phase": "Running", "pod.restarts": restarts, "condition.running": "false", "condition.running.reason": reason, "condition.running.message": message}
	}
	c.annotate(down("2", "Error", "expected status code 200, got 404"))
	c.annotate(lab.Args{"condition.running": "true", "condition.running.reason": "Pod is running", "condition.running.message": ""})
	c.annotate(down("3", "CrashLoopBackOff", "back-off 40s restarting failed container"))
	w.finish().Failed(t, "wait", "3 restarts", "expected status code 200, got 404").Expect(t, cause("import_failed").With(lab.Args{"change_applied": true}))
	c.run(fromHTTP, briefly, lab.Args{"max_import_restarts": 4}).Failed(t, "wait", "within 2 s").Expect(t, cause("import_unfinished"))
}

func TestAChecksumMismatchIsFinal(t *testing.T) {
	c := newClaim(t)
	w := c.filling(fromHTTP)
	c.annotate(lab.Args{"pod.phase": "Failed", "import.fatalError": "true", "condition.running.reason": "ChecksumError", "condition.running.message": "checksum mismatch"})
	w.finish().Failed(t, "wait", "checksum mismatch").Expect(t, cause("import_failed"))
}

func TestUpload(t *testing.T) {
	c, upload := newClaim(t), source(lab.Args{"upload": true})
	w := c.filling(upload)
	c.annotate(lab.Args{"pod.phase": "Running", "pod.ready": "true"})
	w.finish().Expect(t, outcome("upload_ready"))
	c.annotate(lab.Args{"pod.phase": "Succeeded", "pod.ready": "false"})
	c.run(upload).Unchanged(t).Expect(t, outcome("populated"))
}

func TestClone(t *testing.T) {
	c := newClaim(t)
	foreign := source(lab.Args{"pvc": lab.Args{"name": "golden", "namespace": "images"}})
	c.refuses(foreign, "validate", "can never finish", "clone token")
	c.run(foreign, lab.CheckMode, lab.Args{"annotations": lab.Args{cdi + "clone.token": "t"}}).Changed(t)

	w := c.filling(source(lab.Args{"pvc": lab.Args{"name": "golden"}}))
	c.annotate(lab.Args{"pod.phase": "Succeeded"})
	w.awaitLog("clone Succeeded")
	c.annotate(lab.Args{"k8s.io/CloneOf": "true"})
	w.finish().Expect(t, outcome("populated").With(lab.Args{
		`result.metadata.annotations.k8s\.io/CloneRequest`: c.ref.Namespace + "/golden", `result.metadata.annotations.k8s\.io/CloneOf`: "true",
	}))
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
	c, immediate := newClaim(t), lab.Args{"immediate_binding": true}
	name := c.Class(t, deferred)
	c.refuses(oneGi.With(immediate), "validate", "immediate_binding needs a cdi_source")
	c.run(fromHTTP, class(name), lab.Args{"immediate_binding": false}).Expect(t, outcome("awaiting_consumer"))
	c.run(fromHTTP, class(name), immediate, briefly).Failed(t, "wait", "Check that CDI is installed").Expect(t, cause("cdi_silent").With(lab.Args{"ops.0.op": "patch"}))
}
