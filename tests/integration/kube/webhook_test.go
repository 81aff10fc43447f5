package kube_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

var (
	fromFedora  = lab.Args{"source_ref": lab.Args{"name": "fedora"}}
	withProfile = lab.Args{"size": "1Gi", "labels": lab.Args{"cdi.kubevirt.io/applyStorageProfile": "true"}}
)

func cloneFrom(namespace string) lab.Args {
	return lab.Args{"source": lab.Args{"pvc": lab.Args{"namespace": namespace, "name": "golden"}}}
}

func TestCheckModeAsksTheWebhook(t *testing.T) {
	d := newDisk(t)
	d.Webhook(t, d.ref.Namespace)
	for words, args := range map[string]lab.Args{
		"insufficient permissions": cloneFrom("default").With(d.as(`{apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: [get, create]}`)),
		"checksum":                 {"size": "1Gi", "source": lab.Args{"http": lab.Args{"url": imageURL, "checksum": "sha256:zz"}}},
		"node pull":                {"size": "1Gi", "source": lab.Args{"registry": lab.Args{"imageStream": "fedora"}}},
	} {
		d.refuses(args.With(lab.CheckMode), "create", words).Expect(t, cause("spec_refused"))
		d.run(args).Failed(t, "create", words).Expect(t, cause("spec_refused").With(lab.Args{"changed": false}))
	}
	expectWarning(t, d.run(cloneFrom("later"), lab.CheckMode).Changed(t), unvalidated, "namespace later")
	// This user may not read the DataSource, so only the webhook can tell.
	expectWarning(t, d.run(fromFedora, d.as(mayUseVolumes), lab.CheckMode).Changed(t), unvalidated, "fedora does not exist")
	d.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {namespace: %s, name: fedora}, spec: {source: {}}}`, d.ref.Namespace)
	expectWarning(t, d.run(fromFedora, lab.CheckMode).Changed(t), unvalidated, "names no claim or snapshot")
	reader := d.as(`{apiGroups: [cdi.kubevirt.io], resources: [datavolumes], verbs: [get]}`)
	expectWarning(t, d.run(importOf(imageURL), reader, lab.CheckMode).Changed(t), "dry run", "cannot create")

	d.run(importOf(imageURL), lab.CheckMode).Changed(t).Expect(t, quiet)
	if d.Get(t, d.volume).Exists() {
		t.Fatal("check mode made the disk")
	}
	d.plain("data").refuses(oneGi.With(lab.CheckMode, lab.Args{"resource_definition": lab.Args{"spec": lab.Args{"volumeMod": "Block"}}}), "create", "volumeMod")
}

func TestADataSourceThatTheWebhookMissesGetsItsGrace(t *testing.T) {
	d := newDisk(t)
	webhook := d.Webhook(t, d.ref.Namespace)
	for _, mode := range []lab.Args{noWait, {"wait_timeout": 1}} {
		d.run(fromFedora, mode).Failed(t, "create", "/fedora does not exist").Expect(t, cause("data_source_missing").With(lab.Args{"changed": false}))
	}
	d.run(cloneFrom("later"), noWait).Failed(t, "create", "namespace later").Expect(t, cause("clone_source_missing"))

	calls := webhook.Calls.Load()
	run := d.launch(fromFedora)
	lab.Eventually(t, "the create is sent again", func() bool { return webhook.Calls.Load() > calls+1 })
	d.Create(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {namespace: %s, name: fedora},
		spec: {source: {pvc: {name: golden}}}}`, d.ref.Namespace)
	d.Controller(t, d.ref).MakeBoundClaim().Succeed()
	run.finish().Changed(t).Expect(t, outcome("populated").With(lab.Args{"ops.#": 1}))
}

func TestAnOutageOfCDIsAPIServer(t *testing.T) {
	d := newDisk(t)
	webhook := d.Webhook(t, d.ref.Namespace)
	webhook.Down.Store(true)
	// The runs overlap, since each tries for a while.
	for _, run := range []waiting{d.launch(importOf(imageURL)), d.launch(importOf(imageURL), lab.CheckMode), d.plain("plain").launch(withProfile)} {
		result := run.finish().Failed(t, "create", "CDI's API server", "cdi-apiserver").Expect(t, lab.Args{"changed": false})
		if strings.Contains(result.Get("msg").Str, "unknown") {
			t.Errorf("nothing was written, but it says %s", result.Get("msg"))
		}
	}
	run := d.launch(importOf(imageURL), noWait)
	run.awaitLog("failed calling webhook")
	webhook.Down.Store(false)
	run.finish().Changed(t).Expect(t, lab.Args{"ops.#": 1})
}

func TestAClaimThatTakesItsStorageProfile(t *testing.T) {
	d := newDisk(t)
	d.Webhook(t, d.ref.Namespace)
	c, late := d.plain("golden"), class(d.Class(t, deferred))
	c.run(withProfile, late).Changed(t).
		Expect(t, lab.Args{"result.spec.resources.requests.storage": "1138166334", "result.spec.accessModes": []string{"ReadWriteOnce"}})
	c.run(withProfile, late).Unchanged(t)
	c.run(size("1Gi")).Unchanged(t)
	d.plain("clone").run(fromGolden, withProfile, lab.CheckMode).Changed(t)
	d.plain("clone").refuses(fromGolden.With(withProfile, size("512Mi"), lab.CheckMode), "validate", "smaller than its source")
}
