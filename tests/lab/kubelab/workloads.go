package kubelab

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab/kubelet"
)

// SharedNodes is how many nodes, named node0 and so on, take the pods of every test.
const SharedNodes = 3

const privateTaint = "lab.test/private"

// Workloads is a cluster that runs pods: the scheduler and the workload controllers are real, and the kubelet is a stand-in.
type Workloads struct {
	*Cluster
	Kubelet *kubelet.Kubelet
}

// StartWorkloads starts one that lasts as long as t.
func StartWorkloads(t lab.T) *Workloads {
	t.Helper()
	return StartWorkloadsWith(t, Options{})
}

// StartWorkloadsWith is StartWorkloads with more controllers, or another etcd.
func StartWorkloadsWith(t lab.T, options Options) *Workloads {
	t.Helper()
	options.Scheduler, options.Kubelet = true, true
	options.Controllers = append(options.Controllers, "deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset",
		"job", "cronjob", "disruption", "garbagecollector", "root-ca-cert-publisher", "clusterrole-aggregation")
	w := &Workloads{Cluster: Start(t, options)}
	w.Kubelet = kubelet.Start(t, w.Client, w.CA)
	for i := range SharedNodes {
		w.Kubelet.Register(t, "node"+strconv.Itoa(i), 1000)
	}
	return w
}

// Namespace makes a namespace with its service account and its ConfigMap kube-root-ca.crt. Its pods run until t ends.
func (w *Workloads) Namespace(t lab.T) string {
	t.Helper()
	name := w.Cluster.Namespace(t)
	t.Cleanup(func() { w.Kubelet.Retire(name) })
	w.Await(t, Ref("v1", "ConfigMap", name, "kube-root-ca.crt"), "metadata.namespace", name)
	return name
}

// PrivateNode adds a node that a test may cordon and drain. Its taint keeps away all but the pods that have OnNode.
func (w *Workloads) PrivateNode(t lab.T) kube.Ref {
	t.Helper()
	name := Unique("node")
	return w.addNode(t, name, 1000, corev1.Taint{Key: privateTaint, Value: name, Effect: corev1.TaintEffectNoSchedule})
}

// BareNode adds a node with no taints, whose taints a test may change. It has room for no pod.
func (w *Workloads) BareNode(t lab.T) kube.Ref {
	t.Helper()
	return w.addNode(t, Unique("node"), 0)
}

func (w *Workloads) addNode(t lab.T, name string, pods int, taints ...corev1.Taint) kube.Ref {
	t.Helper()
	node := w.Kubelet.Register(t, name, pods, taints...)
	uid := w.Get(t, node).UID()
	t.Cleanup(func() { _, _ = w.Client.Delete(context.Background(), node, uid) })
	return node
}

// OnNode is the YAML fields of a pod's spec that have the scheduler put it on a PrivateNode.
func OnNode(node kube.Ref) string {
	return fmt.Sprintf(`nodeSelector: {%s: %s}, tolerations: [{key: %s, value: %[2]s}]`, corev1.LabelHostname, node.Name, privateTaint)
}

// OnSharedNodes is the YAML field of a pod's spec that keeps a DaemonSet off the nodes that tests add.
const OnSharedNodes = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:
	[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node0, node1, node2]}]}]}}}`

// Release ends what one of the kubelet's annotations holds back: a pod's readiness, its end, or its termination.
func (w *Workloads) Release(t lab.T, pod kube.Ref, annotation string) {
	t.Helper()
	w.Patch(t, pod, `{metadata: {annotations: {%q: 0s}}}`, annotation)
}

// AwaitCondition waits until an object's condition of that type is True.
func (c *Cluster) AwaitCondition(t lab.T, ref kube.Ref, kind string) kube.Object {
	t.Helper()
	return c.Await(t, ref, fmt.Sprintf(`status.conditions.#(type==%q).status`, kind), "True")
}

// List reads a collection. labels is a selector, or "".
func (c *Cluster) List(t lab.T, collection kube.Ref, labels string) []kube.Object {
	t.Helper()
	objects, _, err := kube.List(context.Background(), c.Client, kube.Query{Ref: collection, Labels: labels}, kube.Whole)
	lab.Must(t, err)
	return objects
}

// AwaitPods waits until exactly that many pods of a namespace match a selector, and gives their addresses.
func (c *Cluster) AwaitPods(t lab.T, namespace, labels string, count int) (pods []kube.Ref) {
	t.Helper()
	lab.Eventually(t, fmt.Sprintf("%d pods match %q", count, labels), func() bool {
		pods = nil
		for _, pod := range c.List(t, kube.Pods.In(namespace), labels) {
			pods = append(pods, kube.Pods.In(namespace).Named(pod.Name()))
		}
		return len(pods) == count
	})
	return pods
}
