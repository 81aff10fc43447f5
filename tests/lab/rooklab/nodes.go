package rooklab

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// Hosts are the hostname labels of the nodes that every site shares, and that have disks.
var Hosts = []string{"node0", "node1", "node2"}

const (
	// LongNode is the name of the node whose hostname label is node2. The others are named as they are labelled.
	LongNode = "node2.lab"
	// SpareNode runs the toolbox. It has a control plane's taint, which keeps OSDs away.
	SpareNode = "spare"
	// CustomHostLabel is on every node, for Site.HostLabel. Its value is the hostname and then "-storage".
	CustomHostLabel = "lab.example/host"
	// NodeMemory is all that a pod can ask for.
	NodeMemory = "64Gi"

	customSuffix = "-storage"
	// ownerLabel names the one site that uses a node.
	ownerLabel = "lab.example/site"
)

func nodeName(host string) string {
	if host == Hosts[2] {
		return LongNode
	}
	return host
}

// labelValue is what the operator calls the node with that hostname.
func (s *Site) labelValue(host string) string {
	if s.HostLabel == CustomHostLabel {
		return host + customSuffix
	}
	return host
}

func (p *Plane) addNode(t lab.T, host string, labels lab.Args) kube.Ref {
	t.Helper()
	ref := kube.Nodes.In("").Named(nodeName(host))
	p.Create(t, `{apiVersion: v1, kind: Node, metadata: {name: %s, labels: %s}, status: {conditions: [{type: Ready, status: "True"}],
		addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}`,
		ref.Name, lab.JSON(t, labels.With(lab.Args{hostnameLabel: host, CustomHostLabel: host + customSuffix})), p.execPort)
	// The API server taints a new node as not ready, and the controller that would lift that does not run.
	p.Patch(t, ref, `{spec: {taints: null}}`)
	return ref
}

// AddNode adds a node with disks that no other site uses, so that a test may cordon, taint or delete it.
func (s *Site) AddNode(t lab.T) kube.Ref {
	t.Helper()
	return s.addNode(t, kubelab.Unique("own"), lab.Args{ownerLabel: s.Namespace})
}

// nodes lists those that the site may use, by name.
func (s *Site) nodes() []kube.Object {
	list, _, _ := kube.List(s.ctx, s.Client, kube.Query{Ref: kube.Nodes.In("")}, kube.Whole)
	return slices.DeleteFunc(list, func(node kube.Object) bool {
		return cmp.Or(node.Label(ownerLabel).String(), s.Namespace) != s.Namespace
	})
}

func isReady(object kube.Object) bool {
	return object.Text(`status.conditions.#(type=="Ready").status`) == "True"
}

func tolerates(tolerations []gjson.Result, key, value, effect string) bool {
	return slices.ContainsFunc(tolerations, func(toleration gjson.Result) bool {
		anyValue := toleration.Get("operator").String() == "Exists"
		return cmp.Or(toleration.Get("key").String(), key) == key && cmp.Or(toleration.Get("effect").String(), effect) == effect &&
			(anyValue || toleration.Get("value").String() == value)
	})
}

// admits reports whether a node's cordon and taints let a pod in.
func admits(node kube.Object, tolerations []gjson.Result) bool {
	if node.Get("spec.unschedulable").Bool() && !tolerates(tolerations, "node.kubernetes.io/unschedulable", "", "NoSchedule") {
		return false
	}
	return !slices.ContainsFunc(node.Get("spec.taints").Array(), func(taint gjson.Result) bool {
		effect := taint.Get("effect").String()
		return effect != "PreferNoSchedule" && !tolerates(tolerations, taint.Get("key").String(), taint.Get("value").String(), effect)
	})
}

// meetsAffinity knows the required terms on labels, with the operators In, NotIn, Exists and DoesNotExist.
func meetsAffinity(node kube.Object, nodeAffinity gjson.Result) bool {
	unmet := func(expression gjson.Result) bool {
		label := node.Label(expression.Get("key").String())
		listed := slices.ContainsFunc(expression.Get("values").Array(), func(value gjson.Result) bool { return label.Exists() && value.Str == label.Str })
		met := map[string]bool{"In": listed, "NotIn": !listed, "Exists": label.Exists(), "DoesNotExist": !label.Exists()}
		return !met[expression.Get("operator").String()]
	}
	terms := nodeAffinity.Get("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").Array()
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term gjson.Result) bool {
		return !slices.ContainsFunc(term.Get("matchExpressions").Array(), unmet)
	})
}
