package vsphere

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// Dozens of faults hold other faults, each in a member of another name. So this file goes by the members' types.

// reason is the words of a fault that lies within another.
type reason struct {
	// host is the one that it is about, if the outer fault says so.
	host  Ref
	words []string
}

// innerReasons words the faults within a fault. Hosts that have the same reason share a sentence.
func (s *Session) innerReasons(fault types.BaseMethodFault) (parts []string) {
	sharing, texts := lists.Group(s.reasonsIn(reflect.ValueOf(fault), Ref{}), func(inner reason) string { return sentences(inner.words) })
	for _, text := range texts {
		if ofHosts := lists.Keep(sharing[text], func(inner reason) bool { return inner.host.Value != "" }); len(ofHosts) > 0 && text != "" {
			hosts := lists.Map(ofHosts, func(inner reason) string { return cmp.Or(Unescape(s.names[Bare(inner.host)]), inner.host.Value) })
			text = "on " + phrase.List(slices.Compact(hosts)) + ": " + text
		}
		parts = append(parts, text)
	}
	return parts
}

func (s *Session) reasonsIn(value reflect.Value, host Ref) (reasons []reason) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return s.reasonsIn(value.Elem(), host)
	case reflect.Slice:
		for _, item := range value.Seq2() {
			reasons = append(reasons, s.reasonsIn(item, host)...)
		}
	case reflect.Struct:
		return s.reasonsInMembers(value, host)
	default:
	}
	return reasons
}

func (s *Session) reasonsInMembers(value reflect.Value, host Ref) (reasons []reason) {
	switch known := value.Interface().(type) {
	case types.MethodFault:
		// details has worded what every fault has.
		return nil
	case types.LocalizableMessage:
		return []reason{{host, []string{known.Message}}}
	case types.LocalizedMethodFault:
		return []reason{{host, s.wordsOf(known)}}
	case types.NoCompatibleHost:
		for i, fault := range known.Error {
			if len(known.Host) == len(known.Error) {
				host = known.Host[i]
			}
			reasons = append(reasons, reason{host, s.wordsOf(fault)})
		}
		return reasons
	}
	for field, member := range value.Fields() {
		if !field.IsExported() {
			continue
		}
		// The API lists a host before its faults.
		if ref, isRef := member.Interface().(Ref); isRef && ref.Type == KindHost {
			host = ref
		}
		reasons = append(reasons, s.reasonsIn(member, host)...)
	}
	return reasons
}

// wordsOf gives an inner fault's message and details. Its type stands in for a message that the server left out.
func (s *Session) wordsOf(inner types.LocalizedMethodFault) []string {
	if inner.Fault == nil {
		return []string{inner.LocalizedMessage}
	}
	return append([]string{cmp.Or(strings.TrimSpace(inner.LocalizedMessage), TypeName(inner.Fault))}, s.details(inner.Fault)...)
}
