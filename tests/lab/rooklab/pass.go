package rooklab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// retryDwell is how long a retry spends on the monitors, as every real pass does. It keeps a lasting fault from
// becoming a busy loop, so Site.Break and StandIn.Reconcile cut it short.
const retryDwell = 15 * time.Second

const keysRotated = "failed to create cluster: cephx key rotation re-enablement requires the current cluster reconcile to restart"

// pass is one reconcile. Among the OSDs an error is collected, and the rest goes on.
type pass struct {
	*Site
	operator *StandIn
	cancel   context.CancelFunc
	done     chan struct{}
	abort    chan string
	atOSDs   atomic.Bool

	// retry says that the pass before failed, when the site's faults had been changed faultsSeen times.
	retry      bool
	faultsSeen int64

	cluster  kube.Object
	hosts    []string
	specs    map[string]kube.Object
	existing map[int]osd
	// fenced holds the OSDs of which any Deployment has the fence label.
	fenced map[int]bool
	// classLabels holds the device class in each host's label.
	classLabels map[string]string
	errors      []string
}

func (p *pass) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *pass) fail(format string, args ...any) {
	p.errors = append(p.errors, fmt.Sprintf(format, args...))
}

// reconcile reports whether the pass truly failed. One that was cancelled writes a failure too, and then says that it succeeded.
func (p *pass) reconcile(ctx context.Context, previous *pass) (failed bool) {
	p.outlast(ctx, PassHeld, BeforeStart)
	if p.has(ClusterInfoUnreadable, "") {
		return p.failAtOnce(ctx)
	}
	skipped := !p.start()
	p.supersede(ctx, previous)
	if skipped {
		return false
	}
	failure := p.configure(ctx)
	if failure == "" {
		p.finish(ctx)
		return false
	}
	cancelled := ctx.Err() != nil
	if cancelled {
		waitWhile(p.ctx, func() bool { return p.has(CancelledPassLingers, "") && !p.operator.isStopped() })
	}
	if p.operator.isStopped() {
		return false
	}
	p.progress("False", failure)
	switch {
	case cancelled:
		p.operator.emitSuccess(p.cluster)
		return false
	case failure == keysRotated:
		p.outlast(ctx, KeysRotate, "")
	default:
		p.operator.emitFailure(p.cluster, "failed to configure local ceph cluster: "+failure)
	}
	return true
}

// failAtOnce leaves only an event, and holds back the retry while the fault lasts.
func (p *pass) failAtOnce(ctx context.Context) (failed bool) {
	cluster, _ := p.Client.Get(p.ctx, p.Ref)
	p.operator.emitFailure(cluster, "failed to load cluster info: failed to get mon secrets")
	return p.outlast(ctx, ClusterInfoUnreadable, "")
}

// start reads the spec, and reports whether there is work to do.
func (p *pass) start() bool {
	p.cluster, _ = p.Client.Get(p.ctx, p.Ref)
	if !p.cluster.Exists() {
		return false
	}
	if p.cluster.Label(fenceLabel).Exists() && p.operator.behaviour != Older {
		p.operator.emit(p.cluster, "Normal", "ReconcileSkipped", "the CephCluster has the label "+fenceLabel)
		p.operator.emitSuccess(p.cluster)
		return false
	}
	p.operator.takeUp(p.cluster.Get("metadata.generation").Int())
	p.progress("True", AtVersionCheck)
	return true
}

// supersede lets the previous pass write its last status after this one has written its first.
func (p *pass) supersede(ctx context.Context, previous *pass) {
	if previous != nil {
		previous.cancel()
		waitWhile(ctx, func() bool { return !previous.ended() && !p.has(CancelledPassLingers, "") })
	}
}

// configure returns the pass's error, or "".
func (p *pass) configure(ctx context.Context) string {
	if !p.outlast(ctx, PassHeld, AtVersionCheck) {
		return "failed the ceph version check: failed to complete ceph version job: context canceled"
	}
	p.patchStatus(lab.Args{"version": lab.Args{"image": p.image(), "version": Version}})
	p.progress("True", "Configuring the Ceph cluster")
	p.progress("True", AtMonitors)
	until := time.Now().Add(retryDwell)
	waitWhile(ctx, func() bool { return p.retry && p.faultChanges.Load() == p.faultsSeen && time.Now().Before(until) })
	if !p.outlast(ctx, PassHeld, AtMonitors) {
		return "failed to create cluster: failed to start ceph monitors: context canceled"
	}
	if p.has(KeysRotate, "") {
		p.faultsSeen = p.faultChanges.Load()
		return keysRotated
	}
	p.progress("True", "Configuring Ceph Mgr(s)")
	p.progress("True", "Configuring Ceph OSDs")
	p.atOSDs.Store(true)
	p.faultsSeen = p.faultChanges.Load()
	const prefix = "failed to create cluster: failed to start ceph osds: "
	if reason := p.runOSDs(ctx); reason != "" {
		return prefix + "failed to update/create OSDs: " + reason
	}
	if len(p.errors) > 0 {
		return fmt.Sprintf("%s%d failures encountered while running osds on nodes in namespace %q. \n%s",
			prefix, len(p.errors), p.Namespace, strings.Join(p.errors, "\n"))
	}
	return ""
}

// runOSDs updates one batch of OSDs between its looks at the prepare jobs. It returns why it gave up, or "".
func (p *pass) runOSDs(ctx context.Context) string {
	waiting := p.migrateOne()
	queue := slices.DeleteFunc(p.readExisting(), func(id int) bool { return slices.Contains(waiting, id) })
	p.chooseHosts()
	running := slices.Concat(p.claimJobs(), p.nodeJobs())
	for _, job := range running {
		p.launch(job)
	}
	for len(running) > 0 || len(queue) > 0 {
		select {
		case <-ctx.Done():
			return "context canceled"
		case reason := <-p.abort:
			return reason
		default:
		}
		left := len(running) + len(queue)
		running = slices.DeleteFunc(running, p.advance)
		queue = p.updateBatch(ctx, queue)
		if len(running)+len(queue) == left {
			time.Sleep(100 * time.Millisecond)
		}
	}
	return ""
}

// readExisting returns the OSDs' ids in the order of their Deployments' names.
func (p *pass) readExisting() (ids []int) {
	p.existing, p.fenced = map[int]osd{}, map[int]bool{}
	for _, deployment := range p.list(deployments, osdSelector) {
		osd := readOSD(deployment)
		p.existing[osd.id] = osd
		p.fenced[osd.id] = p.fenced[osd.id] || deployment.Label(fenceLabel).Exists()
		ids = append(ids, osd.id)
	}
	return ids
}

// finish does not wait for the pods of new OSDs.
func (p *pass) finish(ctx context.Context) {
	for _, leftOver := range p.list(configMaps, "status=provisioning") {
		p.erase(configMaps.In(p.Namespace).Named(leftOver.Name()), "")
	}
	storeTypes := lab.Args{}
	if count := len(p.list(deployments, osdSelector)); count > 0 {
		storeTypes["bluestore"] = count
	}
	migration := lab.Args{"pending": nil}
	if pending := len(p.toMigrate()); pending > 0 {
		migration["pending"] = pending
	}
	status := lab.Args{"storage": lab.Args{"osd": lab.Args{"migrationStatus": migration, "storeType": storeTypes}}}
	if !p.cluster.Get("status.ceph").Exists() {
		status = status.With(p.healthStatus())
	}
	p.patchStatus(status)
	p.outlast(ctx, PassHeld, AtLastWrite)
	if p.operator.isStopped() {
		return
	}
	read, _ := p.Client.Get(p.ctx, p.Ref)
	if p.has(ReadyWriteLost, "") {
		p.patchStatus(lab.Args{"ceph": lab.Args{"lastChecked": time.Now().UTC().Format(time.RFC3339Nano)}})
	}
	generation := p.operator.generation.Load()
	if !p.replaceStatus(read, readyStatus(generation)) {
		p.unreported.Store(generation)
	}
	p.operator.emitSuccess(p.cluster)
}

func (p *pass) progress(status, message string) {
	read, _ := p.Client.Get(p.ctx, p.Ref)
	p.replaceStatus(read, progressStatus(read, status, message))
	if p.operator.behaviour == Older {
		p.patchStatus(readyPhase())
	}
}

func (p *pass) image() string { return p.cluster.Text("spec.cephVersion.image") }
