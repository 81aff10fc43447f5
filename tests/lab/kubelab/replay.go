package kubelab

import (
	"context"
	"strconv"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab/cdirecord"
)

// StepAnnotation holds the number of the step that a replayed claim is at.
const StepAnnotation = "example.com/step"

// Replay writes a recording of CDI to a cluster whose controllers are stopped, since the recording has their writes too.
// The cluster needs InstallCDI.
type Replay struct {
	// Namespace and Class take the place of the recorded ones.
	Namespace, Class string

	cluster   *Cluster
	t         lab.T
	recording cdirecord.Recording
	// renames pairs the recorded namespace and UID with the live ones.
	renames []string
	// uids are those of the live objects, by kind, namespace and name.
	uids map[[3]string]string
}

// Replay prepares to play a recording.
func (c *Cluster) Replay(t lab.T, recording cdirecord.Recording) *Replay {
	t.Helper()
	r := &Replay{Namespace: Unique("ns"), cluster: c, t: t, recording: recording, uids: map[[3]string]string{}}
	bindingMode := "Immediate"
	if recording.WaitsForConsumer() {
		bindingMode = "WaitForFirstConsumer"
	}
	r.Class = c.Class(t, "allowVolumeExpansion: true, volumeBindingMode: "+bindingMode)
	// The name of a clone's source namespace starts with the target's, so this renames both.
	recorded := recording.Steps[0].Object
	if states := append(recording.DataVolumes(), recording.Target()); states[0].Exists() {
		recorded = states[0]
	}
	r.renames = []string{recorded.Text("metadata.namespace"), r.Namespace}
	r.ensureNamespace(r.Namespace)
	return r
}

// Step plays the step of that number.
func (r *Replay) Step(number int) {
	r.t.Helper()
	step := r.recording.Steps[number]
	step.Object = kube.Parse(strings.NewReplacer(r.renames...).Replace(step.Object.Raw))
	object := step.Object
	ref := kube.Resource{API: "api/v1", Plural: strings.ToLower(object.Text("kind")) + "s"}.In(object.Text("metadata.namespace")).Named(object.Name())
	switch {
	case step.Is("DataVolume"):
		ref.Resource = DataVolumes
	case !step.Is("Event") && !step.Is("Pod") && !step.Is("PersistentVolumeClaim"):
		return
	}
	r.ensureNamespace(ref.Namespace)
	switch {
	case step.Type == "DELETED":
		r.Remove(ref)
	case step.Is("Event"):
		r.event(ref, object)
	case step.Is("DataVolume"):
		r.dataVolume(ref, object, number)
	case step.Is("Pod"):
		r.pod(ref, object)
	case step.IsTarget():
		r.target(ref, object, number)
	default:
		r.put(ref, "PersistentVolumeClaim", lab.Args{"spec": lab.Args{
			"accessModes": []string{"ReadWriteOnce"}, "storageClassName": r.Class, "resources": lab.Args{"requests": lab.Args{"storage": "1Gi"}},
		}})
		r.cluster.Patch(r.t, ref.Sub("status"), `{status: %s}`, object.Get("status").Raw)
	}
}

// Remove deletes an object at once, if it exists.
func (r *Replay) Remove(ref kube.Ref) {
	r.t.Helper()
	if r.cluster.Get(r.t, ref).Exists() {
		r.cluster.Patch(r.t, ref, `{metadata: {finalizers: null}}`)
		r.cluster.Delete(r.t, ref)
	}
}

// Spec is a recorded DataVolume's, with the live namespace and class. It keeps a class that the recording did not find.
func (r *Replay) Spec(volume kube.Object) map[string]any {
	spec := kube.Parse(strings.NewReplacer(r.renames...).Replace(volume.Get("spec").Raw)).Tree()
	for _, form := range []string{"storage", "pvc"} {
		if claim, given := spec[form].(map[string]any); given && !r.recording.LacksClass() {
			claim["storageClassName"] = r.Class
		}
	}
	return spec
}

// dataVolume writes the annotations and the status. It makes the DataVolume too, unless a module has.
func (r *Replay) dataVolume(ref kube.Ref, recorded kube.Object, number int) {
	live := r.cluster.Get(r.t, ref)
	if !live.Exists() {
		live = r.cluster.Create(r.t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {namespace: %s, name: %s, annotations: %s}, spec: %s}`,
			ref.Namespace, ref.Name, lab.JSON(r.t, recorded.Get("metadata.annotations").Value()), lab.JSON(r.t, r.Spec(recorded)))
	}
	r.uids[[3]string{"DataVolume", ref.Namespace, ref.Name}] = live.UID()
	if live.UID() != recorded.UID() {
		r.renames = append(r.renames, recorded.UID(), live.UID())
	}
	annotations := lab.Args(kube.Object{Result: recorded.Get("metadata.annotations")}.Tree()).With(lab.Args{StepAnnotation: strconv.Itoa(number)})
	written := r.cluster.Patch(r.t, ref, `{metadata: {annotations: %s}, spec: %s}`, lab.JSON(r.t, annotations), recorded.Get(`spec.{checkpoints,finalCheckpoint}`).Raw).Tree()
	written["status"] = kube.Object{Result: recorded.Get("status")}.Tree()
	_, err := r.cluster.Client.Replace(context.Background(), ref.Sub("status"), written)
	lab.Must(r.t, err)
}

func (r *Replay) target(ref kube.Ref, recorded kube.Object, number int) {
	claim := kube.Object{Result: recorded.Get(`{"metadata":metadata.{labels,ownerReferences},spec,status}`)}.Tree()
	annotations := lab.Args{StepAnnotation: strconv.Itoa(number)}
	for key, value := range recorded.Get("metadata.annotations").Map() {
		annotations[key] = value.Str
	}
	claim["metadata"].(map[string]any)["annotations"] = annotations
	claim["spec"].(map[string]any)["storageClassName"] = r.Class
	live := r.put(ref, "PersistentVolumeClaim", claim)
	if live.UID() != recorded.UID() {
		r.renames = append(r.renames, recorded.UID(), live.UID())
	}
	written := live.Tree()
	written["status"] = claim["status"]
	_, err := r.cluster.Client.Replace(context.Background(), ref.Sub("status"), written)
	lab.Must(r.t, err)
}

func (r *Replay) pod(ref kube.Ref, recorded kube.Object) {
	if !r.cluster.Get(r.t, ref).Exists() {
		r.put(ref, "Pod", lab.Args{"spec": lab.Args{
			"nodeName": "node", "terminationGracePeriodSeconds": 0, "restartPolicy": "OnFailure", "containers": []lab.Args{{"name": "main", "image": "none"}},
		}})
	}
	if state := recorded.Get("status.state"); state.Exists() {
		status := podStatus(recorded.Text("status.phase"), state.Value(), int(recorded.Get("status.restartCount").Int()))
		r.cluster.Patch(r.t, ref.Sub("status"), `{status: %s}`, lab.JSON(r.t, status))
	}
}

func (r *Replay) event(ref kube.Ref, recorded kube.Object) {
	event := kube.Object{Result: recorded.Get(`{type,reason,message,count,lastTimestamp,involvedObject}`)}.Tree()
	about := event["involvedObject"].(map[string]any)
	about["uid"] = r.uids[[3]string{recorded.Text("involvedObject.kind"), ref.Namespace, recorded.Text("involvedObject.name")}]
	r.put(ref, "Event", event)
}

// put creates an object, or replaces it.
func (r *Replay) put(ref kube.Ref, kind string, object lab.Args) kube.Object {
	r.t.Helper()
	metadata, _ := object["metadata"].(map[string]any)
	object = object.With(lab.Args{"apiVersion": "v1", "kind": kind, "metadata": lab.Args(metadata).With(lab.Args{"name": ref.Name})})
	write := r.cluster.Client.Create
	if r.cluster.Get(r.t, ref).Exists() {
		write = r.cluster.Client.Replace
	}
	live, err := write(context.Background(), ref, object)
	lab.Must(r.t, err)
	r.uids[[3]string{kind, ref.Namespace, ref.Name}] = live.UID()
	return live
}

func (r *Replay) ensureNamespace(name string) {
	if r.uids[[3]string{"Namespace", "", name}] == "" {
		r.put(kube.Namespaces.In("").Named(name), "Namespace", nil)
		r.put(serviceAccounts.In(name).Named("default"), "ServiceAccount", nil)
	}
}
