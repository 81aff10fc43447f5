package kubelab

import (
	"strconv"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// CDIPrefix starts most of the annotations that CDI reads and writes.
const CDIPrefix = "cdi.kubevirt.io/storage."

// Annotate sets annotations on a claim. A key with no domain gets CDIPrefix.
func (c *Cluster) Annotate(t lab.T, claim kube.Ref, values lab.Args) {
	t.Helper()
	annotations := lab.Args{}
	for key, value := range values {
		if !strings.Contains(key, "/") {
			key = CDIPrefix + key
		}
		annotations[key] = value
	}
	c.Patch(t, claim, `{metadata: {annotations: %s}}`, lab.JSON(t, annotations))
}

// Event records a warning about an object that has its kind.
func (c *Cluster) Event(t lab.T, about kube.Object, reason, message string) {
	t.Helper()
	c.Create(t, `{apiVersion: v1, kind: Event, metadata: {namespace: %[1]s, generateName: %[2]s.}, type: Warning, reason: %[5]s, message: %[6]q,
		involvedObject: {kind: %[3]s, namespace: %[1]s, name: %[2]s, uid: %[4]q}}`,
		about.Text("metadata.namespace"), about.Name(), about.Text("kind"), about.UID(), reason, message)
}

// Worker stands in for one of CDI's pods, its kubelet, and the controller that reports the pod on the claim.
// It writes what the recordings of the real controller show. They hold no failure of a clone's source pod,
// so that part follows CDI's source code.
type Worker struct {
	Pod kube.Ref

	cluster *Cluster
	t       lab.T
	claim   kube.Ref
	role    workerRole
	// starts counts how often the container of the present pod has been started.
	starts int
}

type workerRole int

const (
	importer workerRole = iota
	uploadServer
	cloneSource
)

// Importer names the pod of an import on the claim. The pod is not made yet.
func (c *Cluster) Importer(t lab.T, claim kube.Ref) *Worker {
	return c.worker(t, claim, importer, "import.importPodName", "importer-"+claim.Name)
}

// UploadServer is Importer for an upload, and for the receiving end of a clone.
func (c *Cluster) UploadServer(t lab.T, claim kube.Ref) *Worker {
	return c.worker(t, claim, uploadServer, "uploadPodName", "cdi-upload-"+claim.Name)
}

// CloneSource is Importer for the sending end of a clone within one namespace.
func (c *Cluster) CloneSource(t lab.T, claim kube.Ref) *Worker {
	return c.worker(t, claim, cloneSource, "sourceClonePodName", c.Get(t, claim).UID()+"-source-pod")
}

func (c *Cluster) worker(t lab.T, claim kube.Ref, role workerRole, annotation, name string) *Worker {
	t.Helper()
	c.Annotate(t, claim, lab.Args{annotation: name})
	return &Worker{Pod: kube.Pods.In(claim.Namespace).Named(name), cluster: c, t: t, claim: claim, role: role}
}

// Refuse reports an error in making the pod: ErrStartingPod, which healthy runs have too, or ErrExceededQuota.
func (w *Worker) Refuse(reason string) *Worker {
	message := "Error starting pod '" + w.Pod.Name + "': For more information, request access to cdi-deploy logs from your sysadmin"
	w.annotate(w.condition(reason, message).With(lab.Args{w.conditionKey(): "false", "pod.phase": "Failed"}))
	w.cluster.Event(w.t, w.cluster.Get(w.t, w.claim), reason, message)
	return w
}

// Create makes the pod on a node. Its container has no status yet, so an earlier reason stays on the claim.
func (w *Worker) Create() *Worker { return w.create("nodeName: node") }

// CreateUnschedulable makes the pod with no node, and waits until the scheduler has turned it away.
func (w *Worker) CreateUnschedulable() *Worker {
	w.create("")
	w.cluster.Await(w.t, w.Pod, "status.conditions.0.reason", "Unschedulable")
	if w.role == importer {
		w.annotate(lab.Args{"pod.schedulable": "false"})
	}
	return w
}

func (w *Worker) create(placement string) *Worker {
	mounted := w.claim.Name
	if w.role == cloneSource {
		_, mounted, _ = strings.Cut(w.cluster.Get(w.t, w.claim).Annotation("k8s.io/CloneRequest").Str, "/")
	}
	w.cluster.Create(w.t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s}, spec: {terminationGracePeriodSeconds: 0,
		restartPolicy: OnFailure, containers: [{name: main, image: none}], volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}], %s}}`,
		w.Pod.Namespace, w.Pod.Name, mounted, placement)
	w.starts = 0
	w.annotate(w.phase("Pending", false))
	return w
}

// Wait reports a container that has not started, for a reason of the kubelet's such as ContainerCreating.
func (w *Worker) Wait(reason, message string) *Worker {
	return w.report("Pending", lab.Args{"waiting": lab.Args{"reason": reason, "message": message}}, w.stopped(reason, message))
}

// FailToPull reports that the kubelet cannot pull the pod's own image.
func (w *Worker) FailToPull() *Worker {
	waiting := lab.Args{"waiting": lab.Args{"reason": "ImagePullBackOff", "message": "Back-off pulling image"}}
	return w.report("Pending", waiting, w.stopped("ImagePullFailed", "failed to pull image: lab.invalid/cdi-importer"))
}

// Run starts the container, or restarts it.
func (w *Worker) Run() *Worker {
	w.starts++
	return w.report("Running", lab.Args{"running": lab.Args{}}, w.condition("Pod is running", "").With(lab.Args{w.conditionKey(): "true"}))
}

// Crash ends the container with an error. CDI does not pass on the CrashLoopBackOff that follows.
func (w *Worker) Crash(reason, message string) *Worker {
	w.report("Running", lab.Args{"terminated": lab.Args{"exitCode": 1, "reason": reason, "message": message}}, w.stopped(reason, message))
	w.setPodStatus("Running", lab.Args{"waiting": lab.Args{"reason": "CrashLoopBackOff", "message": "back-off 10s restarting failed container"}})
	return w
}

// CrashLoop runs and crashes the container that many times.
func (w *Worker) CrashLoop(times int, reason, message string) *Worker {
	for range times {
		w.Run().Crash(reason, message)
	}
	return w
}

// Complete ends the pod well, with CDI's word for the work: Import, Upload or Clone.
func (w *Worker) Complete(work string) *Worker {
	return w.report("Succeeded", completed, w.stopped("Completed", work+" Complete"))
}

// MismatchChecksum ends an import for good. The pod itself succeeds.
func (w *Worker) MismatchChecksum() *Worker {
	message := "Unable to process data: checksum mismatch: expected sha256:00, calculated sha256:11"
	return w.report("Succeeded", completed, w.stopped("ChecksumError", message).With(lab.Args{"pod.phase": "Failed", "import.fatalError": "true"}))
}

// Delete removes the pod. The claim keeps all that was said of it.
func (w *Worker) Delete() *Worker {
	w.cluster.Delete(w.t, w.Pod)
	w.cluster.Await(w.t, w.Pod, "metadata.name", "")
	return w
}

var completed = lab.Args{"terminated": lab.Args{"exitCode": 0, "reason": "Completed"}}

func (w *Worker) report(phase string, state, annotations lab.Args) *Worker {
	w.setPodStatus(phase, state)
	// The count on the claim never falls, not even for a new pod.
	restarts := max(w.restarts(), int(w.cluster.Get(w.t, w.claim).Annotation(CDIPrefix+"pod.restarts").Int()))
	w.annotate(w.phase(phase, state["running"] != nil).With(annotations, lab.Args{"pod.restarts": strconv.Itoa(restarts)}))
	return w
}

func (w *Worker) restarts() int { return max(w.starts-1, 0) }

func (w *Worker) setPodStatus(phase string, state lab.Args) {
	w.cluster.Patch(w.t, w.Pod.Sub("status"), `{status: %s}`, lab.JSON(w.t, podStatus(phase, state, w.restarts())))
}

func podStatus(phase string, state any, restarts int) lab.Args {
	container := lab.Args{"name": "main", "image": "none", "imageID": "", "ready": false, "state": state, "restartCount": restarts}
	return lab.Args{"phase": phase, "containerStatuses": []lab.Args{container}}
}

func (w *Worker) phase(phase string, ready bool) lab.Args {
	switch w.role {
	case importer:
		return lab.Args{"pod.phase": phase, "pod.schedulable": "true"}
	case uploadServer:
		return lab.Args{"pod.phase": phase, "pod.ready": strconv.FormatBool(ready)}
	}
	return lab.Args{}
}

func (w *Worker) conditionKey() string {
	if w.role == cloneSource {
		return "condition.source.running"
	}
	return "condition.running"
}

func (w *Worker) condition(reason, message string) lab.Args {
	return lab.Args{w.conditionKey() + ".reason": reason, w.conditionKey() + ".message": message}
}

// stopped clears the target's flag even for a source pod, whose own flag stays true.
func (w *Worker) stopped(reason, message string) lab.Args {
	return w.condition(reason, message).With(lab.Args{"condition.running": "false"})
}

func (w *Worker) annotate(values lab.Args) { w.cluster.Annotate(w.t, w.claim, values) }
