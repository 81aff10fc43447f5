package guest

import (
	"fmt"
	"reflect"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// unsendable reports whether the API's XML cannot carry a character. The encoder would put another in its place.
func unsendable(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == '\ufffe' || r == '\uffff' || string(r) == vsphere.Blank
}

// unsendableTexts finds the options, at any depth, whose text holds such a character.
func unsendableTexts(path string, value reflect.Value) (problems []ansible.Problem) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return unsendableTexts(path, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			problems = append(problems, unsendableTexts(fmt.Sprintf("%s[%d]", path, i), value.Index(i))...)
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			if name, _, _ := strings.Cut(field.Tag.Get("option"), ","); name != "" {
				problems = append(problems, unsendableTexts(strings.TrimPrefix(path+"."+name, "."), value.FieldByIndex(field.Index))...)
			}
		}
	case reflect.String:
		for _, r := range value.String() {
			if unsendable(r) {
				return []ansible.Problem{{Path: path, Text: fmt.Sprintf("%s holds the control character %U, which vSphere cannot take", path, r)}}
			}
		}
	default:
	}
	return problems
}
