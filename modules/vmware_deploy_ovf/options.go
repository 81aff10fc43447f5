package vmwaredeployovf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/placement"
)

// topPool is the fixed name of a cluster's or a host's own pool.
const topPool = "Resources"

type options struct {
	OVF             string `option:"ovf,path" aliases:"ova" or:"url" excludes:"url" doc:"The OVA or OVF file, on the host that runs the task. It is not looked for in a role's files."`
	URL             string `option:"url,address" doc:"The http or https URL of an OVA or OVF. The task's host fetches it, under validate_certs and ca_cert, and through the proxy in its environment. It follows redirects, but none from https to http."`
	VerifyChecksums bool   `option:"verify_checksums" default:"true" doc:"Check the descriptor and the disks against the image's manifest, if it has one."`

	Name            string `option:"name" doc:"The VM's name. If a VM has it, none is deployed. Left out, the image gives the name."`
	AllowDuplicates bool   `option:"allow_duplicates" default:"true" doc:"Without name, deploy even if a VM has the name that the image gives. vCenter allows that only in another folder."`

	Datacenter   string `option:"datacenter" default:"ha-datacenter" doc:"The datacenter. The default is that of a standalone host."`
	Folder       string `option:"folder" doc:"The VM's folder, as /DC/vm/prod, vm/prod or prod. Left out, a new VM goes in the datacenter's top folder, and one that exists may be in any."`
	Cluster      string `option:"cluster" excludes:"esxi_hostname" doc:"The cluster for a new VM."`
	ESXiHostname string `option:"esxi_hostname" doc:"The host for a new VM."`
	ResourcePool string `option:"resource_pool" default:"Resources" doc:"The pool or vApp for a new VM. The default is the top pool of the cluster or host."`
	Datastore    string `option:"datastore" default:"datastore1" doc:"The datastore or datastore cluster for a new VM."`

	DiskProvisioning       string                               `option:"disk_provisioning" default:"thin" choices:"flat,eagerZeroedThick,monolithicSparse,twoGbMaxExtentSparse,twoGbMaxExtentFlat,thin,sparse,thick,seSparse,monolithicFlat" doc:"The format of the VM's disks."`
	DeploymentOption       string                               `option:"deployment_option" doc:"The id of one of the image's configurations, such as small."`
	Networks               ansible.Defaulted[map[string]string] `option:"networks" default:"{\"VM Network\": \"VM Network\"}" doc:"For each network that the image names, the network or portgroup to use. A key that the image lacks fails the task if one of its networks has no key."`
	Properties             map[string]string                    `option:"properties" doc:"Values for the image's properties, by key. A password, or a value whose key names a secret, is masked."`
	EnableHiddenProperties bool                                 `option:"enable_hidden_properties" default:"false" doc:"Allow values for the properties that the image marks as not for users."`
	InjectOVFEnv           bool                                 `option:"inject_ovf_env" default:"false" doc:"Also give the guest the properties in guestinfo.ovfEnv, which a standalone host does not do by itself. A VM that an earlier run deployed gets that if it is off and does not list that setting."`
	FailOnSpecWarnings     bool                                 `option:"fail_on_spec_warnings" default:"false" doc:"Deploy nothing if vSphere has a warning about the image."`

	PowerOn          ansible.Defaulted[bool] `option:"power_on" default:"true" doc:"Power the VM on, also one that an earlier run deployed. False never powers one off. If the VM has become a template, a given true fails, and the default warns."`
	Wait             bool                    `option:"wait" default:"true" doc:"Wait until vSphere has powered the VM on. False only starts that task, unless wait_for_ip_address is given."`
	WaitForIP        bool                    `option:"wait_for_ip_address" default:"false" doc:"With power_on, wait until the VM reports an address that is not link-local."`
	WaitForIPTimeout int64                   `option:"wait_for_ip_address_timeout" default:"300" min:"0" doc:"How many seconds to wait for an address."`
	TaskTimeout      int64                   `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow one vSphere task, such as the making of the empty VM, or another run's import. It does not limit an upload."`
	Timeout          int64                   `option:"timeout" default:"300" min:"1" doc:"For how many seconds the host may take nothing of an upload, or leave a finished one unanswered."`
	vsphere.Connection
}

// Validate refuses what could not be fetched or sent.
func (o *options) Validate() error {
	o.URL = strings.TrimSpace(o.URL)
	switch {
	case o.OVF == "" && o.URL == "":
		return errors.New("one of ovf, url must not be empty")
	case strings.HasPrefix(o.OVF, "http://") || strings.HasPrefix(o.OVF, "https://"):
		return errors.New("ovf must be a file; give an address as url")
	case o.URL != "" && o.address() == nil:
		return errors.New("url must be a whole URL that starts with http:// or https://")
	case o.Name != "" && strings.TrimSpace(o.Name) == "":
		return errors.New("name must not be only white space")
	}
	problems := []error{controlchars.Check(o)}
	for _, key := range slices.Sorted(maps.Keys(o.Properties)) {
		problems = append(problems, masked.Refuse(fmt.Sprintf("the property %q", key), o.Properties[key]))
	}
	return errors.Join(problems...)
}

// address is nil unless the option url can be fetched.
func (o *options) address() *url.URL {
	address, err := url.Parse(o.URL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

// Subject names the VM, or else the image, in warnings and in the log.
func (o *options) Subject() string {
	if address := o.address(); address != nil {
		return cmp.Or(o.Name, path.Base(address.Path))
	}
	return cmp.Or(o.Name, path.Base(o.OVF))
}

func (o *options) identity(name string) vm.Identity {
	return vm.Identity{Name: name, Folder: optional.Given(o.Folder), Datacenter: o.Datacenter}
}

func (o *options) placement() placement.Options {
	where := placement.Options{Cluster: o.Cluster, ESXiHostname: o.ESXiHostname, Datastore: o.Datastore, Address: o.Hostname, VMLabel: o.Subject()}
	if o.ResourcePool != topPool {
		where.ResourcePool = o.ResourcePool
	}
	for _, name := range slices.Sorted(maps.Values(o.Networks.Value)) {
		where.Networks = append(where.Networks, func(network *inventory.Entity) bool { return vsphere.SameName(name, network.Name) })
	}
	return where
}
