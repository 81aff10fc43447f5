package vm

import (
	"context"

	"settle/pkg/vsphere"
)

// Require is Find for a task that fails without its VM.
func Require(ctx context.Context, client *vsphere.Client, id Identity, warn func(format string, args ...any)) (Found, error) {
	found, err := Find(ctx, client, Search{Identity: id, Warn: warn})
	switch {
	case err != nil:
	case found.VM == nil:
		err = found.Missing()
	case !ByName(&id) && id.Name != "" && !vsphere.SameName(id.Name, found.VM.Name):
		warn("The VM %s is named %s, and not %s. Beside uuid or moid, name has no effect.", Label(&id), vsphere.Unescape(found.VM.Name), id.Name)
	}
	return found, err
}
