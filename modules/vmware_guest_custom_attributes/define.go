package vmwareguestcustomattributes

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// defineAttribute makes a custom attribute that VMs can have.
func defineAttribute(ctx context.Context, s *vsphere.Session, name string) error {
	if s.Content.CustomFieldsManager == nil {
		return errors.New("the server has no custom attributes")
	}
	return s.Call(ctx, &types.AddCustomFieldDef{This: *s.Content.CustomFieldsManager, Name: name, MoType: vsphere.KindVM})
}
