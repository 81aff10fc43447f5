package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/sshlab"
)

const (
	manifestDocuments = 200
	manifestTarget    = 8
	// manifestRounds bounds -rounds, since the peer takes seconds.
	manifestRounds = 5
	watchTarget    = 20 * time.Millisecond
)

func init() {
	definition := lab.Args{"definition": deploymentYAML("web")}
	comparisons = append(comparisons,
		Comparison{Name: "k8s, a Deployment", Target: 25, MostRequests: 2, Start: func(t lab.T) func(*lab.Proxy) Tasks {
			return deploymentTasks(t, nil, "k8s", definition)
		}},
		Comparison{Name: "k8s, a Deployment over SSH", Target: 12, Start: func(t lab.T) func(*lab.Proxy) Tasks {
			return deploymentTasks(t, sshlab.Start(t).Vars("root"), "k8s", definition)
		}},
		Comparison{Name: "k8s_info, a Deployment by kind and name", Target: 25, MostRequests: 2, Start: func(t lab.T) func(*lab.Proxy) Tasks {
			return deploymentTasks(t, nil, "k8s_info", lab.Args{"kind": "Deployment", "namespace": "default", "name": "web"})
		}},
	)
	const rolledOut = `{status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2,
		conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}`
	rollOut := func(t lab.T, cluster *kubelab.Cluster, ref kube.Ref) { cluster.Patch(t, ref.Sub("status"), rolledOut) }
	waits = append(waits,
		deploymentWait("k8s: a Deployment is ready", "k8s", nil, rollOut),
		deploymentWait("k8s: deleted", "k8s", lab.Args{"state": "absent"}, func(t lab.T, cluster *kubelab.Cluster, ref kube.Ref) {
			cluster.Patch(t, ref, `{metadata: {finalizers: null}}`)
		}),
		deploymentWait("k8s_info: a Deployment is ready", "k8s_info", nil, rollOut),
	)
	tables = append(tables, func(each eachCase) {
		header("An unchanged file", "Settle, ms", "Peer, ms", "Faster (target)", "Requests (peer)", "Peak MB (peer)")
		each("k8s, 200 documents", measureManifest)
	})
}

// podSpec is as large as an ordinary application's.
const podSpec = `{containers: [{name: main, image: "registry.example.com/shop/web:1.4.2", ports: [{name: http, containerPort: 8080}],
  env: [{name: LOG_LEVEL, value: info}, {name: DATABASE, value: orders}], readinessProbe: {httpGet: {path: /ready, port: http}},
  resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}}]}`

func deploymentYAML(name string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default, name: %[1]s},
  spec: {replicas: 2, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: %s}}}`, name, podSpec)
}

// namesakes gives both sides the same module and options.
func namesakes(module string, args lab.Args) Tasks {
	return Tasks{Ours: Task{module, args}, Peer: []Task{{"kubernetes.core." + module, args}}}
}

func deploymentTasks(t lab.T, host lab.Args, module string, args lab.Args) func(*lab.Proxy) Tasks {
	cluster := kubelab.StartWorkloads(t)
	cluster.Await(t, kubelab.RefOf(cluster.Create(t, deploymentYAML("web"))), "status.availableReplicas", "2")
	return func(proxy *lab.Proxy) Tasks {
		connection := cluster.Args()
		if proxy != nil {
			connection = cluster.Through(t, proxy)
		}
		tasks := namesakes(module, connection.With(args))
		tasks.Host = host
		return tasks
	}
}

// deploymentWait runs no Deployment controller, so that the moment at which the wait ends is end's to pick.
func deploymentWait(name, module string, args lab.Args, end func(lab.T, *kubelab.Cluster, kube.Ref)) Wait {
	return Wait{Name: name, Target: watchTarget, Start: func(t lab.T) func() time.Duration {
		cluster := kubelab.Start(t, kubelab.Options{})
		return func() time.Duration {
			ref := kubelab.RefOf(cluster.Create(t, deploymentYAML(kubelab.Unique("web"))))
			cluster.Patch(t, ref, `{metadata: {finalizers: [example.com/hold]}}`)
			named := lab.Args{"api_version": "apps/v1", "kind": "Deployment", "namespace": ref.Namespace, "name": ref.Name, "wait": true}
			finish := startWaiting(t, module, cluster.Args().With(named, args), "watch=true", 1)
			end(t, cluster, ref)
			return finish()
		}
	}}
}

// application is the documents of one small application, each of another kind.
func application(name string) []string {
	document := func(apiVersion, kind, rest string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: default, name: %s}, %s}",
			apiVersion, kind, name, strings.ReplaceAll(rest, "NAME", name))
	}
	const rbac = "rbac.authorization.k8s.io"
	return []string{
		document("v1", "ServiceAccount", "automountServiceAccountToken: false"),
		document(rbac+"/v1", "Role", `rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list]}]`),
		document(rbac+"/v1", "RoleBinding", "roleRef: {apiGroup: "+rbac+", kind: Role, name: NAME}, subjects: [{kind: ServiceAccount, name: NAME}]"),
		document("v1", "ConfigMap", "data: {LOG_LEVEL: info, DATABASE: orders}"),
		document("v1", "Secret", "stringData: {PASSWORD: secret-of-NAME}"),
		deploymentYAML(name),
		document("v1", "Service", "spec: {selector: {app: NAME}, ports: [{port: 80, targetPort: http}]}"),
		document("networking.k8s.io/v1", "Ingress", "spec: {defaultBackend: {service: {name: NAME, port: {number: 80}}}}"),
	}
}

func measureManifest(t lab.T) {
	var documents []string
	for i := 0; len(documents) < manifestDocuments; i++ {
		documents = append(documents, application(fmt.Sprint("app-", i))...)
	}
	cluster := kubelab.StartWorkloads(t)
	file := lab.Args{"src": lab.WriteFile(t, filepath.Join(t.TempDir(), "all.yml"), strings.Join(documents, "\n---\n"))}
	tasks := namesakes("k8s", cluster.Args().With(file))
	lab.Spawn(t, "k8s", tasks.Ours.Args.With(lab.Args{"wait": true})).Result(t).Changed(t)
	took := play(t, tasks, min(*rounds, manifestRounds), []Task{tasks.oursInFull()}, tasks.Peer)

	proxy := lab.NewProxy(t)
	counted := namesakes("k8s", cluster.Through(t, proxy).With(file))
	result, peak := lab.PeakMemory(t, "k8s", counted.Ours.Args)
	result.Unchanged(t).Expect(t, lab.Args{"result.results.#": manifestDocuments})
	requests := len(proxy.Requests())
	proxy.Reset(nil)
	_, peerPeak := peerOnce(t, counted)
	row("k8s, 200 documents of eight kinds", took[0].String(), took[1].String(),
		fmt.Sprintf("%.1f× (%d×)", took[1].median()/took[0].median(), manifestTarget),
		fmt.Sprintf("%d (%d)", requests, len(proxy.Requests())), fmt.Sprintf("%s (%s)", megabytes(peak), megabytes(peerPeak)))
}
