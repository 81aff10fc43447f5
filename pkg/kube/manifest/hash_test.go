package manifest_test

import (
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/tests/lab"
)

func hashedName(t *testing.T, object string) string {
	t.Helper()
	name, err := manifest.HashedName(kube.Parse(object).Tree())
	lab.Must(t, err)
	return name
}

// The hashes are those that kubernetes.core 6.3 gave.
func TestAnObjectWithOnlyDataKeepsThePeersName(t *testing.T) {
	for object, want := range map[string]string{
		`{"kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"a": "1"}}`:                                           "x-m8mt92gg65",
		`{"kind": "ConfigMap", "metadata": {"name": "x"}}`:                                                               "x-h442446hc2",
		`{"kind": "ConfigMap", "metadata": {"name": "x"}, "data": {}, "binaryData": {}}`:                                 "x-62ctbmbfd2",
		`{"kind": "ConfigMap", "metadata": {"name": "x"}, "data": null}`:                                                 "x-m85k2bmmdt",
		`{"kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"b": "é😀\u2028", "B": "<a&b>/\"\\\n\t\u0001\u007f"}}`: "x-m69k949gft",
		`{"kind": "ConfigMap", "metadata": {"generateName": "x-"}, "data": {"a": "1"}}`:                                  "x--gm6fbh694b",
		`{"kind": "Secret", "metadata": {"name": "x"}, "data": {"a": "MQ=="}}`:                                           "x-hbhk6tkb4h",
		`{"kind": "Secret", "metadata": {"name": "x"}, "type": "Opaque", "data": {"a": "MQ=="}}`:                         "x-2c8b2khcdc",
	} {
		if got := hashedName(t, object); got != want {
			t.Errorf("%s is named %s, want %s", object, got, want)
		}
	}
}

func TestStringDataAndBinaryDataCountInTheName(t *testing.T) {
	for _, start := range []string{`{"kind": "Secret", "stringData": `, `{"kind": "ConfigMap", "binaryData": `} {
		const end = `, "metadata": {"name": "x"}}`
		if name := hashedName(t, start+`{"a": "MQ=="}`+end); name == hashedName(t, start+`{"a": "Mg=="}`+end) {
			t.Errorf("two values of %s have the name %s", start, name)
		}
	}
}

func TestOnlyANamedConfigMapOrSecretHasAHashedName(t *testing.T) {
	for _, object := range []string{`{"kind": "Pod", "metadata": {"name": "x"}}`, `{"kind": "Secret"}`} {
		if name, err := manifest.HashedName(kube.Parse(object).Tree()); err == nil {
			t.Errorf("%s is named %s", object, name)
		}
	}
}
