package kube_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

func fromURL(url string) lab.Args { return source(lab.Args{"http": lab.Args{"url": url}}) }

func TestAURLsSecretsAreNeverPrinted(t *testing.T) {
	const (
		password, signature, token = "s3cret-pw", "0f1e2d3c4b5a69788796a5b4", "t0ken-value"
		path                       = "/d.img?X-Amz-Signature=" + signature + "&access=" + token
		url                        = "https://bob:" + password + "@images.example.com" + path
	)
	c := newClaim(t)
	run := func(args ...lab.Args) lab.Result {
		t.Helper()
		w := c.launch(lab.DiffMode.With(args...))
		result := w.finish()
		for _, secret := range []string{password, signature, token} {
			if strings.Contains(result.Raw, secret) || w.hasLogged(secret) {
				t.Fatalf("%s is printed: %s\n%s", secret, result.Raw, lab.ReadFile(t, w.log))
			}
		}
		return result
	}
	c.provision("")
	run(fromURL(url), lab.CheckMode).Changed(t)
	run(source(lab.Args{"registry": lab.Args{"url": url}})).Failed(t, "args")
	run(fromURL("https://bob:"+password+"/x@images.example.com"+path)).Failed(t, "args", "is not a valid URL")
	if made := run(fromURL(url), noWait).Changed(t); !strings.Contains(made.Get("result").Raw, "@images.example.com/d.img?X-Amz-Signature=") {
		t.Errorf("more than the secrets is hidden: %s", made.Get("result"))
	}
	if stored := c.Get(t, c.ref).Annotation(cdi + "import.endpoint").Str; stored != url {
		t.Fatalf("CDI was given %s", stored)
	}

	// kubectl writes JSON, in which & is \u0026.
	c.annotate(lab.Args{"kubectl.kubernetes.io/last-applied-configuration": lab.JSON(t, lab.Args{"metadata": lab.Args{"annotations": lab.Args{cdi + "import.endpoint": url}}})})
	c.Await(t, c.ref, "status.phase", "Bound")
	said := `Unable to connect to http data source: Get "` + url + `": the signature ` + signature + " was refused for bob:" + password
	c.Importer(t, c.ref).Create().CrashLoop(4, "Error", said)
	c.Event(t, c.Get(t, c.ref), "ErrImportFailed", said)
	// These tasks do not have the URL, and learn it from the claim.
	run().Failed(t, "wait", "Unable to connect").Expect(t, lab.Args{`diagnosis.events.#(reason=="ErrImportFailed").count`: 1})
	c.args = c.args.With(lab.Args{"name": "copy"})
	run(source(lab.Args{"pvc": lab.Args{"name": "data"}})).Failed(t, "wait", "Unable to connect")
	run(absent, noWait, lab.Args{"name": "data"}).Changed(t)
}

func TestARenewedSignatureIsTheSameSourceOnceTheClaimIsFilled(t *testing.T) {
	signed := func(query string) lab.Args { return fromURL("https://images.example.com/d.img?" + query) }
	c := newClaim(t).unfilled(signed("versionId=7&X-Amz-Date=20260101T000000Z&X-Amz-Signature=old"))
	renewed := signed("X-Amz-Date=20260202T000000Z&X-Amz-Signature=new&versionId=7")
	c.refuses(renewed, "validate", "is not filled yet")
	c.Importer(t, c.ref).Create().Run().Complete("Import")
	c.run(renewed).Unchanged(t).Expect(t, outcome("populated"))
	c.run(renewed, lab.Args{"force": true}).Unchanged(t)
	c.refuses(signed("versionId=8&X-Amz-Signature=new"), "validate", "import.endpoint differs")
}

func TestHeadersAndCloneTokensAreNeverPrinted(t *testing.T) {
	c := newClaim(t).bound("")
	secrets := lab.Args{
		cdi + "import.extraHeaders": "Authorization: Bearer hunter1hunter1",
		cdi + "clone.token":         "hunter2hunter2", cdi + "extended.clone.token": "hunter3hunter3",
	}
	c.annotate(secrets.With(lab.Args{"kubectl.kubernetes.io/last-applied-configuration": lab.JSON(t, secrets), "example.com/note": "kept"}))
	labelled := c.run(lab.Args{"labels": lab.Args{"a": "b"}}).Changed(t).Expect(t, lab.Args{`result.metadata.annotations.example\.com/note`: "kept"})
	given := oneGi.With(lab.Args{"name": "new", "annotations": secrets})
	for _, result := range []lab.Result{
		labelled, c.run().Unchanged(t), c.run(absent, lab.CheckMode, lab.DiffMode).Changed(t),
		c.run(given, lab.CheckMode).Changed(t), c.run(given, absent).Unchanged(t),
		c.run(given, lab.Args{"api_key": "wrong"}).Failed(t, "connect"), c.run(given, lab.Args{"size": "1GB"}).Failed(t, "args"),
	} {
		if strings.Contains(result.Raw, "hunter") {
			t.Errorf("a secret shows: %s", result.Raw)
		}
	}
}
