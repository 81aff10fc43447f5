package ansible_test

import (
	"cmp"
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

func TestOutsideMessagesOnlyTheSecretsOfURLsAreMasked(t *testing.T) {
	type options struct {
		Notes string `option:"notes"`
	}
	type result struct {
		Notes string `json:"notes" masked:"true"`
	}
	module := ansible.Define(ansible.Docs{}, func(_ context.Context, run *ansible.Run, got *options, out *result) error {
		out.Notes = got.Notes
		run.SetDiff(nil, got.Notes)
		return nil
	})
	for text, want := range map[string]string{
		"Ticket https://tickets.example.com/show?id=4711":                       "",
		"https://acme@dev.example.com/":                                         "",
		"https://acme@dev.example.com:8443/people/a@b":                          "",
		"https://wiki.example.com owner: bob@example.com":                       "",
		"https://h/?assignee=somebody1&author=a&keyword=k&issueKey=OPS-1&raw":   "",
		"https://h/?design=modernist&bypass=1&token=&token_type=bearer#top":     "",
		"see https://bob:PW@host/d?id=1":                                        "see https://bob:********@host/d?id=1",
		"see https://admin@vsphere.local:PW@host/":                              "see https://admin@vsphere.local:********@host/",
		"see https://s3/d?X-Amz-Credential=c&X-Amz-Expires=9&X-Amz-Signature=s": "see https://s3/d?X-Amz-Credential=********&X-Amz-Expires=9&X-Amz-Signature=********",
		"(https://h/?apiKey=k&v=2&temp_url_sig=s).":                             "(https://h/?apiKey=********&v=2&temp_url_sig=********).",
		`{"url":"https://h/d?a=1\u0026sig=2\u0026b=3"}`:                         `{"url":"https://h/d?a=1\u0026sig=********\u0026b=3"}`,
		"<a>https://h/d?a=1&amp;password=p;q&amp;b=3</a>":                       "<a>https://h/d?a=1&amp;password=********&amp;b=3</a>",
		"see https://h/?next=https://u:p@b/?key=k&id=1#access_token=t":          "see https://h/?next=https://u:********@b/?key=********&id=1#access_token=********",
		"see http://u:p@a/,http://b/,http://v:q@c/":                             "see http://u:********@a/,http://b/,http://v:********@c/",
	} {
		want = cmp.Or(want, text)
		lab.Execute(t, module, lab.DiffMode.With(lab.Args{"notes": text})).
			Expect(t, lab.Args{"notes": want, "diff.after": want, "invocation.module_args.notes": want})
	}
}

func TestADownloadsProofIsMaskedUnderAnyName(t *testing.T) {
	for address, want := range map[string]string{
		"https://h/d?md5=Zm9vYmFyYmF6cXV4MTIzNA&expires=1798761600": "https://h/d?md5=********&expires=********",
		"https://h/d?c2lnbmVkLWJ5LXNvbWVvbmU=":                      "https://h/d?********",
		"https://ghp0123456789@h/d?file=ubuntu-24.04-server.img":    "https://********@h/d?file=********",
	} {
		lab.Execute(t, job(func(_ context.Context, run *ansible.Run) error {
			run.AddURL(address)
			run.SetDiff("https://h/ticket?id=1", address)
			return nil
		}), lab.DiffMode).Expect(t, lab.Args{"diff.before": "https://h/ticket?id=1", "diff.after": want})
	}
}
