package appliance

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/xml"

	"settle/pkg/lists"
	"settle/pkg/pattern"
)

// Descriptor is an OVF's XML, and the little of it that a client must know. The server reads the rest.
type Descriptor struct {
	Text  string
	Files []Reference
	// Networks and DeploymentOptions are the names that it declares.
	Networks, DeploymentOptions []string
	// Passwords are the keys of the properties that hold one.
	Passwords []string
	// VApp is zero unless the VM was in a collection. Text has the VM alone.
	VApp VApp
}

// Reference is a file as a descriptor declares it. The sizes are left as text, since it is the server that judges them.
type Reference struct {
	Href      string `xml:"href,attr"`
	Size      string `xml:"size,attr"`
	ChunkSize string `xml:"chunkSize,attr"`
}

// envelope reads only what we need. ovf.Envelope would refuse a size, a device or a boolean that is for the server to
// judge, take a page that is no Envelope, and miss the VMs of a nested collection.
type envelope struct {
	XMLName  xml.Name        `xml:"Envelope"`
	Files    []Reference     `xml:"References>File"`
	Networks []network       `xml:"NetworkSection>Network"`
	Options  []configuration `xml:"DeploymentOptionSection>Configuration"`
	collection
}

type network struct {
	Name string `xml:"name,attr"`
}

type configuration struct {
	ID string `xml:"id,attr"`
}

// collection is what the envelope or a vApp holds.
type collection struct {
	Systems []struct {
		Products []struct {
			Class      string `xml:"class,attr"`
			Instance   string `xml:"instance,attr"`
			Properties []struct {
				Key      string `xml:"key,attr"`
				Password string `xml:"password,attr"`
			} `xml:"Property"`
		} `xml:"ProductSection"`
	} `xml:"VirtualSystem"`
	Collections []collection `xml:"VirtualSystemCollection"`
}

func (c collection) countVMs() int {
	count := len(c.Systems)
	for _, inner := range c.Collections {
		count += inner.countVMs()
	}
	return count
}

// deepest is how far elements may nest. Vendors' descriptors stay under 10.
const deepest = 100

var declaration = pattern.Lazy(`^\s*<\?xml\s[^>]*>`)

func parseDescriptor(stored []byte) (Descriptor, error) {
	// The server gets the text in UTF-8, so its declaration must not name the encoding that it was stored in.
	text := declaration().ReplaceAllString(decode(stored), `<?xml version="1.0" encoding="UTF-8"?>`)
	if nestsTooDeep(text) {
		return Descriptor{}, fmt.Errorf("its elements nest more than %d deep, which those of no real descriptor do", deepest)
	}
	parsed, err := parseEnvelope(text)
	if err != nil {
		return Descriptor{}, err
	}
	descriptor := Descriptor{Text: text, Files: parsed.Files}
	if len(parsed.Collections) > 0 {
		if count := parsed.countVMs(); count == 0 {
			return Descriptor{}, errors.New("it describes a vApp that holds no VM")
		} else if count > 1 {
			return Descriptor{}, fmt.Errorf("it describes a vApp of %d VMs, and only a single VM can be deployed; export each VM by itself", count)
		}
		if descriptor.Text, err = descriptor.VApp.unwrap(text); err != nil {
			return Descriptor{}, err
		}
		if parsed, err = parseEnvelope(descriptor.Text); err != nil {
			return Descriptor{}, err
		}
	}
	descriptor.Networks = lists.Map(parsed.Networks, func(listed network) string { return listed.Name })
	descriptor.DeploymentOptions = lists.Map(parsed.Options, func(option configuration) string { return option.ID })
	descriptor.Passwords = parsed.passwords()
	return descriptor, nil
}

func parseEnvelope(text string) (parsed envelope, err error) {
	if err = xml.NewDecoder(strings.NewReader(text)).Decode(&parsed); errors.Is(err, io.EOF) {
		err = errors.New("it holds no XML")
	}
	return parsed, err
}

func (e envelope) passwords() (keys []string) {
	for _, system := range e.Systems {
		for _, product := range system.Products {
			for _, property := range product.Properties {
				if isPassword, _ := strconv.ParseBool(strings.TrimSpace(property.Password)); isPassword {
					keys = append(keys, PropertyKey(product.Class, property.Key, product.Instance))
				}
			}
		}
	}
	return keys
}

// nestsTooDeep leaves a syntax error to the parse that follows.
func nestsTooDeep(text string) bool {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for depth := 0; depth <= deepest; {
		switch token, _ := decoder.Token(); token.(type) {
		case nil:
			return false
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
	}
	return true
}

// PropertyKey is a property's whole key, as in class.key.instance.
func PropertyKey(class, key, instance string) string {
	return strings.Join(slices.DeleteFunc([]string{class, key, instance}, func(part string) bool { return part == "" }), ".")
}
