package vcenterfolder

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

const (
	stateAbsent = "absent"
	typeVM      = "vm"
	// longestName is vCenter's limit on one folder's name.
	longestName = 79
)

type options struct {
	Datacenter   string `option:"datacenter,required" aliases:"datacenter_name" doc:"The datacenter, by its name or its path."`
	FolderName   string `option:"folder_name,required" doc:"The folder's name, or a path such as shop/web, of which each missing folder is made. Write a slash within a name as %2f. A bare name without parent_folder means the folder at the top, and never a deeper one of that name."`
	ParentFolder string `option:"parent_folder" doc:"The folder that folder_name starts in, which must exist: shop, shop/staging or /DC/vm/shop. Left out, it is the datacenter's top folder of that type."`
	FolderType   string `option:"folder_type" default:"vm" choices:"datastore,host,network,vm" doc:"Which of the datacenter's four trees the folder is in."`
	State        string `option:"state" default:"present" choices:"present,absent" doc:"Whether the folder is to exist. Its subfolders are removed with it."`
	Force        bool   `option:"force" default:"false" doc:"Remove a folder that holds more than folders. Its VMs, which must not be running, leave the inventory and keep their files. Clusters, hosts, switches and the like are removed."`
	TaskTimeout  int64  `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow the removal. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

// Validate refuses the names that vCenter would, and those that an unset variable gives.
func (o *options) Validate() error {
	names := split(o.FolderName)
	if len(names) == 0 {
		return errors.New("folder_name must not be empty")
	}
	if strings.HasSuffix(strings.TrimSpace(o.FolderName), "/") && o.State == stateAbsent {
		return errors.New("folder_name ends in a slash, as if its last part were missing; leave the slash out to remove that folder")
	}
	for _, name := range slices.Concat(split(o.ParentFolder), names) {
		switch {
		case name == "." || name == "..":
			return fmt.Errorf("a folder's path must not hold %q", name)
		case strings.ContainsFunc(name, unicode.IsControl):
			return fmt.Errorf("the folder name %q holds a control character", name)
		case utf8.RuneCountInString(vsphere.Unescape(name)) > longestName:
			return fmt.Errorf("the folder name %q is longer than vCenter's limit of %d characters", name, longestName)
		}
	}
	return nil
}

// Subject names the folder in warnings and in the log.
func (o *options) Subject() string { return o.FolderName }

// likelyPath guesses the folder's inventory path.
func (o *options) likelyPath() string {
	top := append(split(o.Datacenter), o.FolderType)
	path := slices.Concat(split(o.ParentFolder), split(o.FolderName))
	if len(path) <= len(top) || !slices.Equal(path[:len(top)], top) {
		path = slices.Concat(top, path)
	}
	return "/" + strings.Join(lists.Map(path, storedName), "/")
}

// split gives the names in a path, without the white space around each.
func split(path string) (names []string) {
	for name := range strings.SplitSeq(path, "/") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// storedName takes a name with or without vSphere's escapes.
func storedName(typed string) string {
	return vsphere.Escape(vsphere.Unescape(typed))
}
