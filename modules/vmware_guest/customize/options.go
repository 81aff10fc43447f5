// Package customize builds the specification that sets up a guest's name and addresses at its next start,
// from the options or from one that vCenter has saved.
package customize

import (
	"maps"
	"reflect"
	"slices"

	"settle/pkg/vsphere/vm/nic"
)

// OptionExistingVM is the option that asks to customize a VM that exists.
const OptionExistingVM = "customization.existing_vm"

// Customization is the customization option.
type Customization struct {
	ExistingVM *bool    `option:"existing_vm" doc:"Customize a VM that exists, which must be off. This happens on every run, unless a customization is still pending."`
	Hostname   string   `option:"hostname" doc:"The guest's name. Up to its first dot it takes letters, digits and hyphens, and for Windows at most 15, which must not all be digits. Left out, it is made from the VM's, and a longer one is refused with joindomain and otherwise cut."`
	Domain     string   `option:"domain" doc:"The DNS domain, which also leads the search list."`
	DNSServers []string `option:"dns_servers" doc:"The DNS servers."`
	DNSSuffix  []string `option:"dns_suffix" doc:"The DNS search list."`
	Timezone   string   `option:"timezone" doc:"For Linux a name such as Europe/Paris, and for Windows an index such as 105."`

	HWClockUTC *bool  `option:"hwclockUTC" doc:"For Linux, whether the hardware clock is in UTC."`
	ScriptText string `option:"script_text" doc:"For Linux, a script to run before and after customization."`

	Password            string   `option:"password,secret" doc:"For Windows, the administrator's password."`
	Autologon           *bool    `option:"autologon" doc:"For Windows, whether the administrator is logged on after customization. Needs password."`
	AutologonCount      *int32   `option:"autologoncount" min:"0" doc:"For Windows, how many times. Left out, once."`
	FullName            string   `option:"fullname" doc:"For Windows, the owner's name. Left out, it is Administrator."`
	OrgName             string   `option:"orgname" doc:"For Windows, the organization. Left out, it is ACME."`
	ProductID           string   `option:"productid" doc:"For Windows, the product key."`
	JoinDomain          string   `option:"joindomain" doc:"For Windows, the domain to join. Needs domainadmin and domainadminpassword."`
	DomainAdmin         string   `option:"domainadmin" doc:"For Windows, the user who joins the domain."`
	DomainAdminPassword string   `option:"domainadminpassword,secret" doc:"For Windows, that user's password."`
	DomainOU            string   `option:"domain_ou" doc:"For Windows, the organizational unit to join. Needs vCenter 8.0 U2."`
	JoinWorkgroup       string   `option:"joinworkgroup" doc:"For Windows, the workgroup to join instead of a domain."`
	RunOnce             []string `option:"runonce" doc:"For Windows, commands to run at the first logon."`
}

// Validate reads the DNS lists.
func (c *Customization) Validate() (err error) {
	if len(c.DNSSuffix) > 0 {
		c.DNSSuffix = nic.Words(c.DNSSuffix)
	}
	if len(c.DNSServers) > 0 {
		c.DNSServers, err = nic.ReadIPList("dns_servers", c.DNSServers)
	}
	return err
}

// windowsKeys lists the given options that only Windows has.
func (c *Customization) windowsKeys() []string {
	given := map[string]bool{
		"password": c.Password != "", "autologon": c.Autologon != nil, "autologoncount": c.AutologonCount != nil,
		"fullname": c.FullName != "", "orgname": c.OrgName != "", "productid": c.ProductID != "", "runonce": len(c.RunOnce) > 0,
		"joindomain": c.JoinDomain != "", "domainadmin": c.DomainAdmin != "", "domainadminpassword": c.DomainAdminPassword != "",
		"domain_ou": c.DomainOU != "", "joinworkgroup": c.JoinWorkgroup != "",
	}
	maps.DeleteFunc(given, func(_ string, isGiven bool) bool { return !isGiven })
	return slices.Sorted(maps.Keys(given))
}

// Options are what decides on a guest customization.
type Options struct {
	Customization Customization
	// Saved names a specification in vCenter, and Skip says never to customize.
	Saved string
	Skip  bool
	// Networks must have been through nic.ReadAddresses.
	Networks []nic.Network
	// Name and GuestID are what the VM is to have. Empty ones stand for those of the target.
	Name, GuestID string
	// IsTemplate says that the VM is to become a template.
	IsTemplate bool
	// HasBadValues says that a value for the guest was given, but was left unset because it is bad.
	HasBadValues bool
}

// DescribesGuest reports whether the options say how to set up the guest.
func (o Options) DescribesGuest() bool {
	return o.Saved != "" || o.HasBadValues || saysAnything(o.Customization, nic.AddressesOf(o.Networks))
}

// saysAnything reports whether any value for the guest is given.
func saysAnything(values Customization, addresses []nic.Addresses) bool {
	values.ExistingVM = nil
	return !reflect.ValueOf(values).IsZero() || slices.ContainsFunc(addresses, nic.Addresses.Given)
}
