package kinds

import (
	"context"
	"net/http"

	"settle/pkg/ansible"
	"settle/pkg/web"
)

// Existing is Get for an object that must exist. If an earlier task may yet make the object or its kind, the error is
// marked as ansible.Missing.
func (f *Finder) Existing(ctx context.Context, sought Sought, name string) (Found, error) {
	found, err := f.Get(ctx, sought, name)
	if err == nil && !found.Object.Exists() {
		err = ansible.Missing(&web.StatusError{Code: http.StatusNotFound, Reason: "NotFound", Message: found.Subject() + " was not found"})
	} else if unknown := Unknown(err); unknown != nil && !unknown.Misnamed() {
		err = ansible.Missing(err)
	}
	return found, err
}
