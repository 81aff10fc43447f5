package vmwarecategory

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	edit, err := tagging.CategoryService.Converge(ctx, s.Run, s, func(ctx context.Context) (tagging.Edit, error) {
		catalog, err := read(ctx, s, want)
		if err != nil {
			return tagging.Edit{}, err
		}
		edit, err := plan(want, catalog)
		return edit, ansible.Fail(ansible.OpValidate, err)
	})
	if err == nil && cmp.Or(edit.Op, edit.ID) != "" {
		result.Category = &outcome{ID: edit.ID, Message: edit.Outcome("Category", edit.Target)}
	}
	return err
}

// read leaves out the tags, unless the diff may have to list those that are lost.
func read(ctx context.Context, s *vsphere.Session, want *options) (*tagging.Catalog, error) {
	if want.State == "absent" {
		return tagging.ReadCatalog(ctx, s)
	}
	categories, err := tagging.ReadCategories(ctx, s)
	return tagging.NewCatalog(categories, nil), err
}
