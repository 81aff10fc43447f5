package strict_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func (s *site) retrieve(start types.ObjectSpec, wanted types.PropertySpec) ([]types.ObjectContent, error) {
	reply, err := methods.RetrieveProperties(ctx, s.client, &types.RetrieveProperties{
		This:    s.client.ServiceContent.PropertyCollector,
		SpecSet: []types.PropertyFilterSpec{{ObjectSet: []types.ObjectSpec{start}, PropSet: []types.PropertySpec{wanted}}},
	})
	if err != nil {
		return nil, err
	}
	return reply.Returnval, nil
}

func (s *site) read(path string, properties ...string) ([]types.ObjectContent, error) {
	ref := *s.ref(path)
	return s.retrieve(types.ObjectSpec{Obj: ref}, types.PropertySpec{Type: ref.Type, PathSet: properties})
}

// expectRead takes, for each property, "set", "unset" or the type of its fault.
func (s *site) expectRead(path string, want map[string]string) {
	s.t.Helper()
	got, properties := map[string]string{}, []string{}
	for property := range want {
		got[property], properties = "unset", append(properties, property)
	}
	objects, err := s.read(path, properties...)
	lab.Must(s.t, err)
	for _, property := range objects[0].PropSet {
		got[property.Name] = "set"
	}
	for _, property := range objects[0].MissingSet {
		got[property.Path] = reflect.TypeOf(property.Fault.Fault).Elem().Name()
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// expectReached follows one property, and takes the names of what it leads to. An object that cannot be read has the name "".
func (s *site) expectReached(path, property string, want ...string) {
	s.t.Helper()
	from := *s.ref(path)
	objects, err := s.retrieve(types.ObjectSpec{Obj: from, Skip: new(true), SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: from.Type, Path: property}}},
		types.PropertySpec{Type: "ManagedEntity", PathSet: []string{"name"}})
	lab.Must(s.t, err)
	got := make([]string, len(objects))
	for i, reached := range objects {
		for _, name := range reached.PropSet {
			got[i] = name.Val.(string)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("%s of %s leads to %q, want %q", property, path, got, want)
	}
}

func TestATraversalAppliesOnlyToItsType(t *testing.T) {
	s := vcenter(t)
	for kind, want := range map[string]int{"VirtualMachine": 1, "VirtualApp": 0} {
		start := types.ObjectSpec{Obj: *s.ref(web), Skip: new(true), SelectSet: []types.BaseSelectionSpec{&types.TraversalSpec{Type: kind, Path: "resourcePool"}}}
		objects, err := s.retrieve(start, types.PropertySpec{Type: "ManagedEntity", PathSet: []string{"name"}})
		if err != nil || len(objects) != want {
			t.Errorf("a hop for a %s leads from a VM to %v, %v", kind, objects, err)
		}
	}
}

func TestPropertiesNeedTheirPrivilege(t *testing.T) {
	s := vcenter(t).as(grant{On: "/DC0/vm/team"}, grant{On: cluster, Alone: true})
	s.expectRead(web, map[string]string{"name": "set", "config.version": "set"})
	s.expectRead("/DC0", map[string]string{"name": "set", "networkFolder": "set", "network": "NoPermission"})
	s.expectRead(cluster, map[string]string{"configurationEx": "set"})
	s.expectRead(cluster+"/DC0_C0_H0", map[string]string{"name": "NoPermission", "runtime.inQuarantineMode": "NoPermission"})
}

func TestDeniedPropertiesAreNotFollowed(t *testing.T) {
	s := vcenter(t).as(grant{On: "/DC0/vm/team"}, grant{On: "/DC0/network/VM Network"})
	s.expectReached("/DC0", "network")
	s.expectReached("/DC0/network", "childEntity", "VM Network")
	s.expectReached(web, "runtime.host", "")
}

func TestSearchesFindOnlyWhatIsVisible(t *testing.T) {
	s := vcenter(t).as(grant{On: "/DC0/vm/team"})
	for path, visible := range map[string]bool{web: true, "/DC0": true, cluster: false} {
		found, err := object.NewSearchIndex(s.client.Client).FindByInventoryPath(ctx, path)
		if err != nil || (found != nil) != visible {
			t.Errorf("%s: found %v, %v", path, found, err)
		}
	}
}

func TestTheNearestPermissionDecides(t *testing.T) {
	s := vcenter(t)
	powerOn := []string{"VirtualMachine.Interact.PowerOn"}
	s.expect("NoPermission", finish(s.as(grant{On: "/DC0/vm", Privileges: powerOn}, grant{On: "/DC0/vm/team"}).vm(web).PowerOn(ctx)))
	s.expect("", finish(s.as(grant{On: rootPool, Privileges: powerOn}, grant{On: "/DC0/vm/team"}).vm(web).PowerOn(ctx)))
}

func TestSwitchNeedsReading(t *testing.T) {
	const portgroup, path = "/DC0/network/DC0_DVPG0", "config.distributedVirtualSwitch"
	s := vcenter(t).as(grant{On: portgroup})
	s.expectRead(portgroup, map[string]string{path: "unset"})
	s.expectReached(portgroup, path)
	objects, err := s.read(portgroup, "config")
	if err != nil || objects[0].PropSet[0].Val.(types.DVPortgroupConfigInfo).DistributedVirtualSwitch != nil {
		t.Errorf("the whole config has the switch: %v", err)
	}
	s.as(grant{On: portgroup}, grant{On: "/DC0/network/DVS0"}).expectReached(portgroup, path, "DVS0")
}

func TestReadFaultsCanBeInjected(t *testing.T) {
	s := vcenter(t)
	s.Unreadable(s.web.Reference(), "config", 1)
	s.expectRead(web, map[string]string{"name": "set", "config.version": "SystemError"})
	s.expectRead(web, map[string]string{"config.version": "set"})

	s.DeleteDuringWalk(s.web.Reference(), false)
	s.expectRead(web, map[string]string{"name": "ManagedObjectNotFound"})
	if s.Find(t, web) != nil {
		t.Error("the VM is still there")
	}
	s.DeleteDuringWalk(s.AddVM(t, web).Reference(), true)
	_, err := s.read(web, "name")
	s.expect("ManagedObjectNotFound", err)
}

func TestUnreachableVMs(t *testing.T) {
	s := vcenter(t)
	s.web.Disconnected()
	s.expectRead(web, map[string]string{"config": "set"})
	s.expect("HostNotConnected", s.reconfigure(configSpec{Annotation: "new"}))
	s.web.Inaccessible()
	s.expectRead(web, map[string]string{"name": "set", "config": "unset"})
	s.expect("InvalidState", finish(s.vm(web).PowerOn(ctx)))
	s.expect("", s.vm(web).Unregister(ctx))
}

func TestLongResultsComeInPages(t *testing.T) {
	s := vcenter(t)
	starts := []types.ObjectSpec{{Obj: *s.ref(web)}, {Obj: *s.ref(cluster)}, {Obj: *s.ref(rootPool)}}
	collector := s.client.ServiceContent.PropertyCollector
	first, err := methods.RetrievePropertiesEx(ctx, s.client, &types.RetrievePropertiesEx{
		This: collector, Options: types.RetrieveOptions{MaxObjects: 2},
		SpecSet: []types.PropertyFilterSpec{{ObjectSet: starts, PropSet: []types.PropertySpec{{Type: "ManagedEntity", PathSet: []string{"name"}}}}},
	})
	lab.Must(t, err)
	next := &types.ContinueRetrievePropertiesEx{This: collector, Token: first.Returnval.Token}
	_, err = methods.ContinueRetrievePropertiesEx(ctx, s.Login(t, vspherelab.User), next)
	s.expect("InvalidArgument", err)
	second, err := methods.ContinueRetrievePropertiesEx(ctx, s.client, next)
	lab.Must(t, err)
	if len(first.Returnval.Objects) != 2 || len(second.Returnval.Objects) != 1 || second.Returnval.Token != "" {
		t.Errorf("the pages are %v and %v", first.Returnval, second.Returnval)
	}
}
