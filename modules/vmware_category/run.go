package vmwarecategory

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.ConnectREST(ctx, want.Settings())
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	edit, err := tagging.CategoryService.Converge(ctx, run, client, func(ctx context.Context) (tagging.Edit, error) {
		catalog, err := read(ctx, client, want)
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
func read(ctx context.Context, client *vsphere.Client, want *options) (*tagging.Catalog, error) {
	if want.State == "absent" {
		return tagging.ReadCatalog(ctx, client)
	}
	categories, err := tagging.ReadCategories(ctx, client)
	return tagging.NewCatalog(categories, nil), err
}
