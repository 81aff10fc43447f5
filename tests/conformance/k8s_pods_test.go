package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// talkingPod serves every trial, each of which has a folder of its own.
var talkingPod = lab.Shared(func(t lab.T) kube.Ref {
	cluster := workloadCluster(t)
	pod := kubelab.RefOf(cluster.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: talking, labels: {app: talking}},
		spec: {containers: [{name: main, image: app, command: [sh, -c, "echo hello; exec sleep 86400"]}]}}`))
	cluster.AwaitCondition(t, pod, "Ready")
	return pod
})

// unpacks is the flags of the tar that takes content.
const unpacks = "-xomf"

func init() {
	command := podCase("k8s_exec", "run", "tee", func(_ *testing.T, folder string) lab.Args {
		return lab.Args{"pod": "talking", "command": fmt.Sprintf(`sh -c 'echo run | "$@"' sh tee -a %q`, folder+"/file")}
	})
	command.Repeats = true
	upload := podCase("k8s_cp", "to_pod", unpacks, func(t *testing.T, folder string) lab.Args {
		return lab.Args{"pod": "talking", "content": "new", "remote_path": lab.WriteFile(t, folder+"/file", "old")}
	})
	download := podCase("k8s_cp", "from_pod", "", func(t *testing.T, folder string) lab.Args {
		source := lab.WriteFile(t, t.TempDir()+"/file", "new")
		return lab.Args{"pod": "talking", "state": "from_pod", "remote_path": source, "local_path": lab.WriteFile(t, folder+"/file", "old")}
	})
	upload.AlwaysChanges, download.AlwaysChanges, download.Local = true, true, true
	join(command, upload, download, podCase("k8s_log", "read", "", func(*testing.T, string) lab.Args {
		return lab.Args{"label_selectors": []string{"app=talking"}}
	}))
}

// podCase takes a command that has the word for a write. Its state is the folder's one file.
func podCase(module, name, word string, argsFor func(t *testing.T, folder string) lab.Args) Case {
	return Case{
		Module: module, Name: name, ViaProxy: kubeViaProxy,
		IsWrite: func(request lab.Request) bool {
			return word != "" && slices.Contains(request.URL.Query()["command"], word)
		},
		Prepare: func(t *testing.T, proxy *lab.Proxy) Trial {
			cluster, pod, folder := workloadCluster(t), talkingPod(t), t.TempDir()
			return Trial{
				Args: cluster.Through(t, proxy).With(lab.Args{"namespace": pod.Namespace}, argsFor(t, folder)), Secrets: []string{cluster.Token},
				State: func() string {
					// A command goes on when its client is gone, and a stage must not outlast it. Behind a frozen
					// proxy, an upload waits for its input for ever.
					lab.Eventually(t, "no command is at work in "+folder, func() bool {
						stages, _ := filepath.Glob(folder + "/.settle-*")
						return proxy.Frozen() && word == unpacks || len(stages) == 0 && !cluster.Kubelet.Executes(folder)
					})
					content, _ := os.ReadFile(folder + "/file")
					return string(content)
				},
			}
		},
	}
}
