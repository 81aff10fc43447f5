package rooklab

import (
	"fmt"
	"slices"
)

// toMigrate lists the OSDs whose encryption differs from their set's, once the spec confirms a migration.
func (p *pass) toMigrate() (ids []int) {
	if p.cluster.Text("spec.storage.migration.confirmation") != "yes-really-migrate-osds" {
		return nil
	}
	for _, deployment := range p.list(deployments, osdSelector) {
		osd := readOSD(deployment)
		if deployment.Label("encrypted").String() != fmt.Sprint(p.settings(osd).Get("encrypted").Bool()) {
			ids = append(ids, osd.id)
		}
	}
	return ids
}

// migrateOne destroys an OSD, which this pass makes anew under its id. It returns those that must wait for later passes.
func (p *pass) migrateOne() (waiting []int) {
	ids := p.toMigrate()
	if len(ids) == 0 {
		return nil
	}
	p.eraseOSD(ids[0])
	p.mu.Lock()
	destroyed := &p.volumes[slices.IndexFunc(p.volumes, func(v volume) bool { return v.id == ids[0] })]
	destroyed.encrypted = !destroyed.encrypted
	p.mu.Unlock()
	// The deleted Deployment asks for the next pass.
	p.operator.Reconcile()
	return ids[1:]
}
