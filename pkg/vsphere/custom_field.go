package vsphere

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"
)

// DefineAttribute makes a custom attribute that VMs can have.
func (c *Client) DefineAttribute(ctx context.Context, name string) error {
	if c.content.CustomFieldsManager == nil {
		return errors.New("the server has no custom attributes")
	}
	return c.Call(ctx, &types.AddCustomFieldDef{This: *c.content.CustomFieldsManager, Name: name, MoType: KindVM})
}
