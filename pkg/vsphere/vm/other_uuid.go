package vm

import (
	"context"
	"fmt"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/vmread"
)

// OtherUUIDError says that a UUID fits no VM as the kind that it was given as, and fits one as the other kind.
type OtherUUIDError struct {
	uuid UUID
	path string
	// IsInstance says that it is the VM's instance UUID.
	IsInstance bool
}

func (e *OtherUUIDError) Error() string {
	return e.Advising(fmt.Sprint("use_instance_uuid: ", e.IsInstance))
}

// Advising is the message, with the setting that would find the VM.
func (e *OtherUUIDError) Advising(setting string) string {
	given, actual := "instance", "BIOS"
	if e.IsInstance {
		given, actual = actual, given
	}
	return fmt.Sprintf("no VM has the %s UUID %s, but it is the %s UUID of %s. If that VM is meant, set %s",
		given, e.uuid, actual, e.path, setting)
}

// WithUUID lists the VMs that have a UUID. No VM passes for missing because its UUID was read as the wrong kind.
func WithUUID(ctx context.Context, s *vsphere.Session, uuid UUID, instance bool) ([]vsphere.Ref, error) {
	refs, err := inventory.VMsByUUID(ctx, s, string(uuid), instance)
	if err != nil || len(refs) > 0 {
		return refs, err
	}
	others, err := inventory.VMsByUUID(ctx, s, string(uuid), !instance)
	if err != nil || len(others) == 0 {
		return nil, err
	}
	inv := inventory.New()
	switch other, err := vmread.One(ctx, s, inv, others[0]); {
	case vsphere.IsGone(err):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return nil, &OtherUUIDError{uuid, inv.Path(inv.Get(&other.Self)), !instance}
	}
}
