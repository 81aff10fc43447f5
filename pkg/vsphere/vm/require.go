package vm

import (
	"context"

	"settle/pkg/vsphere"
)

// Require is Find for a task that fails without its VM.
func Require(ctx context.Context, client *vsphere.Client, id Identity, warn func(format string, args ...any)) (Found, error) {
	found, err := Find(ctx, client, Search{Identity: id, Warn: warn, NeverCreates: true})
	if err == nil && found.VM == nil {
		err = found.Missing()
	}
	return found, err
}
