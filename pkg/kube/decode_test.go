package kube

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

func TestDecode(t *testing.T) {
	limits := func(cpu string) string {
		return `{"spec":{"containers":[{"name":"a"}, {"resources":{"limits":{"cpu": ` + cpu + `,"memory":"1Gi"}}}]},"status":{"phase":"Running"}}`
	}
	for _, c := range []struct{ name, text, want string }{
		{"no object", ``, `{}`},
		{"unknown field", `{"new":1e999999999,"status":{"phase":"Running"}}`, `{"status":{"phase":"Running"}}`},
		{"unknown fields of each kind", `{ "a" : true , "b":null,"c": "x\"y" ,"spec": {"d" :[1, {"e":2}], "nodeName":"n", "f":{} }, "g":-1}`, `{"spec":{"nodeName":"n"}}`},
		{"wrong type", `{"spec":{"volumes":7,"nodeName":"n"}}`, `{"spec":{"nodeName":"n"}}`},
		{"bad time", `{"metadata":{"deletionTimestamp":"soon","name":"a"}}`, `{"metadata":{"name":"a"}}`},
		{"huge quantity", limits(`"1e999999999"`), limits(`"0"`)},
		{"huge number", limits(`1e-999999999`), limits(`"0"`)},
		{"huge quantity in spaces", limits(`" 1e-999999999 "`), limits(`"0"`)},
		{"long quantity", limits(`"` + strings.Repeat("9", 100) + `"`), limits(`"0"`)},
		{"no quantity", limits(`{"a":1}`), limits(`"0"`)},
		{"two of them", ` {"spec":{"overhead":{"a":"x","b":"2","a":"1e-999999999"}}}`, `{"spec":{"overhead":{"a":"0","b":"2"}}}`},
		{"in an inlined struct", `{"spec":{"volumes":[{"emptyDir":{"sizeLimit":"1e-999999999"}}]}}`, `{"spec":{"volumes":[{"emptyDir":{}}]}}`},
		{"under an escaped key", `{"spec":{"\u006fverhead":{"a":"1e-999999999"}}}`, `{"spec":{"overhead":{"a":"0"}}}`},
		{"under a key in another case", `{"spec":{"Overhead":{"a":"1e-999999999"}}}`, `{}`},
		{"the same text as a name", `{"metadata":{"name":"1e999999999"}}`, `{"metadata":{"name":"1e999999999"}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want corev1.Pod
			if err := json.Unmarshal([]byte(c.want), &want); err != nil {
				t.Fatal(err)
			}
			item := Object{Parse(`{"item":` + c.text + `}`).Get("item")}
			if c.text == "" {
				item = Object{}
			}
			if diff := cmp.Diff(&want, Decode[corev1.Pod](item)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
