package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type resources struct {
	CPU    Amount `json:"cpu"`
	Memory Amount `json:"memory"`
}

type volumeSource struct {
	EmptyDir *struct {
		SizeLimit Amount `json:"sizeLimit"`
	} `json:"emptyDir"`
}

type pod struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		NodeName   string                   `json:"nodeName"`
		Overhead   resources                `json:"overhead"`
		Volumes    []struct{ volumeSource } `json:"volumes"`
		Containers []struct {
			Name   string    `json:"name"`
			Limits resources `json:"limits"`
		} `json:"containers"`
	} `json:"spec"`
	Status struct {
		Phase corev1.PodPhase `json:"phase"`
	} `json:"status"`
}

type warnings []string

func (w *warnings) Warn(format string, args ...any) { *w = append(*w, fmt.Sprintf(format, args...)) }
func (*warnings) AddSecret(string)                  {}

func TestDecode(t *testing.T) {
	limits := func(cpu string) string {
		return `{"spec":{"containers":[{"name":"a"}, {"limits":{"cpu": ` + cpu + `,"memory":"1Gi"}}]},"status":{"phase":"Running"}}`
	}
	for _, c := range []struct{ name, text, want, misfit string }{
		{"no object", ``, `{}`, ""},
		{"unknown field", `{"new":1e999999999,"status":{"phase":"Running"}}`, `{"status":{"phase":"Running"}}`, ""},
		{"unknown fields of each kind", `{ "a" : true , "b":null,"c": "x\"y" ,"spec": {"d" :[1, {"e":2}], "nodeName":"n", "f":{} }, "g":-1}`, `{"spec":{"nodeName":"n"}}`, ""},
		{"wrong type", `{"spec":{"volumes":7,"nodeName":"n"}}`, `{"spec":{"nodeName":"n"}}`, "spec: volumes"},
		{"bad time", `{"metadata":{"deletionTimestamp":"soon","name":"a"}}`, `{"metadata":{"name":"a"}}`, "metadata: deletionTimestamp"},
		{"huge quantity", limits(`"1e999999999"`), limits(`"0"`), "limits: cpu"},
		{"huge number", limits(`1e999999999`), limits(`"0"`), "limits: cpu"},
		{"tiny number", limits(`1e-999999999`), limits(`"0"`), ""},
		{"huge quantity in spaces", limits(`" 1e-999999999 "`), limits(`"0"`), "limits: cpu"},
		{"long quantity", limits(`"` + strings.Repeat("9", 100) + `"`), limits(`"0"`), "limits: cpu"},
		{"no quantity", limits(`{"a":1}`), limits(`"0"`), "limits: cpu"},
		{"two of them", ` {"spec":{"overhead":{"cpu":"x","memory":"2","cpu":"1e-999999999"}}}`, `{"spec":{"overhead":{"cpu":"0","memory":"2"}}}`, "overhead: cpu"},
		{"in an inlined struct", `{"spec":{"volumes":[{"emptyDir":{"sizeLimit":"1e-999999999"}}]}}`, `{"spec":{"volumes":[{"emptyDir":{}}]}}`, "emptyDir: sizeLimit"},
		{"under an escaped key", `{"spec":{"\u006fverhead":{"cpu":"1e-999999999"}}}`, `{"spec":{"overhead":{"cpu":"0"}}}`, "overhead: cpu"},
		{"under a key in another case", `{"spec":{"Overhead":{"cpu":"1e-999999999"}}}`, `{}`, ""},
		{"the same text as a name", `{"metadata":{"name":"1e999999999"}}`, `{"metadata":{"name":"1e999999999"}}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want pod
			if err := json.Unmarshal([]byte(c.want), &want); err != nil {
				t.Fatal(err)
			}
			var warned warnings
			item := (&Client{run: &warned}).parse([]byte(`{"item":` + c.text + `}`)).Part("item")
			if c.text == "" {
				item = Object{}
			}
			sameBytes := cmp.Comparer(func(a, b Amount) bool { return a.Bytes == b.Bytes })
			if diff := cmp.Diff(&want, Decode[pod](item), sameBytes, cmp.AllowUnexported(struct{ volumeSource }{})); diff != "" {
				t.Error(diff)
			}
			if got := strings.Join(warned, "\n"); (got == "") != (c.misfit == "") || !strings.Contains(got, c.misfit) {
				t.Errorf("it warns %q, want %q in that", got, c.misfit)
			}
		})
	}
}
