package k8s_test

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

// The tests here hold the stand-in to what the real controllers and the modules rely on.

const mainContainer = "status.containerStatuses.0."

func TestKubeletRunsTheWorkloadsOfRealControllers(t *testing.T) {
	s := newSite(t)
	const controller = `{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {template: {%s}, %s}}`
	create := func(apiVersion, kind string, w workload, spec string) kube.Ref {
		name := strings.ToLower(kind)
		return kubelab.RefOf(s.Create(t, controller, apiVersion, kind, s.namespace, name, w.template(name, ""), spec))
	}
	web := s.deployment("web", 2, workload{})
	set := create("apps/v1", "StatefulSet", workload{}, "replicas: 2, selector: {matchLabels: {app: statefulset}}")
	daemons := create("apps/v1", "DaemonSet", workload{spec: kubelab.OnSharedNodes}, "selector: {matchLabels: {app: daemonset}}")
	job := create("batch/v1", "Job", workload{spec: "restartPolicy: Never"}, "")
	s.Await(t, web, "status.availableReplicas", "2")
	s.Await(t, set, "status.readyReplicas", "2")
	s.Await(t, daemons, "status.numberReady", strconv.Itoa(kubelab.SharedNodes))
	s.AwaitCondition(t, job, "Complete")
	s.Delete(t, web)
	s.AwaitPods(t, s.namespace, "app=web", 0)
}

func TestKubeletGivesTheReasonsOfImages(t *testing.T) {
	s := newSite(t)
	for reason, w := range map[string]workload{
		"ImagePullBackOff":  {image: "app:missing"},
		"ErrImageNeverPull": {image: "app:missing", container: "imagePullPolicy: Never"},
		"InvalidImageName":  {image: "Not Valid"},
		"CrashLoopBackOff":  {image: kubelet.ImageOOM},
	} {
		s.Await(t, s.pod(strings.ToLower(reason), w), mainContainer+"state.waiting.reason", reason)
	}
	s.Await(t, s.ref("v1", "Pod", "crashloopbackoff"), mainContainer+"lastState.terminated.reason", "OOMKilled")
	mended := s.ref("v1", "Pod", "imagepullbackoff")
	s.awaitEvent(mended, "Failed")
	s.Patch(t, mended, `{spec: {containers: %s}}`, strings.Replace(s.Get(t, mended).Get("spec.containers").Raw, "missing", "2", 1))
	s.AwaitCondition(t, mended, "Ready")
}

func TestKubeletRunsCommands(t *testing.T) {
	s := newSite(t)
	loop := s.pod("loop", workload{container: `command: [sh, -c, "echo $WORD; exit 3"], env: [{name: WORD, value: farewell}]`})
	once := s.pod("once", workload{container: `command: [sh, -c, "exit 4"]`, spec: "restartPolicy: Never"})
	lost := s.pod("lost", workload{container: `command: [no-such-program]`, spec: "restartPolicy: Never"})
	server := s.pod("server", workload{container: `command: [sh, -c, "echo $$ >pid; echo up; exec sleep 600"]`})

	s.Await(t, loop, mainContainer+"state.waiting.reason", "CrashLoopBackOff")
	s.now(loop).Expect(t, lab.Args{"status.phase": "Running", mainContainer + "lastState.terminated.exitCode": 3})
	log, err := s.Client.ReadText(t.Context(), kube.Request{Ref: loop.Sub("log"), Query: url.Values{"previous": {"true"}}})
	if err != nil || string(log) != "farewell\n" {
		t.Errorf("the previous log is %q: %v", log, err)
	}
	s.Await(t, once, "status.phase", "Failed")
	s.Await(t, lost, mainContainer+"state.terminated.reason", "StartError")

	s.AwaitCondition(t, server, "Ready")
	lab.Eventually(t, "the server is up", func() bool {
		log, _ := s.Client.PodLog(t.Context(), server, "main")
		return strings.Contains(log, "up")
	})
	pid, err := strconv.Atoi(strings.TrimSpace(lab.ReadFile(t, filepath.Join(s.Kubelet.Dir(server, "main"), "pid"))))
	lab.Must(t, err)
	s.Delete(t, server)
	s.Await(t, server, "metadata.name", "")
	if syscall.Kill(pid, 0) == nil {
		t.Error("the process outlived its pod")
	}
}

func TestKubeletHoldsAPodUntilEachObstacleIsGone(t *testing.T) {
	s := newSite(t)
	const notReady = `status.conditions.#(type=="Ready").reason`
	node := s.PrivateNode(t)
	pod := s.pod("held", workload{
		annotations: "lab.test/end-after: never, lab.test/ready-after: never, lab.test/stop-after: never",
		container:   "envFrom: [{secretRef: {name: login}}]",
		spec: `volumes: [{name: settings, configMap: {name: settings}}], initContainers: [{name: first, image: app}],
			readinessGates: [{conditionType: lab.test/gate}], ` + kubelab.OnNode(node),
	})
	s.awaitEvent(pod, "FailedMount")
	s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: settings}}`, s.namespace)
	s.Await(t, pod, "status.initContainerStatuses.0.started", "true")
	s.now(pod).Expect(t, lab.Args{"spec.nodeName": node.Name, "status.phase": "Pending", mainContainer + "state.waiting.reason": "PodInitializing"})
	s.Release(t, pod, kubelet.EndAfter)
	s.Await(t, pod, mainContainer+"state.waiting.reason", "CreateContainerConfigError")
	s.Create(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login}}`, s.namespace)
	s.awaitEvent(pod, "Unhealthy")
	s.Release(t, pod, kubelet.ReadyAfter)
	s.Await(t, pod, notReady, "ReadinessGatesNotReady")
	_, err := s.Client.Patch(t.Context(), pod.Sub("status"), kube.StrategicPatch,
		lab.Args{"status": lab.Args{"conditions": []lab.Args{{"type": "lab.test/gate", "status": "True"}}}})
	lab.Must(t, err)
	s.AwaitCondition(t, pod, "Ready")

	s.Delete(t, pod)
	s.awaitEvent(pod, "Killing")
	s.Release(t, pod, kubelet.StopAfter)
	s.Await(t, pod, "metadata.name", "")
}

func TestTheLabFindsACustomKindWithAnIrregularPlural(t *testing.T) {
	s := newSite(t)
	group := kubelab.Unique("group") + ".lab.test"
	s.Define(t, strings.ReplaceAll(kubelab.MinimalCRD(group, "v1", "Mouse", "Namespaced"), "mouses", "mice"))
	mouse := s.Create(t, `{apiVersion: %s/v1, kind: Mouse, metadata: {namespace: %s, name: first}}`, group, s.namespace)
	s.now(kubelab.RefOf(mouse)).Expect(t, lab.Args{"metadata.uid": mouse.UID()})
}
