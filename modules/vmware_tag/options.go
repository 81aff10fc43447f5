package vmwaretag

import (
	"errors"
	"strings"

	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/sendable"
	"settle/pkg/vsphere/vm/settings"
)

type options struct {
	Name         string  `option:"tag_name,required" aliases:"tag,name" doc:"The tag's name."`
	State        string  `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description  *string `option:"tag_description" aliases:"description" doc:"Its description. Left out, an existing tag keeps its own. An empty one clears it."`
	CategoryName string  `option:"category_name" aliases:"category" or:"category_id" excludes:"category_id" doc:"The name of its category."`
	CategoryID   *string `option:"category_id" doc:"The id of its category, as vmware_category returns it. In check mode it may be empty, as that of a category that would be created is."`
	vsphere.RESTConnection
}

var errNoCategory = errors.New("one of category_name, category_id must not be empty")

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (o *options) Validate() error {
	if strings.TrimSpace(o.Name) == "" {
		return errors.New("tag_name must not be empty")
	}
	if o.CategoryID == nil && strings.TrimSpace(o.CategoryName) == "" {
		return errNoCategory
	}
	if o.State == "present" && o.Description != nil {
		return errors.Join(settings.RefuseMask("tag_description", *o.Description), sendable.Check(o))
	}
	return sendable.Check(o)
}

// category is the category's name or its id, whichever is given.
func (o *options) category() string {
	return o.CategoryName + strings.TrimSpace(optional.ValueOr(o.CategoryID, ""))
}

// Subject names the tag in warnings and in the log.
func (o *options) Subject() string { return o.Name }
