package vmwareguestcustomattributes

import (
	"errors"
	"fmt"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/sendable"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/settings"
)

type options struct {
	vm.Identity
	State      string      `option:"state" default:"present" choices:"present,absent" doc:"With present the values are set, and with absent they are cleared."`
	Attributes []attribute `option:"attributes" doc:"The attributes. Others are kept. Of two entries with one name, the last counts."`
	vsphere.Connection
}

type attribute struct {
	Name  string  `option:"name,required" doc:"The attribute's name."`
	Value *string `option:"value" doc:"Its value, with state present. Left out, the attribute is only defined, and the VM keeps its value. An empty one clears it. It is masked if the name is that of a secret."`
}

// Validate refuses what vSphere could not store, and a masked value from a result.
func (o *options) Validate() error {
	problems := []error{o.Identity.Validate(), sendable.Check(o)}
	for _, wanted := range o.Attributes {
		if o.State == "present" && wanted.Value != nil {
			problems = append(problems, settings.RefuseMask(fmt.Sprintf("the attribute %q", wanted.Name), *wanted.Value))
		}
	}
	return errors.Join(problems...)
}

// Validate refuses an empty name, which a template with an unset variable easily gives.
func (a *attribute) Validate() error {
	if strings.TrimSpace(a.Name) == "" {
		return errors.New("name must not be empty")
	}
	return nil
}
