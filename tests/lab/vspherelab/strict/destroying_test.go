package strict_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestDestroyingAVMTakesEveryAttachedDisk(t *testing.T) {
	s := vcenter(t)
	attached := s.AddVM(t, "/DC0/vm/db").Read().Get(firstDisk + ".backing.fileName").String()
	detached := s.AddVM(t, "/DC0/vm/mail").Read().Get(firstDisk + ".backing.fileName").String()
	s.expect("", s.reconfigure(change("add", "", s.newDisk(-1, 1, attached))))
	s.expect("", s.reconfigure(change("add", "", s.newDisk(-1, 2, detached))))
	s.expect("", s.reconfigure(change("remove", "", s.devices().SelectByType(&types.VirtualDisk{})[2])))
	s.expect("", finish(s.vm(web).Destroy(ctx)))
	if s.HasFile(t, attached) || !s.HasFile(t, detached) {
		t.Errorf("the attached disk is there: %v; the detached one: %v", s.HasFile(t, attached), s.HasFile(t, detached))
	}
}
