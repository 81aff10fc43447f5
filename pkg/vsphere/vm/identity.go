package vm

import (
	"cmp"
	"encoding/hex"
	"errors"
	"strings"

	"settle/pkg/ansible"
)

// Identity holds the options that say which VM is meant.
type Identity struct {
	Name            string  `option:"name" or:"uuid,moid" doc:"The VM's name. Beside uuid or moid it must be that VM's name or the inventory's NAME_UUID, or the task changes nothing. Only vmware_guest, with state present or reconfigure true, takes another name as the one that the VM should have."`
	NameMatch       string  `option:"name_match" choices:"first,last" doc:"Which to take, in the order of their paths, if several VMs have the name. Left out, that is an error."`
	UUID            UUID    `option:"uuid" doc:"The VM's BIOS UUID."`
	UseInstanceUUID bool    `option:"use_instance_uuid" default:"false" doc:"Read uuid as vCenter's instance UUID."`
	MOID            string  `option:"moid" doc:"The VM's managed object id, such as vm-42. Beside uuid, both must name the same VM."`
	Folder          *string `option:"folder" doc:"The VM's folder, as /DC/vm/prod, /DC/prod, vm/prod or prod, with or without the first slash. A bare vm or / is the datacenter's top folder. That also finds the only VM of the name in any folder below it, unless the task could make a VM or would destroy data. Needed for a new VM on vCenter."`
	FolderMatch     string  `option:"folder_match" default:"subfolders" choices:"subfolders,exact,tail" doc:"With subfolders, if the folder has no VM of that name but one below it does, that VM is read with a warning and is never changed, except as folder says of the top folder. So is the VM in the only folder whose path ends in folder, if no folder has that path. With tail, that folder counts as the one given, so VMs are made, changed and removed there. With exact, only a VM directly in the folder counts."`
	Datacenter      string  `option:"datacenter" doc:"The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one."`
}

// The values of folder_match that differ from the default.
const (
	matchExact = "exact"
	matchTail  = "tail"
)

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (id *Identity) Validate() error {
	id.MOID = strings.TrimPrefix(strings.TrimSpace(id.MOID), "vim.VirtualMachine:")
	if strings.TrimSpace(id.Name) == "" && ByName(id) {
		return errors.New("one of name, uuid, moid must not be empty")
	}
	return nil
}

// RefuseNullPlace is for a task that destroys something. A null folder or datacenter would widen its search to a namesake.
func RefuseNullPlace(id *Identity, nulls ansible.Nulls) error {
	if !ByName(id) {
		return nil
	}
	return nulls.Refuse("act on a VM of that name in another place", "folder", "datacenter")
}

// Subject names the VM in warnings and in the log.
func (id *Identity) Subject() string { return cmp.Or(id.Name, Label(id)) }

// ByName reports whether the name alone says which VM is meant.
func ByName(id *Identity) bool {
	return id.UUID == "" && id.MOID == ""
}

// Label is the value that the VM is looked for by.
func Label(id *Identity) string {
	return cmp.Or(id.MOID, string(id.UUID), id.Name)
}

// UUID is in the API's form, though it may be typed as a .vmx file or a guest shows it.
type UUID string

// UnmarshalText reads 32 hex digits, however they are grouped.
func (u *UUID) UnmarshalText(text []byte) error {
	digits := strings.NewReplacer("-", "", " ", "", "{", "", "}", "").Replace(strings.ToLower(strings.TrimSpace(string(text))))
	if digits == "" {
		return nil
	}
	if raw, err := hex.DecodeString(digits); err != nil || len(raw) != 16 {
		return errors.New("must be a UUID of 32 hex digits")
	}
	*u = UUID(strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-"))
	return nil
}
