package needs

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// savedCustomization reads a customization specification that is stored in vCenter.
func savedCustomization(ctx context.Context, s *vsphere.Session, name string) (*types.CustomizationSpec, error) {
	if s.Content.CustomizationSpecManager == nil {
		return nil, errors.New("customization_spec needs vCenter")
	}
	item, err := vsphere.Read[types.CustomizationSpecItem](ctx, s, &types.GetCustomizationSpec{This: *s.Content.CustomizationSpecManager, Name: name})
	if vsphere.IsFault(err, "NotFound") {
		return nil, fmt.Errorf("vCenter has no customization specification named %q", name)
	}
	return &item.Spec, err
}
