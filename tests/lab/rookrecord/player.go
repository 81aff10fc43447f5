package rookrecord

import (
	"context"
	"regexp"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// Player writes the steps of a whole recording to an API server on which no controller runs.
type Player struct {
	*kubelab.Cluster
	Namespace string

	// shift moves the recording's times to yesterday, and keeps their distances.
	shift   time.Duration
	image   string
	cluster kube.Object
}

// NewPlayer plays that recording into a namespace.
func NewPlayer(cluster *kubelab.Cluster, namespace string, recording Recording) *Player {
	began := recording.Steps[0].Get("metadata.creationTimestamp").Time()
	image := recording.Objects("CephCluster", recording.End())[0].Text("spec.cephVersion.image")
	return &Player{Cluster: cluster, Namespace: namespace, image: image, shift: time.Since(began).Truncate(time.Second) - 24*time.Hour}
}

// Play takes one step. It leaves out Jobs and the events of other objects than the CephCluster, since the recordings hold too little of them.
func (p *Player) Play(t lab.T, step Step) {
	t.Helper()
	object := kube.Parse(timestamp.ReplaceAllStringFunc(step.Raw, func(text string) string {
		at, _ := time.Parse(time.RFC3339, text)
		return at.Add(p.shift).Format(time.RFC3339)
	}))
	ref := kubelab.RefOf(object)
	ref.Namespace = p.Namespace
	manifest := object.Tree()
	metadata := manifest["metadata"].(map[string]any)
	manifest["metadata"] = lab.Args{"name": metadata["name"], "labels": metadata["labels"]}
	delete(manifest, "status")
	switch kind := step.Kind(); {
	case kind == "Job", kind == "Event" && object.Text("involvedObject.kind") != "CephCluster":
	case step.Deleted:
		p.Delete(t, ref)
	case kind == "CephCluster":
		p.playCluster(t, ref, manifest, object)
	case kind == "Deployment":
		p.playDeployment(t, ref, manifest, object)
	case kind == "Event":
		manifest["involvedObject"] = lab.Args{"kind": "CephCluster", "name": p.cluster.Name(), "namespace": p.Namespace, "uid": p.cluster.UID()}
		p.put(t, ref, manifest)
	default:
		p.put(t, ref, manifest)
		p.setStatus(t, ref, object.Tree()["status"])
	}
}

// playCluster raises the generation to the recorded one. If the module has done so, the spec stays as the module wrote it.
func (p *Player) playCluster(t lab.T, ref kube.Ref, manifest lab.Args, recorded kube.Object) {
	t.Helper()
	if p.cluster = p.Get(t, ref); !p.cluster.Exists() {
		p.cluster = p.put(t, ref, manifest)
	}
	for p.cluster.Get("metadata.generation").Int() < recorded.Get("metadata.generation").Int() {
		spec := lab.Args(recorded.Tree()["spec"].(map[string]any)).With(lab.Args{"dataDirHostPath": "/var/lib/rook/" + p.cluster.ResourceVersion()})
		p.cluster = p.set(t, ref, "/spec", spec)
	}
	p.setStatus(t, ref, recorded.Tree()["status"])
}

// playDeployment supplies the images that were cut out, and makes the pod template change whenever the generation did.
func (p *Player) playDeployment(t lab.T, ref kube.Ref, manifest lab.Args, recorded kube.Object) {
	t.Helper()
	template := manifest["spec"].(map[string]any)["template"].(map[string]any)
	template["metadata"] = lab.Args{
		"labels": recorded.Get("spec.selector.matchLabels").Value(), "annotations": lab.Args{"lab/generation": recorded.Text("metadata.generation")},
	}
	for _, key := range []string{"initContainers", "containers"} {
		containers, _ := template["spec"].(map[string]any)[key].([]any)
		for _, container := range containers {
			container.(map[string]any)["image"] = p.image
		}
	}
	generation := p.put(t, ref, manifest).Get("metadata.generation").Int()
	status := kube.Object{Result: recorded.Get("status")}.Tree()
	status["observedGeneration"] = max(0, generation-recorded.Get("metadata.generation").Int()+recorded.Get("status.observedGeneration").Int())
	p.setStatus(t, ref, status)
}

func (p *Player) put(t lab.T, ref kube.Ref, manifest lab.Args) kube.Object {
	t.Helper()
	written, err := p.Client.Patch(context.Background(), ref, kube.MergePatch, manifest)
	if kube.IsNotFound(err) {
		written, err = p.Client.Create(context.Background(), ref, manifest)
	}
	lab.Must(t, err)
	return written
}

func (p *Player) setStatus(t lab.T, ref kube.Ref, status any) {
	t.Helper()
	if status != nil {
		p.set(t, ref.Sub("status"), "/status", status)
	}
}

func (p *Player) set(t lab.T, ref kube.Ref, path string, value any) kube.Object {
	t.Helper()
	written, err := p.Client.Patch(context.Background(), ref, kube.JSONPatch, []lab.Args{{"op": "add", "path": path, "value": value}})
	lab.Must(t, err)
	return written
}
