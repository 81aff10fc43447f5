package tag

import (
	"errors"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/sendable"
)

type options struct {
	Name         string `option:"tag_name,required" aliases:"tag,name" doc:"The tag's name."`
	State        string `option:"state" default:"present" choices:"present,absent" doc:"Whether it exists."`
	Description  string `option:"tag_description" aliases:"description" default:"" doc:"Its description. Left out or empty, that of an existing tag is cleared."`
	CategoryName string `option:"category_name" aliases:"category" or:"category_id" excludes:"category_id" doc:"The name of its category."`
	CategoryID   string `option:"category_id" doc:"The id of its category, as vmware_category returns it."`
	vsphere.RESTConnection
}

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (o *options) Validate() error {
	o.CategoryID = strings.TrimSpace(o.CategoryID)
	if strings.TrimSpace(o.Name) == "" {
		return errors.New("tag_name must not be empty")
	}
	if strings.TrimSpace(o.CategoryName+o.CategoryID) == "" {
		return errors.New("one of category_name, category_id must not be empty")
	}
	return sendable.Check(o)
}

// Subject names the tag in warnings and in the log.
func (o *options) Subject() string { return o.Name }
