package plain

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"

	"settle/pkg/vsphere"
)

// element is a value as the server sent it. govmomi's structs cannot tell a number that is unset from one that is
// zero, so they only say here which members a type has.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

// schemaTypes are the simple types that a property of any type can have, and that are not text.
var schemaTypes = map[string]reflect.Type{
	"boolean": reflect.TypeFor[bool](), "dateTime": reflect.TypeFor[time.Time](),
	"byte": reflect.TypeFor[int64](), "short": reflect.TypeFor[int64](), "int": reflect.TypeFor[int64](), "long": reflect.TypeFor[int64](),
	"float": reflect.TypeFor[float64](), "double": reflect.TypeFor[float64](),
}

// typeAttributes gives xsi:type, which names the value's type, and the bare type, which names a reference's target.
func (e element) typeAttributes() (ofValue, ofTarget string) {
	for _, attribute := range e.Attrs {
		switch {
		case attribute.Name.Local != "type":
		case attribute.Name.Space == "":
			ofTarget = attribute.Value
		default:
			ofValue = attribute.Value[strings.LastIndex(attribute.Value, ":")+1:]
		}
	}
	return ofValue, ofTarget
}

// actualType is the type that the element names, or else the declared one.
func (e element) actualType(declared reflect.Type) reflect.Type {
	name, _ := e.typeAttributes()
	if simple, known := schemaTypes[name]; known {
		return simple
	}
	if name == "" && declared.Kind() == reflect.Interface {
		name = strings.TrimPrefix(declared.Name(), "Base")
	}
	if named, known := types.TypeFunc()(name); known {
		declared = named
	}
	if declared.Kind() == reflect.Pointer {
		return declared.Elem()
	}
	return declared
}

// value gives the element as plain data.
func (e element) value(declared reflect.Type) any {
	kind, text := e.actualType(declared), strings.TrimSpace(e.Text)
	switch blank := reflect.Zero(kind); {
	case kind == reflect.TypeFor[vsphere.Ref]():
		_, target := e.typeAttributes()
		return Link{Type: target, Value: text}
	case kind == reflect.TypeFor[time.Time]():
		if moment, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return moment.UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
		}
	case kind.Kind() == reflect.Struct && strings.HasPrefix(kind.Name(), "ArrayOf"):
		return member(kind.Field(0).Type, e.Children)
	case kind.Kind() == reflect.Struct:
		return e.members(kind)
	case kind.Kind() == reflect.Bool:
		return text == "true" || text == "1"
	case blank.CanInt():
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number
		}
	case blank.CanFloat():
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return e.Text
}

func (e element) members(kind reflect.Type) map[string]any {
	sent := map[string][]element{}
	for _, child := range e.Children {
		sent[child.XMLName.Local] = append(sent[child.XMLName.Local], child)
	}
	members := map[string]any{TypeKey: kind.Name()}
	for name, field := range vsphere.Members(kind) {
		members[name] = member(field.Type, sent[name])
	}
	return members
}

// member gives the value of a member from the elements that were sent for it: nil, one value, or a list.
func member(declared reflect.Type, sent []element) any {
	if declared == reflect.TypeFor[types.ByteSlice]() {
		declared = reflect.TypeFor[[]int8]()
	}
	// Other bytes come as one text, in base 64.
	if declared.Kind() == reflect.Slice && declared.Elem().Kind() != reflect.Uint8 {
		items := make([]any, len(sent))
		for i, item := range sent {
			items[i] = item.value(declared.Elem())
		}
		return items
	}
	if len(sent) == 0 {
		return nil
	}
	return sent[0].value(declared)
}
