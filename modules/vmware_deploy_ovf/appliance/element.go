package appliance

import (
	"encoding/xml"
	"slices"
	"strings"
)

// element is a piece of well-formed XML that can be moved. It keeps its prefixes, which package xml's encoder does not.
type element struct {
	name       xml.Name
	attributes []xml.Attr
	content    string
}

// elementsIn gives the outermost elements of a text.
func elementsIn(text string) (elements []element) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	var depth int
	var contentStart int64
	for {
		tokenStart := decoder.InputOffset()
		token, _ := decoder.RawToken()
		switch token := token.(type) {
		case nil:
			return elements
		case xml.StartElement:
			if depth++; depth == 1 {
				elements, contentStart = append(elements, element{name: token.Name, attributes: token.Attr}), decoder.InputOffset()
			}
		case xml.EndElement:
			if depth--; depth == 0 {
				elements[len(elements)-1].content = text[contentStart:tokenStart]
			}
		}
	}
}

func (e element) is(names ...string) bool { return slices.Contains(names, e.name.Local) }

func (e element) children() []element { return elementsIn(e.content) }

func (e element) withChildren(children []element) element {
	var content strings.Builder
	for _, child := range children {
		content.WriteString("\n" + child.String())
	}
	e.content = content.String() + "\n"
	return e
}

// attribute ignores the prefix.
func (e element) attribute(name string) string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name && !declaresNamespace(attribute) {
			return attribute.Value
		}
	}
	return ""
}

// withAttribute changes one that the element has.
func (e element) withAttribute(name, value string) element {
	e.attributes = slices.Clone(e.attributes)
	for i, attribute := range e.attributes {
		if attribute.Name.Local == name && !declaresNamespace(attribute) {
			e.attributes[i].Value = value
		}
	}
	return e
}

// outOf gives the element the namespaces that its parent declares, so that it means the same elsewhere.
func (e element) outOf(parent element) element {
	for _, declared := range parent.attributes {
		isOwn := slices.ContainsFunc(e.attributes, func(own xml.Attr) bool { return own.Name == declared.Name })
		if declaresNamespace(declared) && !isOwn {
			e.attributes = append(slices.Clip(e.attributes), declared)
		}
	}
	return e
}

func declaresNamespace(attribute xml.Attr) bool {
	return attribute.Name.Space == "xmlns" || attribute.Name == xml.Name{Local: "xmlns"}
}

func (e element) String() string {
	var text strings.Builder
	text.WriteString("<" + prefixed(e.name))
	for _, attribute := range e.attributes {
		text.WriteString(" " + prefixed(attribute.Name) + `="`)
		_ = xml.EscapeText(&text, []byte(attribute.Value))
		text.WriteString(`"`)
	}
	return text.String() + ">" + e.content + "</" + prefixed(e.name) + ">"
}

func prefixed(name xml.Name) string {
	return strings.TrimPrefix(name.Space+":"+name.Local, ":")
}
