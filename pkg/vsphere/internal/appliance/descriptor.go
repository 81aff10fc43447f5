package appliance

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"settle/pkg/internal/pattern"
)

// Descriptor is an OVF's XML, and the little of it that a client must know. The server reads the rest.
type Descriptor struct {
	Text string
	// Files, Networks and DeploymentOptions are the names that it declares.
	Files, Networks, DeploymentOptions []string
	// Passwords are the keys of the properties that hold one.
	Passwords []string
}

// envelope stands in for govmomi's ovf package, whose tables and patterns every task would build at its start.
type envelope struct {
	XMLName xml.Name `xml:"Envelope"`
	Files   []struct {
		Href string `xml:"href,attr"`
	} `xml:"References>File"`
	Networks []struct {
		Name string `xml:"name,attr"`
	} `xml:"NetworkSection>Network"`
	Options []struct {
		ID string `xml:"id,attr"`
	} `xml:"DeploymentOptionSection>Configuration"`
	Products []struct {
		Class      string `xml:"class,attr"`
		Instance   string `xml:"instance,attr"`
		Properties []struct {
			Key      string `xml:"key,attr"`
			Password string `xml:"password,attr"`
		} `xml:"Property"`
	} `xml:"VirtualSystem>ProductSection"`
	Collection *struct{} `xml:"VirtualSystemCollection"`
}

// deepest is how far elements may nest. Vendors' descriptors stay under 10.
const deepest = 100

var declaredCharset = pattern.Lazy(`^(<\?xml[^>]*\sencoding\s*=\s*["'])[^"']*`)

func parseDescriptor(stored []byte) (Descriptor, error) {
	// The server gets the text in UTF-8, so its first line must say that.
	text := declaredCharset().ReplaceAllString(strings.TrimSpace(decode(stored)), "${1}UTF-8")
	if nestsTooDeep(text) {
		return Descriptor{}, fmt.Errorf("its elements nest more than %d deep, which those of no real descriptor do", deepest)
	}
	var parsed envelope
	if err := xml.NewDecoder(strings.NewReader(text)).Decode(&parsed); errors.Is(err, io.EOF) {
		return Descriptor{}, errors.New("it holds no XML")
	} else if err != nil {
		return Descriptor{}, err
	}
	if parsed.Collection != nil {
		return Descriptor{}, errors.New("it describes a vApp of several VMs, and only a single VM can be deployed")
	}
	descriptor := Descriptor{Text: text}
	for _, file := range parsed.Files {
		if _, err := plainName(file.Href); err != nil {
			return Descriptor{}, err
		}
		descriptor.Files = append(descriptor.Files, file.Href)
	}
	for _, network := range parsed.Networks {
		descriptor.Networks = append(descriptor.Networks, network.Name)
	}
	for _, option := range parsed.Options {
		descriptor.DeploymentOptions = append(descriptor.DeploymentOptions, option.ID)
	}
	for _, product := range parsed.Products {
		for _, property := range product.Properties {
			if property.Password == "true" || property.Password == "1" {
				descriptor.Passwords = append(descriptor.Passwords, PropertyKey(product.Class, property.Key, product.Instance))
			}
		}
	}
	return descriptor, nil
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

// plainName gives the ways to read a reference as the name of a file beside the descriptor: as it is, and as a URL.
// It refuses any other reference, with which an image could have us upload a file that is none of its own.
func plainName(href string) (spellings []string, err error) {
	spellings = []string{strings.TrimPrefix(href, "./")}
	if decoded, err := url.PathUnescape(spellings[0]); err == nil && decoded != spellings[0] {
		spellings = append(spellings, decoded)
	}
	for _, name := range spellings {
		if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\\\x00") {
			return nil, fmt.Errorf("it names the file %q, and an OVF may name only files beside it", href)
		}
	}
	return spellings, nil
}
