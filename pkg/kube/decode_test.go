package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"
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

func TestDecodeGuardsEveryQuantity(t *testing.T) {
	const huge = `"1e-999999999"`
	var warned warnings
	object := (&Client{run: &warned}).parse([]byte(`{"spec":{"overhead":{"cpu":` + huge + `,"memory":"1Gi"},
		"volumes":[{"emptyDir":{"medium":"Memory","sizeLimit":` + huge + `}}],"Untagged":` + huge + `}}`))
	spec := Decode[corev1.Pod](object).Spec
	if !spec.Overhead.Cpu().IsZero() || spec.Overhead.Memory().Value() != 1<<30 || spec.Volumes[0].EmptyDir.SizeLimit != nil {
		t.Errorf("got %+v", spec)
	}
	if len(warned) != 1 || !strings.Contains(warned[0], "spec: overhead: the quantity is out of range") {
		t.Errorf("it warns %q", warned)
	}
	if got := Decode[struct{ Untagged resource.Quantity }](object.Part("spec")); !got.Untagged.IsZero() {
		t.Errorf("got %+v", got)
	}
}

// The API's own types write every field as a server would.
func TestAValidObjectIsReadWholeWithNoWarning(t *testing.T) {
	readsBack[corev1.Pod](t)
	readsBack[corev1.PersistentVolumeClaim](t)
	readsBack[corev1.Event](t)
	readsBack[corev1.Node](t)
	readsBack[corev1.ConfigMap](t)
	readsBack[appsv1.Deployment](t)
}

func readsBack[T any](t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63(), resource.BinarySI)
		},
		// Nothing reads the inside of managedFields.
		func(**metav1.FieldsV1, randfill.Continue) {},
	)
	var made, want T
	filler.Fill(&made)
	text := []byte(ObjectOf(made).Raw)
	if err := json.Unmarshal(text, &want); err != nil {
		t.Fatal(err)
	}
	var warned warnings
	if diff := cmp.Diff(&want, Decode[T]((&Client{run: &warned}).parse(text))); diff != "" || len(warned) > 0 {
		t.Errorf("%T warns %q, and differs by %s", want, warned, diff)
	}
}
