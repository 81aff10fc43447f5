package vmwaretag

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	// Only check mode gives a category an empty id.
	if want.category() == "" && !run.CheckMode {
		return ansible.Fail(ansible.OpArgs, errNoCategory)
	}
	client, err := vsphere.ConnectREST(ctx, want.Settings())
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	edit, err := tagging.TagService.Converge(ctx, run, client, func(ctx context.Context) (tagging.Edit, error) {
		catalog, err := tagging.ReadCatalog(ctx, client)
		if err != nil {
			return tagging.Edit{}, err
		}
		edit, err := plan(want, catalog)
		if run.CheckMode && ansible.IsMissing(err) {
			run.WarnUnvalidated(err)
			return planIn(&tagging.Category{Name: want.category()}, want, catalog), nil
		}
		return edit, err
	})
	if err == nil && cmp.Or(edit.Op, edit.ID) != "" {
		result.Tag = &outcome{ID: edit.ID, Message: edit.Outcome("Tag", want.Name)}
	}
	return err
}
