package vmwaretag

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	edit, err := tagging.TagService.Converge(ctx, s.Run, s, func(ctx context.Context) (tagging.Edit, error) {
		catalog, err := tagging.ReadCatalog(ctx, s)
		if err != nil {
			return tagging.Edit{}, err
		}
		edit, err := plan(want, catalog)
		if s.Run.CheckMode && ansible.IsMissing(err) {
			s.Run.WarnUnvalidated(err)
			return planIn(&tagging.Category{Name: want.category()}, want, catalog), nil
		}
		return edit, err
	})
	if err == nil && cmp.Or(edit.Op, edit.ID) != "" {
		result.Tag = &outcome{ID: edit.ID, Message: edit.Outcome("Tag", want.Name)}
	}
	return err
}

func requireCategory(run *ansible.Run, want *options, _ *result) error {
	// Only check mode gives a category an empty id.
	if want.category() == "" && !run.CheckMode {
		return ansible.Fail(ansible.OpArgs, errNoCategory)
	}
	return nil
}
