package vmwareresourcepool

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/mo"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// state is what has been read.
type state struct {
	parent vsphere.Ref
	// missing says that the parent does not exist, or that its cluster has no DRS. An earlier task may see to both.
	missing error
	// path is where the pool is or would be, and pool is nil if it is not there.
	path string
	pool *mo.ResourcePool
}

func (o *options) read(ctx context.Context, s *vsphere.Session) (seen state, err error) {
	inv := inventory.New()
	if err := inv.Scan(ctx, s, inventory.Scan{Kinds: []string{vsphere.KindPool, vsphere.KindHost}}); err != nil {
		return seen, err
	}
	parent, err := o.findParent(inv)
	if ansible.IsMissing(err) {
		return state{path: o.Name, missing: err}, nil
	} else if err != nil {
		return seen, err
	}
	seen.parent, seen.path = parent.Ref, inv.Path(parent)+"/"+vsphere.Escape(o.Name)
	named := lists.Keep(inv.All(vsphere.KindPool, vsphere.KindVApp), func(pool *inventory.Entity) bool {
		return (pool.Label() == o.Name || pool.Ref.Value == o.Name) && inv.IsBelow(pool, parent)
	})
	found := lists.First(named, func(pool *inventory.Entity) bool { return pool.Parent == parent.Ref })
	switch broken, cluster := cmp.Or(inv.Broken(vsphere.KindPool)...), inv.Enclosing(parent, vsphere.KindCluster); {
	case found.Is(vsphere.KindVApp):
		return seen, fmt.Errorf("%s is a vApp, which this module neither changes nor removes", seen.path)
	case found != nil:
		seen.path = inv.Path(found)
		seen.pool, err = vsphere.Reader[mo.ResourcePool](s, found.Ref, "config", "resourcePool", "vm")(ctx)
		return seen, err
	case broken != nil:
		return seen, fmt.Errorf("cannot tell whether %s exists: %w", seen.path, broken)
	case o.Parent == "" && (parent.Label() == o.Name || parent.Ref.Value == o.Name):
		return seen, fmt.Errorf("%s is the root pool, which vSphere sizes itself and never removes", inv.Path(parent))
	case o.State == "present" && (o.Parent == o.Name || strings.HasSuffix(seen.path, "/"+o.Parent)):
		return seen, fmt.Errorf("parent_resource_pool %s would also fit the new pool, so no later run could tell which is meant; give %s",
			o.Parent, inv.Path(parent))
	case cluster != nil && o.State == "present":
		if err = inv.Read(ctx, s, vsphere.FilterOf(cluster.Ref, "configurationEx")); inventory.WithoutDRS.Of(cluster) {
			seen.missing = fmt.Errorf("%s has DRS off, so it cannot have resource pools; turn DRS on first", inv.Path(cluster))
		}
	}
	if len(named) > 0 {
		s.Run.Warn("The task means %s, and not %s. To manage a deeper pool, give parent_resource_pool.", seen.path, inventory.Listed(named, inv.Path))
	}
	return seen, err
}

// findParent gives parent_resource_pool, or the root pool of the cluster or the host.
func (o *options) findParent(inv *inventory.Inventory) (*inventory.Entity, error) {
	pick := func(kind, name string) (*inventory.Entity, error) {
		return inv.Pick(inventory.Sought{Kind: kind, Name: name, Datacenter: o.Datacenter})
	}
	if o.Parent != "" {
		parent, err := pick(vsphere.KindPool, o.Parent)
		vApp, notVApp := pick(vsphere.KindVApp, o.Parent)
		switch {
		case parent != nil && vApp != nil:
			return nil, fmt.Errorf("%s could be the pool %s or the vApp %s; give more of its path", o.Parent, inv.Path(parent), inv.Path(vApp))
		case ansible.IsMissing(notVApp) || err != nil && !ansible.IsMissing(err):
			return parent, err
		}
		return vApp, notVApp
	}
	owner, err := pick(vsphere.KindCluster, o.Cluster)
	if o.Host != "" {
		owner, err = pick(vsphere.KindHost, o.Host)
		if owner = inv.Parent(owner); owner.Is(vsphere.KindCluster) {
			return nil, fmt.Errorf("the host %s is in a cluster, which has its pools; give cluster: %s instead", o.Host, owner.Label())
		}
	}
	if owner == nil {
		return nil, cmp.Or(err, fmt.Errorf("cannot read which pools the host %s has%s", o.Host, inv.Unreadable(vsphere.KindCompute)))
	}
	return pick(vsphere.KindPool, inv.Path(owner)+"/Resources")
}
