package vmwarevmshell

import (
	"errors"
	"fmt"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/vm"
)

const (
	byDNSName      = "dns_name"
	byPath         = "inventory_path"
	byUUID         = "uuid"
	byInstanceUUID = "instance_uuid"
)

type options struct {
	ID          string `option:"vm_id,required" doc:"The VM's name, or what vm_id_type says. If several VMs match, that is an error."`
	IDType      string `option:"vm_id_type" default:"vm_name" choices:"uuid,instance_uuid,dns_name,inventory_path,vm_name" doc:"What vm_id is. With inventory_path it is the name of a VM directly in folder, and with dns_name the host name that the guest reports."`
	Datacenter  string `option:"datacenter" doc:"The datacenter to search. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning."`
	Cluster     string `option:"cluster" doc:"The cluster that the VM must run in."`
	Folder      string `option:"folder" doc:"The VM's folder, as /DC/vm/prod, /DC/prod, vm/prod or prod. With vm_name, the datacenter's top folder also finds the only VM of the name in any folder below it. Needed with inventory_path."`
	FolderMatch string `option:"folder_match" default:"subfolders" choices:"subfolders,exact,tail" doc:"As in vmware_guest. With tail, the only folder whose path ends in folder counts as the one given. No program is started in a VM that is only below the folder, unless that is the top folder."`

	GuestUser     string   `option:"vm_username,required" doc:"The guest's user, who runs the program."`
	GuestPassword string   `option:"vm_password,required,secret" doc:"That user's password."`
	Program       string   `option:"vm_shell,required" doc:"The program's absolute path in the guest."`
	Arguments     string   `option:"vm_shell_args,exact" default:" " doc:"Its arguments, which are sent as they are. In a Linux guest bash reads them, so they may redirect output, and text from elsewhere needs the quote filter."`
	Environment   []string `option:"vm_shell_env" doc:"Variables as NAME=value. They replace the program's whole environment, PATH included. The value of a name such as DB_PASSWORD or API_TOKEN is masked in the result."`
	Directory     string   `option:"vm_shell_cwd" doc:"The working directory. Left out, on Linux it is the user's home."`

	Wait    bool  `option:"wait_for_process" default:"false" doc:"Wait for the program to end, and fail unless its exit code is 0."`
	Timeout int64 `option:"timeout" default:"3600" doc:"How many seconds wait_for_process waits. The program is not stopped after that. With 0 or less there is no limit."`
	vsphere.Connection

	identity vm.Identity
}

func (o *options) Subject() string { return o.ID }

// Validate puts the options that name the VM into identity.
func (o *options) Validate() error {
	o.Program, o.Directory = strings.TrimSpace(o.Program), strings.TrimSpace(o.Directory)
	problems := []error{controlchars.Check(o), o.readIdentity()}
	for _, required := range [][2]string{{"vm_id", o.ID}, {"vm_username", o.GuestUser}, {"vm_shell", o.Program}} {
		if strings.TrimSpace(required[1]) == "" {
			problems = append(problems, fmt.Errorf("%s must not be empty", required[0]))
		}
	}
	// A template that yields nothing becomes one empty item.
	o.Environment = lists.Keep(o.Environment, func(variable string) bool { return strings.TrimSpace(variable) != "" })
	for i, variable := range o.Environment {
		// One text with commas is split there, and people put a space after a comma.
		o.Environment[i] = strings.TrimLeft(variable, " ")
		if strings.Index(o.Environment[i], "=") < 1 {
			problems = append(problems, fmt.Errorf("vm_shell_env[%d] must be NAME=value; give a list if a value holds a comma", i))
		}
	}
	return errors.Join(problems...)
}

func (o *options) readIdentity() error {
	o.identity = vm.Identity{Name: o.ID, Datacenter: o.Datacenter, Folder: optional.Given(o.Folder), FolderMatch: o.FolderMatch}
	switch o.IDType {
	case byUUID, byInstanceUUID:
		o.identity.Name, o.identity.UseInstanceUUID = "", o.IDType == byInstanceUUID
		if err := o.identity.UUID.UnmarshalText([]byte(o.ID)); err != nil {
			return fmt.Errorf("vm_id %w, since vm_id_type is %s", err, o.IDType)
		}
	case byDNSName:
		o.identity.Name = strings.TrimSuffix(strings.TrimSpace(o.ID), ".")
	case byPath:
		if o.Folder == "" {
			return errors.New("vm_id_type inventory_path needs folder")
		}
	}
	return nil
}
