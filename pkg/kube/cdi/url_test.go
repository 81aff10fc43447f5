package cdi

import (
	"testing"

	"settle/tests/lab/kubelab/pvctest"
)

func TestCheckURL(t *testing.T) {
	for name, c := range map[string]struct{ source, url, refusal string }{
		"a scheme in capitals":     {source: "http", url: "HTTPS://x.example.com/a b"},
		"S3 over https":            {source: "s3", url: "https://s3.example.com/b/o"},
		"GCS over https":           {source: "gcs", url: "https://gcs.example.com/b/o"},
		"an image by digest":       {source: "registry", url: "docker://x.example.com:5000/a@sha256:00"},
		"an OCI archive":           {source: "registry", url: "oci-archive:///images/a.tar"},
		"a source that is unknown": {source: "ftp", url: "anything"},
		"FTP":                      {source: "http", url: "ftp://x.example.com/a", refusal: "must start with http:// or https://"},
		"a bucket as http":         {source: "http", url: "gs://b/o", refusal: "must start with"},
		"an image with no host":    {source: "registry", url: "docker://fedora:latest", refusal: "docker://HOST/IMAGE:TAG"},
		"an empty host":            {source: "http", url: "https:///a", refusal: "names no host"},
		"a raw password":           {source: "http", url: "https://bob:a#b@x.example.com/a", refusal: "percent-encode"},
	} {
		t.Run(name, func(t *testing.T) { pvctest.ExpectRefusal(t, CheckURL(c.source, c.url), c.refusal) })
	}
}

func TestWithoutSignature(t *testing.T) {
	for name, c := range map[string]struct {
		first, second string
		same          bool
	}{
		"S3":                   {"a?X-Amz-Credential=a&X-Amz-Date=1&X-Amz-Signature=1", "a?X-Amz-Credential=b&X-Amz-Date=2&X-Amz-Security-Token=t&X-Amz-Signature=2", true},
		"S3's older form":      {"a?AWSAccessKeyId=a&Expires=1&Signature=1", "a?AWSAccessKeyId=b&Expires=2&Signature=2", true},
		"GCS":                  {"a?x-goog-date=1&x-goog-signature=1", "a?X-Goog-Date=2&X-Goog-Signature=2", true},
		"GCS's older form":     {"a?GoogleAccessId=a&Expires=1&Signature=1", "a?GoogleAccessId=b&Expires=2&Signature=2", true},
		"Azure":                {"a?sp=r&st=1&se=2&sv=1&sr=b&sig=1", "a?sv=2&se=3&sr=c&sp=rl&skoid=k&sig=2", true},
		"no longer signed":     {"a?X-Amz-Signature=1", "a", true},
		"another order":        {"a?x=1&y=2&sig=1", "a?sig=2&y=2&x=1", true},
		"another path":         {"a?sig=1", "b?sig=1", false},
		"another S3 version":   {"a?versionId=1&X-Amz-Signature=1", "a?versionId=2&X-Amz-Signature=1", false},
		"another generation":   {"a?generation=1&X-Goog-Signature=1", "a?generation=2&X-Goog-Signature=1", false},
		"another snapshot":     {"a?snapshot=1&sig=1", "a?snapshot=2&sig=1", false},
		"Azure's names, alone": {"a?sv=1", "a?sv=2", false},
	} {
		if got := withoutSignature(c.first) == withoutSignature(c.second); got != c.same {
			t.Errorf("%s: the same is %t", name, got)
		}
	}
}
