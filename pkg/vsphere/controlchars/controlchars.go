// Package controlchars finds the control characters in a module's options, which the vSphere API cannot carry.
package controlchars

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// Problems finds the options, at any depth, whose text holds a character that cannot be sent.
func Problems(options any) []ansible.Problem {
	return problemsIn("", reflect.ValueOf(options))
}

// Check is Problems as one error, for a Validate method.
func Check(options any) error {
	var all []error
	for _, problem := range Problems(options) {
		all = append(all, errors.New(problem.Text))
	}
	return errors.Join(all...)
}

// unsendable reports whether the API's XML cannot carry a character. The encoder would put another in its place.
func unsendable(r rune) bool {
	return vsphere.ForbiddenInXML(r) || string(r) == vsphere.Blank
}

func problemsIn(path string, value reflect.Value) (problems []ansible.Problem) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return problemsIn(path, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			problems = append(problems, problemsIn(fmt.Sprintf("%s[%d]", path, i), value.Index(i))...)
		}
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			problems = slices.Concat(problems, problemsIn(path, key), problemsIn(path+"."+key.String(), value.MapIndex(key)))
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(value.Type()) {
			if name, _, _ := strings.Cut(field.Tag.Get("option"), ","); name != "" {
				problems = append(problems, problemsIn(strings.TrimPrefix(path+"."+name, "."), value.FieldByIndex(field.Index))...)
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
