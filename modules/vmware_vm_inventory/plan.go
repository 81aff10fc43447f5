package vmwarevminventory

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/settings"
)

const (
	statePath      = "runtime.connectionState"
	attributesPath = "customValue"
	// configuredPath is a small property that every VM with a configuration has.
	configuredPath = "config.template"
)

// plan says what to read of each VM, and what of that becomes a variable.
type plan struct {
	// all makes every property a variable, and shown those that it lists.
	all   bool
	shown []string
	// attributes makes each custom attribute a variable.
	attributes bool
	// subproperties are whole paths from the VM.
	subproperties []route
	// reserved are the paths that no attribute may take.
	reserved []string
	// asked is what the server is asked for. It is empty for all.
	asked []string
}

// route is a path in two parts: what the server gives as one property, and the rest.
type route struct {
	path, property string
	rest           []string
}

func routeTo(kind, path string) (_ route, members []string) {
	names := strings.Split(path, ".")
	length, members := plain.ReadablePrefix(kind, names)
	return route{path, strings.Join(names[:length], "."), names[length:]}, members
}

func planFor(want *options) (plan, error) {
	var p plan
	var problems []error
	properties := slices.Clone(want.Properties)
	for _, entry := range want.Subproperties {
		property, elements := strings.TrimSpace(entry.Property), nic.Words(entry.Subelements)
		if len(elements) == 0 {
			properties = append(properties, property)
		} else {
			properties = lists.Keep(properties, func(other string) bool { return other != property })
		}
		for _, element := range elements {
			found, members := routeTo(vsphere.KindVM, property+"."+element)
			if len(members) > 0 {
				problems = append(problems, misspelt("subproperties", found, members))
			}
			p.subproperties = append(p.subproperties, found)
		}
	}
	if len(properties) == 0 && len(p.subproperties) == 0 {
		properties = []string{"name"}
	}
	for _, path := range properties {
		switch path = strings.TrimSpace(path); path {
		case "all":
			p.all = true
		case attributesPath:
			p.attributes = true
		default:
			p.shown, problems = append(p.shown, path), append(problems, checkProperty(path))
		}
	}
	p.shown = append(p.shown, statePath)
	p.reserved = append(slices.Clone(p.shown), addressPath)
	for _, subproperty := range p.subproperties {
		p.reserved = append(p.reserved, subproperty.path)
	}
	if p.all {
		p.reserved = append(p.reserved, plain.PropertyNames(vsphere.KindVM)...)
	} else {
		p.asked = p.needs(want.WithPath)
	}
	p.shown = settings.SecretsLast(p.shown)
	return p, errors.Join(problems...)
}

func (p plan) needs(withPath bool) []string {
	paths := slices.Concat(p.shown, []string{"name", configuredPath})
	for _, subproperty := range p.subproperties {
		paths = append(paths, subproperty.property)
	}
	if p.attributes {
		paths = append(paths, attributesPath)
	}
	if withPath {
		paths = append(paths, listing.PlacePaths()...)
	}
	return paths
}

func checkProperty(path string) error {
	// The server alone knows what follows the key of a list's item, as in config.hardware.device[4000].macAddress.
	beforeKey, _, _ := strings.Cut(path, "[")
	found, members := routeTo(vsphere.KindVM, beforeKey)
	switch {
	case len(found.rest) == 0:
		return nil
	case len(members) > 0:
		return misspelt("properties", found, members)
	}
	return fmt.Errorf("properties: vSphere cannot read below %s; if that is a reference or a list, "+
		"give it in subproperties, with the subelement %s",
		found.property, strings.Join(found.rest, "."))
}

func misspelt(option string, found route, members []string) error {
	near := strings.TrimPrefix(found.property+"."+phrase.Nearest(found.rest[0], members), ".")
	return fmt.Errorf("%s: a VM has no %s%s", option, found.path, phrase.HintAt(near).Aside())
}

// reasonToSkip says why a VM cannot be a host, or is empty.
func reasonToSkip(object plain.Object) string {
	state, _ := valueAt(object, statePath).(string)
	broken := false
	for _, err := range object.Withheld {
		broken = broken || !vsphere.IsFault(err, "NoPermission")
	}
	switch {
	case state != "" && state != "connected":
		return "they are " + state
	case broken || state == "" && len(object.Withheld) > 0:
		return listing.Unread(object.Withheld)
	case valueAt(object, configuredPath) == nil:
		return "they have no configuration yet, as while they are being made"
	}
	return ""
}
