package appliance

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// vSphere makes a vApp of a collection, which takes vCenter, DRS and more privileges, and which only wraps a lone VM.
// So such a descriptor is rewritten as that of the VM.

const (
	systemElement     = "VirtualSystem"
	collectionElement = "VirtualSystemCollection"
	productElement    = "ProductSection"
	propertyElement   = "Property"
)

// VApp is what a descriptor had around its VM.
type VApp struct {
	// HadResources says that it had reservations or limits, which belong to a pool and so are left out.
	HadResources bool
	// sources has, for each of the VM's properties whose value was ${name}, the key of the vApp's property of that name.
	sources map[string]string
	// copied is how many bytes those properties have added.
	copied int
}

// Complete adds to a task's properties those of the VM that take their values from them.
func (v VApp) Complete(properties map[string]string) map[string]string {
	complete := maps.Clone(properties)
	for key, source := range v.sources {
		_, isGiven := properties[key]
		if value, hasSource := properties[source]; hasSource && !isGiven {
			complete[key] = value
		}
	}
	return complete
}

// unwrap puts a descriptor's only VM in the place of its collection.
func (v *VApp) unwrap(text string) (string, error) {
	v.sources = map[string]string{}
	root := elementsIn(text)[0]
	root = root.withChildren(v.unwrapAll(root.children()))
	if v.copied > largestText {
		return "", fmt.Errorf("its VM refers to more than %d MiB of the vApp's properties, which no real one does", largestText>>20)
	}
	return xml.Header + root.String(), nil
}

// unwrapAll replaces each collection among the elements by its VM, if it has one.
func (v *VApp) unwrapAll(elements []element) (unwrapped []element) {
	for _, outer := range elements {
		if !outer.is(collectionElement) {
			unwrapped = append(unwrapped, outer)
			continue
		}
		members := v.unwrapAll(outer.children())
		if at := slices.IndexFunc(members, func(member element) bool { return member.is(systemElement) }); at >= 0 {
			unwrapped = append(unwrapped, v.bequeath(members, members[at].outOf(outer)))
		}
	}
	return unwrapped
}

// bequeath gives a VM the sections of its collection. Where it has its own, that counts.
func (v *VApp) bequeath(members []element, system element) element {
	sections, offered := system.children(), propertiesByName(members)
	for i, section := range sections {
		if section.is(productElement) {
			sections[i] = v.resolve(section, offered)
		}
	}
	own := len(sections)
	for _, member := range members {
		twin := slices.IndexFunc(sections[:own], func(section element) bool {
			return section.is(member.name.Local) && keyIn(section, "") == keyIn(member, "")
		})
		switch {
		case member.is(systemElement, "Info", "Name", "StartupSection"):
		case member.is("ResourceAllocationSection"):
			v.HadResources = true
		case twin < 0 || member.is("EulaSection"):
			sections = append(sections, member)
		case member.is(productElement):
			sections[twin] = withPropertiesOf(sections[twin], member)
		}
	}
	return system.withChildren(sections)
}

func keyIn(product element, key string) string {
	return PropertyKey(product.attribute("class"), key, product.attribute("instance"))
}

// keyedProperty is a property with its section and its whole key.
type keyedProperty struct {
	property, product element
	key               string
}

// propertiesByName has each property under its whole key, and under its short one if that is free.
func propertiesByName(sections []element) map[string]keyedProperty {
	named := map[string]keyedProperty{}
	for _, product := range sections {
		for _, property := range propertiesOf(product) {
			short := property.attribute("key")
			keyed := keyedProperty{property, product, keyIn(product, short)}
			named[keyed.key] = keyed
			if _, taken := named[short]; !taken {
				named[short] = keyed
			}
		}
	}
	return named
}

func propertiesOf(section element) []element {
	if !section.is(productElement) {
		return nil
	}
	return slices.DeleteFunc(section.children(), func(child element) bool { return !child.is(propertyElement) })
}

// resolve replaces each property whose value is ${name} by a copy of that one, with its type and its default.
func (v *VApp) resolve(product element, offered map[string]keyedProperty) element {
	children := product.children()
	for i, child := range children {
		name, opens := strings.CutPrefix(child.attribute("value"), "${")
		name, closes := strings.CutSuffix(name, "}")
		if source, found := offered[name]; child.is(propertyElement) && opens && closes && found && v.copied <= largestText {
			key := child.attribute("key")
			children[i], v.sources[keyIn(product, key)] = source.property.outOf(source.product).withAttribute("key", key), source.key
			v.copied += len(children[i].String())
		}
	}
	return product.withChildren(children)
}

// withPropertiesOf joins two sections of one class and instance, since a VM may have only one.
func withPropertiesOf(product, other element) element {
	taken, children := map[string]bool{}, product.children()
	for _, property := range propertiesOf(product) {
		taken[property.attribute("key")] = true
	}
	for _, property := range propertiesOf(other) {
		if !taken[property.attribute("key")] {
			children = append(children, property)
		}
	}
	return product.outOf(other).withChildren(children)
}
