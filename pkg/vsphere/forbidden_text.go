package vsphere

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/pattern"
)

// vSphere puts what it stores into its replies unchecked, so one bad byte in a VM's notes could fail every read of it.
// This file replaces such text on the way in, and keeps the replacement from going back out.

const replacement = string(unicode.ReplacementChar)

var characterReference = pattern.Lazy(`&#(x[[:xdigit:]]+|[0-9]+);`)

// ForbiddenInXML reports whether XML 1.0 has no way to carry a character.
func ForbiddenInXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == '\ufffe' || r == '\uffff' || !utf8.ValidRune(r)
}

// hasForbidden spares most replies the copies that replaceForbidden makes.
func hasForbidden(reply []byte) bool {
	return !utf8.Valid(reply) || bytes.ContainsFunc(reply, ForbiddenInXML) ||
		slices.ContainsFunc(characterReference().FindAll(reply, -1), isForbiddenReference)
}

// replaceForbidden puts U+FFFD for each byte that is not UTF-8, each forbidden character and each reference to one.
func replaceForbidden(reply []byte) []byte {
	reply = bytes.Map(func(r rune) rune {
		if ForbiddenInXML(r) {
			return unicode.ReplacementChar
		}
		return r
	}, reply)
	return characterReference().ReplaceAllFunc(reply, func(reference []byte) []byte {
		if isForbiddenReference(reference) {
			return []byte(replacement)
		}
		return reference
	})
}

func isForbiddenReference(reference []byte) bool {
	digits, base := string(reference[len("&#"):len(reference)-1]), 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseInt(digits, base, 32)
	return err != nil || ForbiddenInXML(rune(code))
}

// RefuseReplacedText fails for a write that holds U+FFFD, if this session has put that into a reply. The text may have
// come from the reply, or from an earlier task's result, and would overwrite the original.
func (s *Session) RefuseReplacedText(request any) error {
	if !s.replacedText {
		return nil
	}
	path := pathToReplacement(reflect.ValueOf(request))
	if path == nil {
		return nil
	}
	return fmt.Errorf("%s would write U+FFFD in %s, where it stands for bytes that vSphere holds and its API cannot carry; "+
		"give that text without it, or correct the text in vSphere", TypeName(request), strings.Join(path, "."))
}

// pathToReplacement gives the API's names of the members that lead to the first text with U+FFFD, or nil.
func pathToReplacement(value reflect.Value) []string {
	switch value.Kind() {
	case reflect.String:
		if strings.Contains(value.String(), replacement) {
			return []string{}
		}
	case reflect.Pointer, reflect.Interface:
		return pathToReplacement(value.Elem())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			if path := pathToReplacement(item); path != nil {
				return path
			}
		}
	case reflect.Struct:
		for name, field := range Members(value.Type()) {
			if path := pathToReplacement(value.FieldByIndex(field.Index)); path != nil && !isNotStored(value.Interface(), name) {
				return append([]string{name}, path...)
			}
		}
	default:
	}
	return nil
}

// isNotStored reports whether vSphere keeps no text of a member: it words a device itself, and removes one by its key.
func isNotStored(owner any, member string) bool {
	spec, isSpec := owner.(types.VirtualDeviceConfigSpec)
	return member == "deviceInfo" || isSpec && spec.Operation == types.VirtualDeviceConfigSpecOperationRemove
}
