package rooklab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"settle/pkg/kube"
	"settle/pkg/web"
)

func (p *pass) announce(osd osd) (where string) {
	where = fmt.Sprintf("on node %q", osd.host)
	if osd.claim != "" {
		where = fmt.Sprintf("on PVC %q", osd.claim)
	}
	p.progress("True", fmt.Sprintf("Processing OSD %d %s", osd.id, where))
	return where
}

// create does not wait for the pod.
func (p *pass) create(osd osd) {
	if _, exists := p.existing[osd.id]; exists {
		return
	}
	where := p.announce(osd)
	if p.has(CreateFails, osdName(osd.id)) {
		p.fail("failed to create OSD %d %s: induced failure", osd.id, where)
		return
	}
	// The OSDs that a site starts with stand for old ones, which a later pass has already rebuilt.
	osd.justPrepared, osd.class = p.rested.Load(), p.wantedClass(osd)
	p.note(p.Client.Create(p.ctx, p.Deployment(osd.id), p.manifest(osd, p.cluster, p.settings(osd))))
}

// settings is the OSD's device set or node in the spec, if it is still there.
func (p *pass) settings(osd osd) kube.Object {
	if osd.claim == "" {
		return p.specs[osd.host]
	}
	set := kube.Object{Result: p.cluster.Get(fmt.Sprintf("spec.storage.storageClassDeviceSets.#(name==%q)", osd.set))}
	if len(set.Get("volumeClaimTemplates").Array()) == 0 {
		return kube.Object{}
	}
	return set
}

// updateBatch updates the first OSD of the queue and those that Ceph lets stop with it, and returns what is left.
// It asks Ceph even if nothing differs, and shows a refusal nowhere.
func (p *pass) updateBatch(ctx context.Context, queue []int) []int {
	if len(queue) == 0 {
		return nil
	}
	batch := p.allowedWith(ctx, queue[0])
	if len(batch) == 0 {
		return append(queue[1:], queue[0])
	}
	var changed []kube.Ref
	for _, id := range batch {
		if slices.Contains(queue, id) && p.update(id) {
			changed = append(changed, p.Deployment(id))
		}
	}
	for _, ref := range changed {
		if !p.awaitRollout(ctx, ref) {
			p.fail("failed to update OSD deployment %[1]q: timed out waiting on deployment %[1]q", ref.Name)
		}
	}
	return slices.DeleteFunc(queue, func(id int) bool { return slices.Contains(batch, id) })
}

func (p *pass) allowedWith(ctx context.Context, id int) (batch []int) {
	spec := p.cluster.Get("spec")
	if spec.Get("skipUpgradeChecks").Bool() {
		return []int{id}
	}
	if spec.Get("upgradeOSDRequiresHealthyPGs").Bool() && p.cleanPGs(ctx) == 0 {
		return nil
	}
	if len(p.existing) < 3 {
		return []int{id}
	}
	most := cmp.Or(spec.Get("storage.osdMaxUpdatesInParallel").Int(), 20)
	answer, allowed := p.ask(ctx, "osd", "ok-to-stop", strconv.Itoa(id), fmt.Sprint("--max=", most))
	switch {
	case allowed:
		for _, member := range answer.Get("osds").Array() {
			batch = append(batch, int(member.Int()))
		}
	case spec.Get("continueUpgradeAfterChecksEvenIfNotHealthy").Bool():
		batch = []int{id}
	}
	return batch
}

// update rebuilds a Deployment from the spec, and reports whether that changed it.
func (p *pass) update(id int) bool {
	ref := p.Deployment(id)
	current, _ := p.Client.Get(p.ctx, ref)
	osd := readOSD(current)
	if !current.Exists() || current.Label(fenceLabel).Exists() || p.fenced[id] || osd.claim == "" && !slices.Contains(p.hosts, osd.host) {
		return false
	}
	p.announce(osd)
	settings := p.settings(osd)
	if osd.claim != "" && !settings.Exists() {
		p.fail("failed to update OSD %d: failed to generate config for OSD %d: failed to find valid VolumeSource for PVC %q", id, id, osd.claim)
		return false
	}
	if osd.claim == "" && p.classConflicts(osd.host) {
		p.fail("failed to update OSD %d: node %q has both the label %s and a deviceClass in the spec", id, osd.host, ClassLabel)
		return false
	}
	if p.has(UpdateFails, osdName(id)) {
		p.fail("failed to update OSD deployment %q: induced failure", ref.Name)
		return false
	}
	if p.cluster.Get("spec.storage.allowDeviceClassUpdate").Bool() {
		osd.class = cmp.Or(p.wantedClass(osd), osd.class)
	}
	wanted := p.manifest(osd, p.cluster, settings)
	if kube.ObjectOf(wanted).Annotation(lastApplied).String() == current.Annotation(lastApplied).String() && current.Text("spec.replicas") == "1" {
		return false
	}
	replaced, err := p.Client.Replace(p.ctx, ref, wanted)
	if web.Status(err) == http.StatusUnprocessableEntity {
		p.fail("failed to update OSD deployment %q: %v", ref.Name, err)
		return false
	}
	p.note(replaced, err)
	return true
}

func (p *pass) awaitRollout(ctx context.Context, ref kube.Ref) bool {
	return waitWhile(ctx, func() bool {
		time.Sleep(30 * time.Millisecond)
		deployment, _ := p.Client.Get(ctx, ref)
		return !rolledOut(deployment)
	})
}
