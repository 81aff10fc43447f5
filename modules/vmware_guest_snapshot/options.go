package vmwareguestsnapshot

import (
	"errors"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

type options struct {
	vm.Identity
	State          string  `option:"state" default:"present" choices:"present,absent,revert,remove_all" doc:"With present, take the snapshot unless one has its name, or rename it. With absent, remove it. With revert, go back to it, or fail if there is none. With remove_all, remove every snapshot, or fail if snapshot_name or snapshot_id leaves one out."`
	SnapshotName   *string `option:"snapshot_name" excludes:"snapshot_id" doc:"The snapshot's name. Needed unless snapshot_id, older_than or state remove_all is given."`
	SnapshotID     *int32  `option:"snapshot_id" doc:"The id of an existing snapshot, as snapshot_results gives it."`
	Description    string  `option:"description" default:"" doc:"The description of a new snapshot. To change that of an existing one, give new_description."`
	Quiesce        bool    `option:"quiesce" default:"false" doc:"Have VMware Tools bring a running guest's file systems to rest for a new snapshot. If it cannot, the task fails and takes no snapshot."`
	MemoryDump     bool    `option:"memory_dump" default:"false" doc:"Put a running VM's memory in a new snapshot, so that a revert leaves it running. If the VM cannot, the task fails and takes no snapshot."`
	RemoveChildren bool    `option:"remove_children" default:"false" doc:"With state absent, also remove the snapshots that descend from it."`
	NewName        string  `option:"new_snapshot_name" doc:"With state present, the name to give an existing snapshot. No snapshot is then taken."`
	NewDescription string  `option:"new_description" doc:"With state present, the description to give an existing snapshot. No snapshot is then taken."`
	OlderThan      *age    `option:"older_than,not_null" doc:"With state absent or remove_all, remove only snapshots that are older than this by the server's clock, such as 7d or 1d12h. The units are s, m, h, d and w. With absent, a snapshot_name or snapshot_id narrows them further, and every snapshot of that name counts. A null is refused, and so is a null snapshot_name or snapshot_id beside it."`
	TaskTimeout    int64   `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow one vSphere task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

const (
	statePresent   = "present"
	stateAbsent    = "absent"
	stateRevert    = "revert"
	stateRemoveAll = "remove_all"
)

// Validate checks the rules that span options.
func (o *options) Validate() error {
	return errors.Join(o.Identity.Validate(), controlchars.Check(o), o.validateChoice())
}

// ValidateNulls refuses a null in the options that narrow a removal or a revert.
func (o *options) ValidateNulls(nulls ansible.Nulls) error {
	if o.State == statePresent {
		return nil
	}
	err := vm.RefuseNullPlace(&o.Identity, nulls)
	if o.OlderThan != nil && !o.namesOne() {
		err = errors.Join(err, nulls.Refuse("remove every snapshot of that age", "snapshot_name", "snapshot_id"))
	}
	return err
}

// validateChoice checks that the options say which snapshots are meant.
func (o *options) validateChoice() error {
	switch byAge := o.OlderThan != nil; {
	case byAge && !o.removes():
		return fmt.Errorf("older_than needs state absent or remove_all, and not %s", o.State)
	case byAge && o.RemoveChildren:
		return errors.New("older_than and remove_children are mutually exclusive, since a snapshot's children are younger")
	case byAge && o.State == stateRemoveAll && o.namesOne():
		return errors.New("state remove_all is not limited by snapshot_name or snapshot_id; use state absent to remove only those by age")
	case o.State == stateRemoveAll:
		return nil
	case o.SnapshotName != nil && strings.TrimSpace(*o.SnapshotName) == "":
		// With older_than, an unset variable would otherwise widen the removal to every snapshot.
		return errors.New("snapshot_name must not be empty")
	case o.renames() && o.NewName != "" && strings.TrimSpace(o.NewName) == "":
		return errors.New("new_snapshot_name must not be blank")
	case o.takes() && o.SnapshotName == nil:
		return errors.New("snapshot_name is needed to take a snapshot, and vSphere picks its id")
	case !byAge && !o.namesOne():
		return fmt.Errorf("state %s needs snapshot_name or snapshot_id", o.State)
	}
	return nil
}

func (o *options) renames() bool {
	return o.State == statePresent && (o.NewName != "" || o.NewDescription != "")
}

func (o *options) takes() bool {
	return o.State == statePresent && !o.renames()
}

func (o *options) removes() bool {
	return o.State == stateAbsent || o.State == stateRemoveAll
}

func (o *options) namesOne() bool {
	return o.SnapshotName != nil || o.SnapshotID != nil
}

// op names the write that the task makes if it has anything to do.
func (o *options) op() string {
	switch {
	case o.takes():
		return change.OpCreateSnapshot
	case o.renames():
		return change.OpRenameSnapshot
	case o.removes():
		return change.OpRemoveSnapshot
	}
	return change.OpRevertSnapshot
}

// label completes "the snapshot ...".
func (o *options) label() string {
	if o.SnapshotID != nil {
		return fmt.Sprintf("with the id %d", *o.SnapshotID)
	}
	return fmt.Sprintf("named %q", *o.SnapshotName)
}
