package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// growthRounds bounds -rounds, since one round takes seconds.
const growthRounds = 3

func init() {
	tables = append(tables, func(each eachCase) {
		header("Growth", "Process, ms", "µs for each pod or MB", "Peak MB (target)", "As a task, ms (peer)", "Peer's peak MB")
		each("k8s_info, growth, "+slowPeer, measurePodListings)
		each("k8s_cp, growth, "+slowPeer, measureCopies)
	})
}

// growth is one task at one size.
type growth struct {
	name   string
	tasks  Tasks
	units  int
	mostMB int
	// slow leaves out the peer, unless -only asks for slow peers.
	slow bool
	// check judges a result of ours. reset, if given, undoes a run.
	check func(lab.Result)
	reset func()
}

func (g growth) measure(t lab.T) {
	if g.reset == nil {
		g.reset = func() {}
	}
	var took sample
	var peak int64
	for range min(*rounds, growthRounds) {
		run := lab.Measure(t, g.tasks.Ours.Module, g.tasks.Ours.Args)
		took, peak = append(took, run.Took), max(peak, run.Peak)
		g.check(run.Result)
		g.reset()
	}
	// The first task of a playbook would pay for the launcher's cache, so another comes before.
	warmUp := Task{"settle.infra.k8s_info", g.tasks.connection().With(lab.Args{"kind": "Namespace", "name": "default"})}
	ours := timeSteps(t, g.tasks, warmUp.step(), g.tasks.oursInFull().step())[1]
	g.reset()
	peer, peerPeak := "not run", ""
	if !g.slow || strings.Contains(*only, slowPeer) {
		took, peak := peerOnce(t, g.tasks)
		peer, peerPeak = fmt.Sprint(took.Milliseconds()), megabytes(peak)
		g.reset()
	}
	row(g.name, took.String(), fmt.Sprintf("%.0f", took.median()*1000/float64(g.units)),
		fmt.Sprintf("%s (%d)", megabytes(peak), g.mostMB), fmt.Sprintf("%d (%s)", ours.Milliseconds(), peer), peerPeak)
}

func (tasks Tasks) connection() lab.Args {
	args := tasks.Ours.Args
	return lab.Args{"host": args["host"], "api_key": args["api_key"], "ca_cert": args["ca_cert"]}
}

func measurePodListings(t lab.T) {
	cluster := kubelab.Start(t, kubelab.Options{})
	// They would only compete for the cores while the pods are made.
	cluster.StopControllers()
	made := 0
	for _, size := range []struct {
		name string
		pods int
	}{{"1,000", 1000}, {"10,000", 10_000}} {
		addRunningPods(t, cluster, made, size.pods)
		made = size.pods
		growth{
			name: "k8s_info, " + size.name + " pods", units: size.pods, mostMB: 300, slow: size.pods > 1000,
			tasks: namesakes("k8s_info", cluster.Args().With(lab.Args{"kind": "Pod", "namespace": "default"})),
			check: func(result lab.Result) { result.Unchanged(t).Expect(t, lab.Args{"resources.#": size.pods}) },
		}.measure(t)
	}
}

const runningStatus = `{status: {phase: Running, hostIP: 10.1.0.1, podIP: 10.244.0.2, startTime: &at "2026-01-01T00:00:00Z",
  conditions: [{type: PodReadyToStartContainers, <<: &true {status: "True", lastTransitionTime: *at}}, {type: Initialized, <<: *true},
    {type: Ready, <<: *true}, {type: ContainersReady, <<: *true}, {type: PodScheduled, <<: *true}],
  containerStatuses: [{name: main, image: "registry.example.com/shop/web:1.4.2", imageID: "sha256:DIGEST", containerID: "containerd://DIGEST",
    ready: true, started: true, restartCount: 0, state: {running: {startedAt: *at}}}]}}`

// addRunningPods gives each pod a status too, which with its managed fields is half of a real pod's size.
func addRunningPods(t lab.T, cluster *kubelab.Cluster, from, to int) {
	var spec, status lab.Args
	lab.Must(t, yaml.Unmarshal([]byte(podSpec), &spec))
	lab.Must(t, yaml.Unmarshal([]byte(strings.ReplaceAll(runningStatus, "DIGEST", strings.Repeat("0f", 32))), &status))
	const writers = 8
	failures := make([]error, writers)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := from + writer; i < to && failures[writer] == nil; i += writers {
				ref := kube.Pods.In("default").Named(fmt.Sprint("web-", i))
				_, created := cluster.Client.Create(context.Background(), ref, lab.Args{
					"metadata": lab.Args{"name": ref.Name, "labels": lab.Args{"app": "web"}}, "spec": spec.With(lab.Args{"nodeName": "node0"}),
				})
				_, patched := cluster.Client.Patch(context.Background(), ref.Sub("status"), kube.MergePatch, status)
				failures[writer] = errors.Join(created, patched)
			}
		})
	}
	all.Wait()
	lab.Must(t, errors.Join(failures...))
}

func measureCopies(t lab.T) {
	cluster := kubelab.StartWorkloads(t)
	pod := kubelab.RefOf(cluster.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: web}, spec: %s}`, podSpec))
	cluster.AwaitCondition(t, pod, "Ready")
	local, remote := filepath.Join(t.TempDir(), "data"), filepath.Join(cluster.Kubelet.Dir(pod, "main"), "data")
	for _, way := range []struct{ state, words, from, to string }{{"to_pod", "to", local, remote}, {"from_pod", "from", remote, local}} {
		for _, megabytes := range []int{100, 1000} {
			size := int64(megabytes) * 1e6
			lab.Must(t, os.Truncate(lab.WriteFile(t, way.from, ""), size))
			tasks := namesakes("k8s_cp", cluster.Args().With(lab.Args{
				"namespace": pod.Namespace, "pod": pod.Name, "state": way.state, "local_path": local, "remote_path": remote,
			}))
			tasks.Changes = true
			growth{
				name: fmt.Sprintf("k8s_cp, %d MB %s a pod", megabytes, way.words), tasks: tasks, units: megabytes, mostMB: 60, slow: megabytes > 100,
				check: func(result lab.Result) {
					result.Changed(t)
					if copied, err := os.Stat(way.to); err != nil || copied.Size() != size {
						t.Fatalf("the copy is not whole: %v", err)
					}
				},
				reset: func() { lab.Must(t, os.RemoveAll(way.to)) },
			}.measure(t)
		}
		lab.Must(t, os.Remove(way.from))
	}
}
