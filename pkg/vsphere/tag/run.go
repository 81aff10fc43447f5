package tag

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/tagging"
)

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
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
		return plan(want, catalog)
	})
	if err == nil && cmp.Or(edit.Op, edit.ID) != "" {
		result.Tag = &outcome{ID: edit.ID, Message: edit.Outcome("Tag", want.Name)}
	}
	return err
}
