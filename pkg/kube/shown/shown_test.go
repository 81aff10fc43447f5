package shown

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/fieldpath"
	"settle/pkg/web"
)

func tree(text string) jsontree.Tree { return kube.Parse(text).Tree() }

func expectJSON(t *testing.T, got any, want string) {
	t.Helper()
	if encoded, _ := json.Marshal(got); string(encoded) != want {
		t.Errorf("got  %s\nwant %s", encoded, want)
	}
}

func hiding(t *testing.T, paths ...string) Hiding {
	h := Hiding{make([]fieldpath.Pattern, len(paths))}
	for i, path := range paths {
		if err := h.HiddenFields[i].UnmarshalText([]byte(path)); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func TestObject(t *testing.T) {
	const secret = `{"kind":"Secret","data":{"b":"eA==","a":"eQ=="},"n":12345678901234567890}`
	expectJSON(t, Hiding{}.Object(kube.Parse(secret)), secret)
	expectJSON(t, hiding(t, "data", "n").Object(kube.Parse(secret)), `{"kind":"Secret"}`)
	expectJSON(t, hiding(t, "data").Object(kube.Object{}), `{}`)
}

func TestDiffers(t *testing.T) {
	const before = `{"metadata":{"resourceVersion":"1","generation":1},"spec":1,"status":1}`
	for after, want := range map[string]bool{
		`{"metadata":{"resourceVersion":"2","generation":1,"managedFields":[1]},"spec":1,"status":2}`: false,
		`{"metadata":{"resourceVersion":"1","generation":1},"spec":1,"status":2}`:                     true,
		`{"metadata":{"resourceVersion":"2","generation":2},"spec":1,"status":2}`:                     true,
		`{"metadata":{"resourceVersion":"2","generation":2},"spec":2,"status":1}`:                     true,
		``: true,
	} {
		if got := Differs(kube.Parse(before), kube.Parse(after)); got != want {
			t.Errorf("%s differs: %v", after, got)
		}
	}
}

func TestDiff(t *testing.T) {
	applied := func(value string) string {
		return fmt.Sprintf(`{"kind":"Secret","metadata":{"annotations":{"x/copy":%q}}}`, `{"stringData":{"a":"`+value+`","b":"same"}}`)
	}
	for _, c := range []struct {
		name, before, after, want string
		hidden                    []string
	}{
		{name: "nothing", before: `{"metadata":{"resourceVersion":"1"}}`, after: `{"metadata":{"resourceVersion":"2"}}`, want: `{}`},
		{
			name: "keys", before: `{"a":{"b":1,"c":2,"d":3}}`, after: `{"a":{"b":1,"c":4},"e":{}}`,
			want: `{"before":{"a":{"c":2,"d":3}},"after":{"a":{"c":4},"e":{}}}`,
		},
		{name: "a plain list", before: `{"args":[1,2]}`, after: `{"args":[1,3]}`, want: `{"before":{"args":[1,2]},"after":{"args":[1,3]}}`},
		{
			name:   "items by name",
			before: `{"env":[{"name":"a","v":1,"w":1},{"name":"b"},{"name":"c"}]}`, after: `{"env":[{"name":"a","v":2,"w":1},{"name":"b"},{"name":"d"}]}`,
			want: `{"before":{"env":[{"name":"a","v":1},{"name":"c"}]},"after":{"env":[{"name":"a","v":2},{"name":"d"}]}}`,
		},
		{
			name: "only the order", before: `{"env":[{"name":"a"},{"name":"b"}]}`, after: `{"env":[{"name":"b"},{"name":"a"}]}`,
			want: `{"before":{"env":[{"name":"a"},{"name":"b"}]},"after":{"env":[{"name":"b"},{"name":"a"}]}}`,
		},
		{
			name: "one port twice", before: `{"ports":[{"port":53},{"p":1,"port":53}]}`, after: `{"ports":[{"port":53}]}`,
			want: `{"before":{"ports":[{"port":53},{"p":1,"port":53}]},"after":{"ports":[{"port":53}]}}`,
		},
		{
			name: "a hidden item", hidden: []string{"env[1].v"},
			before: `{"env":[{"name":"a"},{"name":"b","v":1}]}`, after: `{"env":[{"name":"a"},{"name":"b","v":2}]}`, want: `{"before":{},"after":{}}`,
		},
		{
			name: "a Secret", hidden: []string{"kind"},
			before: `{"kind":"Secret","data":{"a":"eA==","b":"eA==","c":"eA=="}}`, after: `{"kind":"Secret","data":{"a":"eQ==","b":"eA==","d":"eA=="}}`,
			want: `{"before":{"data":{"a":"******** (before)","c":"********"}},"after":{"data":{"a":"******** (after)","d":"********"}}}`,
		},
		{name: "a new Secret", after: `{"kind":"Secret","stringData":{"a":1}}`, want: `{"before":{},"after":{"kind":"Secret","stringData":{"a":"********"}}}`},
		{
			name:   "a Secret within another object",
			before: `{"objects":[{"kind":"Secret","stringData":{"a":"old-value"}}]}`, after: `{"objects":[]}`,
			want: `{"before":{"objects":[{"kind":"Secret","stringData":{"a":"********"}}]},"after":{"objects":[]}}`,
		},
		{
			name: "a copy in an annotation", before: applied("x"), after: applied("y"),
			want: `{"before":{"metadata":{"annotations":{"x/copy":"{\"stringData\":{\"a\":\"******** (before)\",\"b\":\"********\"}}"}}},` +
				`"after":{"metadata":{"annotations":{"x/copy":"{\"stringData\":{\"a\":\"******** (after)\",\"b\":\"********\"}}"}}}}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectJSON(t, hiding(t, c.hidden...).Diff(new(ansible.Run), kube.Parse(c.before), kube.Parse(c.after)), c.want)
		})
	}
}

func TestScreen(t *testing.T) {
	const secret = `{"kind":"secret","metadata":{"annotations":{"a/applied":"H4sIA","note":"by hand","yaml":"p: hunter22"},"name":"n"},` +
		`"stringData":{"gone":null,"p":"hunter22"}}`
	given := tree(secret)
	expectJSON(t, Screen(given), `{"kind":"secret","metadata":{"annotations":{"a/applied":"********","note":"by hand","yaml":"********"},"name":"n"},`+
		`"stringData":{"gone":null,"p":"********"}}`)
	expectJSON(t, given, secret)
	expectJSON(t, Screen(tree(`{"kind":"Secret","data":"p=1"}`)), `{"data":"********","kind":"Secret"}`)
	expectJSON(t, Screen(tree(`{"kind":"ConfigMap","data":{"p":"1"}}`)), `{"data":{"p":"1"},"kind":"ConfigMap"}`)
}

func TestLearnMasksValuesAndSparesCommonWords(t *testing.T) {
	run := new(ansible.Run)
	Learn(run, tree(`{"kind":"StatefulSet","metadata":{"name":"postgres-main","namespace":"production"}}`))
	Learn(run, tree(`{"kind":"Secret","metadata":{"name":"db"},"data":{"old":"c2Vjb25kLXZhbHVl"},"stringData":{
		"password":"tiger","key":"first-value\n","n":1,"port":5432,"on":"true","a":"app","user":"admin","db":"postgres","env":"production",
		"config":"{\"auths\":{\"quay.io\":{\"password\":\"inner-pw\"}}}","file":"-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n"}}`))
	for _, text := range []string{"tiger", "dGlnZXI=", "first-value", "second-value", "c2Vjb25kLXZhbHVl", "inner-pw", "MIIEvQIBADANBgkqhkiG9w0B", "cG9zdGdyZXM="} {
		if got := run.Shown("got " + text + "!"); got != "got ********!" {
			t.Errorf("%s is shown as %q", text, got)
		}
	}
	const plain = "1 pod of app production/postgres-main is true to admin on 5432, from quay.io"
	if got := run.Shown(plain); got != plain {
		t.Errorf("got %q", got)
	}
}

func TestRefusal(t *testing.T) {
	wanted := tree(`{"kind":"Secret","metadata":{"name":"db-main"},"stringData":{"port":543,"user":"db","same":"port","q":"a\"<b\\"}}`)
	live := tree(`{"kind":"Secret","data":{"old":"eHl6"}}`)
	twice := strconv.Quote(kube.ObjectOf(`a"<b\`).Raw)
	for text, want := range map[string]string{
		`db-main: port 543 and user db are refused, at byte 5430`: `db-main: port ******** and user ******** are refused, at byte 5430`,
		`old was xyz, or eHl6`:                              `old was ********, or ********`,
		`invalid character 'e' in literal null`:             `invalid character in literal null`,
		`type: Invalid value: "Opaque": field is immutable`: `type: Invalid value: "Opaque": field is immutable`,
		`webhook got ` + twice:                              `webhook got "\"********\""`,
	} {
		err := Refusal(ansible.Refused(&web.StatusError{Code: 422, Message: text}), wanted, nil, live)
		if err.Error() != want || !ansible.IsRefused(err) || RefusedBy(err) != (Refused{"Unprocessable Entity", 422, 422}) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
	other := errors.New(`invalid character 'e'`)
	if Refusal(nil, wanted) != nil || Refusal(other, tree(`{"kind":"ConfigMap"}`)).Error() != other.Error() {
		t.Error("something other than a Secret's refusal was changed")
	}
}
