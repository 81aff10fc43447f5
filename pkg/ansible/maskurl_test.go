package ansible_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

func TestURLsFromAServerAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"https://bob:PW@host/d":                            "https://bob:********@host/d",
		"http://u:p/w@host":                                "http://u:********@host",
		"http://u:p?w#x@host:3128":                         "http://u:********@host:3128",
		"http://u:p@ss/w@host/d":                           "http://u:********@host/d",
		"https://TOKEN@host/d":                             "https://********@host/d",
		"https://u:p@host/d?mail=a@b":                      "https://u:********@host/d?mail=********",
		`Get "https://s3/d?X-Amz-Signature=ab&se=1": gone`: `Get "https://s3/d?X-Amz-Signature=********&se=********": gone`,
		"(from https://host/d?c2lnbmVk==), twice":          "(from https://host/d?********), twice",
		`{"url":"https://host/d?a=1\u0026sig=2"} too`:      `{"url":"https://host/d?a=********"} too`,
		"http://a/,http://u:p@b/x":                         "http://a/,http://u:********@b/x",
		"docker://u:p@registry/image@sha256:0a":            "docker://u:********@registry/image@sha256:0a",
		"docker://registry:5000/image@sha256:0a":           "",
		"https://[::1]:8443/a@b":                           "",
		"ssh://git@host/repo":                              "",
		"http://host:8774/v2.1/%(tenant_id)s and u@h":      "",
	} {
		if want == "" {
			want = text
		}
		module := job(func(context.Context, *ansible.Run) error { return errors.New(text) })
		lab.Execute(t, module, lab.Args{}).Expect(t, lab.Args{"msg": want + "."})
	}
}

type addressOptions struct {
	Proxy  string         `option:"proxy,address"`
	Source map[string]any `option:"source"`
	Count  int            `option:"count"`
}

func TestSecretsInURLsOfTheArgumentsAreMaskedAnywhere(t *testing.T) {
	module := ansible.Define(ansible.Docs{}, func(context.Context, *ansible.Run, *addressOptions, *nothing) error {
		return errors.New("the signature hunter2/hunter2 is wrong")
	})
	signed := lab.Args{"source": lab.Args{"url": "https://host/d?format=raw&sig=hunter2%2Fhunter2"}}
	for _, args := range []lab.Args{
		{},
		{"proxy": "u:hunter3@host:3128"},
		{"proxy": "http://u:123/hunter3@host"},
		{"proxy": `http://u:a "hunter3"@host`},
		{"count": "https://u:" + strings.Repeat("hunter3", 50) + "@host"},
	} {
		if result := lab.Execute(t, module, signed.With(args)); strings.Contains(result.Raw, "hunter") {
			t.Errorf("%v: %s", args, result.Raw)
		}
	}
}
