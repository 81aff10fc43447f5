package cdi

import (
	"testing"

	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

func TestCheckSameSource(t *testing.T) {
	const signed = `P.import.endpoint: "https://x.example.com/a?sig=1", `
	for _, c := range []struct{ name, have, want, refusal string }{
		{name: "the same", have: signed, want: signed},
		{name: "not about the source", want: `note: a`},
		{name: "the default content type", have: signed, want: `P.contentType: kubevirt`},
		{name: "removing what is not there", want: `P.import.secretName: null`},
		{name: "removing what is there", have: `P.upload.target: ""`, want: `P.upload.target: null`, refusal: "another CDI source"},
		{name: "an upload into a plain claim", want: `P.upload.target: ""`, refusal: "another CDI source"},
		{name: "signed again, and filled", have: signed + `P.pod.phase: Succeeded`, want: `P.import.endpoint: "https://x.example.com/a?sig=2"`},
		{name: "signed again, and not filled", have: signed, want: `P.import.endpoint: "https://x.example.com/a?sig=2"`, refusal: "another signature"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := CheckSameSource(pvctest.Object(t, "{"+c.want+"}").Tree(), pvctest.Claim(t, "Bound", c.have, ""))
			pvctest.ExpectRefusal(t, err, c.refusal)
		})
	}
}

func TestDataVolumeOf(t *testing.T) {
	for _, c := range []struct{ name, owner, want string }{
		{"its controller", `kind: DataVolume, controller: true`, "disk"},
		{"only an owner", `kind: DataVolume`, ""},
		{"another kind", `kind: Pod, controller: true`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim := pvc.ClaimOf(pvctest.Object(t, `{metadata: {ownerReferences: [{name: disk, `+c.owner+`}]}}`))
			if got := DataVolumeOf(claim); got != c.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
