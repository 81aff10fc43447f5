package strict_test

import (
	"testing"
	"time"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

func (s *site) snapshot(name string) types.ManagedObjectReference {
	ref, err := s.web.FindSnapshot(ctx, name)
	lab.Must(s.t, err)
	return *ref
}

func TestASnapshotIsRenamed(t *testing.T) {
	s := vcenter(t)
	s.web.Snapshot("a").Snapshot("b")
	request := &types.RenameSnapshot{This: s.snapshot("b"), Name: "c"}
	_, err := methods.RenameSnapshot(ctx, s.as(grant{On: web}).client, request)
	s.expect("NoPermission", err)
	_, err = methods.RenameSnapshot(ctx, s.as(grant{On: web, Privileges: []string{"VirtualMachine.State.RenameSnapshot"}}).client, request)
	s.expect("", err)
	if s.snapshot("c") != request.This {
		t.Error("another snapshot has the new name")
	}
}

func TestARevertRestoresConfigAndPower(t *testing.T) {
	s := vcenter(t)
	s.web.Running().Snapshot("disks")
	s.expect("", finish(s.vm(web).CreateSnapshot(ctx, "memory", "", true, false)))
	s.web.Configure(configSpec{Annotation: "later"})
	s.expect("", finish(s.vm(web).RevertToSnapshot(ctx, "disks", false)))
	s.web.Read().Expect(t, lab.Args{"runtime.powerState": "poweredOff", "config.annotation": nil})
	s.expect("", finish(s.vm(web).RevertToSnapshot(ctx, "memory", false)))
	s.web.Read().Expect(t, lab.Args{"runtime.powerState": "poweredOn"})
}

func TestATemplateKeepsItsSnapshots(t *testing.T) {
	s := vcenter(t)
	s.web.Snapshot("a").Template()
	s.expect("NotSupported", finish(s.vm(web).CreateSnapshot(ctx, "b", "", false, false)))
	s.expect("NotSupported", finish(s.vm(web).RemoveSnapshot(ctx, "a", false, nil)))
}

func TestLockedDisksNeedConsolidating(t *testing.T) {
	s := vcenter(t)
	s.web.Snapshot("a")
	consolidate := func() error {
		started, err := methods.ConsolidateVMDisks_Task(ctx, s.client, &types.ConsolidateVMDisks_Task{This: s.web.Reference()})
		lab.Must(t, err)
		return finish(object.NewTask(s.client.Client, started.Returnval), nil)
	}
	unlock := s.LockDisks(s.web.Reference())
	s.expect("", finish(s.vm(web).RemoveSnapshot(ctx, "a", false, nil)))
	s.web.Read().Expect(t, lab.Args{"runtime.consolidationNeeded": true})
	s.expect("FileLocked", consolidate())
	unlock()
	s.expect("", consolidate())
	s.web.Read().Expect(t, lab.Args{"runtime.consolidationNeeded": false})
}

func TestAQuestionHoldsThePowerUntilItIsAnswered(t *testing.T) {
	s := vcenter(t)
	answered := s.Ask(s.web.Reference(), "msg.uuid.altered", "Moved or copied?", "moved", "copied")
	id := s.web.Read().Get("runtime.question.id").Str
	s.expect("QuestionPending", finish(s.vm(web).PowerOn(ctx)))
	s.expect("InvalidArgument", s.vm(web).Answer(ctx, "other", "1"))
	s.expect("InvalidArgument", s.vm(web).Answer(ctx, id, "copied"))
	s.expect("NoPermission", s.as(grant{On: web}).vm(web).Answer(ctx, id, "1"))
	s.expect("", s.vm(web).Answer(ctx, id, "1"))
	<-answered
	s.expect("ConcurrentAccess", s.vm(web).Answer(ctx, id, "1"))
	s.expect("", finish(s.vm(web).PowerOn(ctx)))
}

func TestScheduledTasks(t *testing.T) {
	s := vcenter(t)
	create := func(by *site, name, method string) error {
		_, err := methods.CreateScheduledTask(ctx, by.client, &types.CreateScheduledTask{
			This: *s.client.ServiceContent.ScheduledTaskManager, Entity: s.web.Reference(),
			Spec: &types.ScheduledTaskSpec{Name: name, Scheduler: &types.OnceTaskScheduler{RunAt: new(time.Now().Add(time.Hour))}, Action: &types.MethodAction{Name: method}},
		})
		return err
	}
	s.expect("NoPermission", create(s.as(grant{On: web, Privileges: []string{"ScheduledTask.Create"}}), "night", "PowerOffVM_Task"))
	s.expect("InvalidName", create(s, "", "PowerOffVM_Task"))
	s.expect("InvalidArgument", create(s, "night", "PowerOff"))
	s.expect("", create(s, "night", "PowerOffVM_Task"))
	s.expect("DuplicateName", create(s, "night", "PowerOnVM_Task"))
	if tasks := s.ScheduledTasks(); len(tasks) != 1 || tasks["night"].Entity != s.web.Reference() {
		t.Errorf("got %+v", tasks)
	}
}
