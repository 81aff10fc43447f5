package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

const kubePeer = "kubernetes.core"

// kubeScene is the part of a Kubernetes topic that says what its tasks find. They may use these variables:
// dir, the folder of Files; url, at which that folder is served; and the admin's kubeconfig, host, api_key and ca_cert.
type kubeScene struct {
	// Nodes are added to the lab's own, until the topic ends.
	Nodes []string
	// Given are objects that are made first, in the topic's namespace.
	Given []lab.Args
	// Files gives the content of each by its path.
	Files map[string]string
}

// Each side has a cluster of its own, so that both can use the same names.
var peerCluster, ourCluster = lab.Shared(kubelab.StartWorkloads), lab.Shared(kubelab.StartWorkloads)

func runOnClusters(t lab.T, topic topic) (peer, ours []outcome) {
	peerSide, ourSide := peerCluster(t), ourCluster(t)
	lab.Part(t, func(t lab.T) { peer = runOnCluster(t, peerSide, kubePeer, topic) })
	lab.Part(t, func(t lab.T) { ours = runOnCluster(t, ourSide, ourCollection, topic) })
	if len(peer) < len(topic.Tasks) || len(ours) < len(topic.Tasks) {
		t.Fatalf("not every task of %s has run", topic.name)
	}
	return peer, ours
}

func runOnCluster(t lab.T, cluster *kubelab.Workloads, collection string, topic topic) []outcome {
	site := &kubeSite{t: t, Workloads: cluster, namespace: strings.ReplaceAll(topic.name, "_", "-"), dir: t.TempDir()}
	site.furnish(topic.kubeScene)
	site.changes()
	files := httptest.NewServer(http.FileServer(http.Dir(site.dir)))
	defer files.Close()
	return side{
		collection: collection,
		playbook: lab.Playbook{
			Vars: cluster.Args().With(lab.Args{
				"ansible_python_interpreter": lab.Tool(t, "peers", "python3"), "kubeconfig": cluster.Kubeconfig, "dir": site.dir, "url": files.URL,
			}),
			// The peer keeps its discovery there.
			Env: []string{"TMPDIR=" + t.TempDir()},
		},
		argsOf:  site.argsOf,
		observe: func(_ task, result gjson.Result) outcome { return outcome{normalised(result), site.changes()} },
	}.play(t, topic)
}

// kubeSite is one side's namespace and folder for a topic.
type kubeSite struct {
	*kubelab.Workloads
	t              lab.T
	namespace, dir string
	// seen is the state after the latest task.
	seen map[string]version
}

func (s *kubeSite) furnish(scene kubeScene) {
	t := s.t
	s.Create(t, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, s.namespace)
	t.Cleanup(func() { s.Kubelet.Retire(s.namespace) })
	s.Await(t, kubelab.Ref("v1", "ServiceAccount", s.namespace, "default"), "metadata.name", "default")
	s.Await(t, kubelab.Ref("v1", "ConfigMap", s.namespace, "kube-root-ca.crt"), "metadata.namespace", s.namespace)
	for _, name := range scene.Nodes {
		node := s.Kubelet.Register(t, name, 100)
		t.Cleanup(func() { s.Delete(t, node) })
		s.disown(node)
	}
	for _, given := range scene.Given {
		object := kube.ObjectOf(given).Tree()
		object["metadata"].(map[string]any)["namespace"] = s.namespace
		s.disown(kubelab.RefOf(s.Create(t, lab.JSON(t, object))))
	}
	for path, content := range scene.Files {
		path = filepath.Join(s.dir, path)
		lab.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		lab.WriteFile(t, path, content)
	}
}

// disown gives the lab's writes a manager of their own. The lab uses our client, and the server would merge them with our side's.
func (s *kubeSite) disown(ref kube.Ref) {
	lab.Eventually(s.t, "the lab's writes have their own manager", func() bool {
		object := s.Get(s.t, ref)
		entries := strings.ReplaceAll(object.Get("metadata.managedFields").Raw, `"manager":"settle"`, `"manager":"lab"`)
		metadata := lab.Args{"resourceVersion": object.ResourceVersion(), "managedFields": json.RawMessage(entries)}
		_, err := s.Client.Patch(context.Background(), ref, kube.MergePatch, lab.Args{"metadata": metadata})
		return err == nil
	})
}

func (s *kubeSite) argsOf(task task) lab.Args {
	args := lab.Args{"kubeconfig": s.Kubeconfig}
	module, _ := catalog.Find(task.Module)
	if slices.ContainsFunc(module.Options(), func(option ansible.Option) bool { return option.Name == "namespace" }) {
		args["namespace"] = s.namespace
	}
	args = args.With(task.Args)
	maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
	return args
}
