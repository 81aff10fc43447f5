package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"settle/tests/lab"
)

// Comparison is one unchanged task, done by our module and by its peer.
type Comparison struct {
	Name string
	// Target is how many times faster ours should be.
	Target int
	// MostRequests is the target for our requests, if there is one.
	MostRequests int
	// Latency is added to each request, by a proxy.
	Latency time.Duration
	// AfterOurs times our task after another of ours. Otherwise it follows the floor, which is not of our collection.
	AfterOurs bool
	// Start starts the servers, in the state that the task asks for. The function that it returns gives the tasks:
	// aimed at the servers themselves when proxy is nil, and otherwise at its fronts.
	Start func(t lab.T) func(proxy *lab.Proxy) Tasks
}

// Tasks are the two sides of a comparison.
type Tasks struct {
	// Ours names its module without the collection. Peer has full names, and its tasks count as one.
	Ours Task
	Peer []Task
	// Python runs the peer. Unless given, it is the one that has the peers' Ansible.
	Python string
	// Host holds inventory variables. Without it the connection is local.
	Host lab.Args
	// Changes says that the tasks are meant to change something.
	Changes bool
}

// Task is a module with its arguments.
type Task struct {
	Module string
	Args   lab.Args
}

var comparisons []Comparison

// cost is what a comparison found.
type cost struct {
	Comparison
	floor, server sample
	ours, peer    sideCost
	otherCosts
}

type sideCost struct {
	took     sample
	requests int
	peak     int64
}

var costColumns = []string{"Unchanged task", "Settle, ms", "Peer, ms", "Faster (target)", "Floor, ms", "Server, ms", "Requests (peer)", "Peak MB (peer)"}

func (c cost) cells() []string {
	requests := fmt.Sprintf("%d (%d)", c.ours.requests, c.peer.requests)
	if c.MostRequests > 0 {
		requests += fmt.Sprintf("; target %d", c.MostRequests)
	}
	return []string{
		c.Name, c.ours.took.String(), c.peer.took.String(), fmt.Sprintf("%.1f× (%d×)", c.peer.took.median()/c.ours.took.median(), c.Target),
		fmt.Sprintf("%.0f", c.floor.median()), fmt.Sprintf("%.0f", c.server.median()),
		requests, fmt.Sprintf("%s (%s)", megabytes(c.ours.peak), megabytes(c.peer.peak)),
	}
}

func (c Comparison) measure(t lab.T) cost {
	tasksFor := c.Start(t)
	proxy := lab.NewProxy(t)
	delay := func(lab.Request) lab.Fault {
		time.Sleep(c.Latency)
		return lab.Pass
	}
	counted := tasksFor(proxy)
	timed := counted
	if c.Latency == 0 {
		timed = tasksFor(nil)
	}
	found := cost{Comparison: c}
	proxy.Reset(delay)
	var leadIn []Task
	if c.AfterOurs {
		leadIn = []Task{timed.oursInFull()}
	}
	took := play(t, timed, *rounds, []Task{floor}, leadIn, []Task{timed.oursInFull()}, timed.Peer)
	found.floor, found.ours.took, found.peer.took = took[0], took[2], took[3]
	found.otherCosts = measureOtherCosts(t, timed)

	// Requests, the server's share and memory are taken in runs of their own, since measuring them costs time.
	proxy.Reset(nil)
	_, found.ours.peak = lab.PeakMemory(t, counted.Ours.Module, counted.Ours.Args)
	run := counted.runner(t)
	run().Unchanged(t)
	for range *rounds {
		proxy.Reset(nil)
		before := proxy.ServerTime()
		run().Unchanged(t)
		found.ours.requests = len(proxy.Requests())
		found.server = append(found.server, proxy.ServerTime()-before+time.Duration(found.ours.requests)*c.Latency)
	}
	proxy.Reset(nil)
	_, found.peer.peak = peerOnce(t, counted)
	found.peer.requests = len(proxy.Requests())
	return found
}

func (tasks Tasks) oursInFull() Task {
	return Task{"settle.infra." + tasks.Ours.Module, tasks.Ours.Args}
}

// runner runs our task without Ansible, as the launcher would: in a worker, unless the host is remote.
func (tasks Tasks) runner(t lab.T) func() lab.Result {
	if tasks.Host != nil {
		return func() lab.Result { return lab.Spawn(t, tasks.Ours.Module, tasks.Ours.Args).Result(t) }
	}
	worker := lab.StartWorker(t)
	return func() lab.Result { return worker.Run(t, tasks.Ours.Module, tasks.Ours.Args) }
}

func (tasks Tasks) python(t lab.T) string {
	return cmp.Or(tasks.Python, lab.Tool(t, "peers", "python3"))
}

// peerOnce runs the peer once, under an interpreter that records its peak memory.
func peerOnce(t lab.T, tasks Tasks) (took time.Duration, peak int64) {
	dir := t.TempDir()
	report := filepath.Join(dir, "peaks")
	tasks.Python = lab.WriteFile(t, filepath.Join(dir, "python"), fmt.Sprintf("#!/bin/sh\nexec %q -q -f %%M -a -o %q %q \"$@\"\n",
		lab.SystemTool(t, "time", "/usr/bin/time"), report, tasks.python(t)))
	lab.Must(t, os.Chmod(tasks.Python, 0o700))
	var steps []lab.Args
	for _, task := range tasks.Peer {
		steps = append(steps, task.step())
	}
	for _, cost := range timeSteps(t, tasks, steps...) {
		took += cost
	}
	var peaks []int64
	for field := range strings.FieldsSeq(lab.ReadFile(t, report)) {
		kibibytes, err := strconv.ParseInt(field, 10, 64)
		lab.Must(t, err)
		peaks = append(peaks, kibibytes*1024)
	}
	return took, slices.Max(peaks)
}
