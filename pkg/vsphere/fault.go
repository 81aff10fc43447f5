package vsphere

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/phrase"
)

// sessionObjectGone is our own kind for a ManagedObjectNotFound that names a collector or a filter. Those end
// with their session, so it says nothing of the task or the VM that was watched.
const sessionObjectGone = "SessionObjectGone"

// mostSentences bounds the message of a fault that has another reason for each host of a large cluster.
const mostSentences = 32

// Fault is vSphere's own refusal of a call, or a task's error.
type Fault struct {
	// Kind is the fault's type in the API, such as NoPermission.
	Kind    string
	Message string
}

func (f *Fault) Error() string { return f.Message }

// IsFault reports whether err is a fault of one of those kinds.
func IsFault(err error, kinds ...string) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && slices.Contains(kinds, fault.Kind)
}

// IsGone reports whether err says that an object does not exist.
func IsGone(err error) bool {
	return IsFault(err, "ManagedObjectNotFound")
}

// FaultOf words a fault that a reply holds as data: the server's summary, and then the details that hold the real reason.
func (s *Session) FaultOf(fault types.LocalizedMethodFault) error {
	kind, parts := "Fault", []string{fault.LocalizedMessage}
	if fault.Fault != nil {
		kind, parts = kindOf(fault.Fault), append(parts, s.details(fault.Fault)...)
	}
	if text := sentences(parts); text != "" {
		return &Fault{kind, text + " (" + kind + ")"}
	}
	return &Fault{kind, kind}
}

// sentences joins the parts, but for those that an earlier one holds.
func sentences(parts []string) string {
	var kept []string
	for _, part := range parts {
		part = strings.TrimRight(strings.Join(strings.Fields(part), " "), ".")
		if part != "" && !strings.Contains(strings.Join(kept, " "), part) {
			kept = append(kept, part)
		}
	}
	return phrase.Abridge(kept, "; ", mostSentences)
}

func kindOf(fault types.BaseMethodFault) string {
	missing, is := fault.(*types.ManagedObjectNotFound)
	if is && slices.Contains([]string{"PropertyCollector", "PropertyFilter", "EventHistoryCollector"}, missing.Obj.Type) {
		return sessionObjectGone
	}
	return TypeName(fault)
}

// soapFault words a fault that is the whole reply.
func (s *Session) soapFault(sent *soap.Fault) error {
	detail := soap.WrapSoapFault(sent).(interface{ Fault() types.BaseMethodFault }).Fault()
	return s.FaultOf(types.LocalizedMethodFault{Fault: detail, LocalizedMessage: sent.String})
}

func (s *Session) details(fault types.BaseMethodFault) []string {
	var parts []string
	for _, message := range fault.GetMethodFault().FaultMessage {
		parts = append(parts, message.Message)
	}
	if cause := fault.GetMethodFault().FaultCause; cause != nil {
		parts = append(parts, s.wordsOf(*cause)...)
	}
	switch fault := fault.(type) {
	case *types.NoPermission:
		if fault.PrivilegeId != "" && fault.Object != nil {
			parts = append(parts, s.lacks(*fault.Object, fault.PrivilegeId))
		} else if fault.PrivilegeId != "" && len(fault.MissingPrivileges) == 0 {
			parts = append(parts, s.Username()+" lacks the privilege "+fault.PrivilegeId)
		}
		for _, missing := range fault.MissingPrivileges {
			parts = append(parts, s.lacks(missing.Entity, missing.PrivilegeIds...))
		}
	case *types.SystemError:
		parts = append(parts, fault.Reason)
	case types.BaseInvalidArgument:
		parts = append(parts, fault.GetInvalidArgument().InvalidProperty)
	case types.BaseInvalidVmConfig:
		parts = append(parts, fault.GetInvalidVmConfig().Property)
	}
	return append(parts, s.innerReasons(fault)...)
}

func (s *Session) lacks(object Ref, privileges ...string) string {
	label := object.Value
	if name, known := s.names[object]; known {
		label = fmt.Sprintf("%s (%s)", Unescape(name), object.Value)
	}
	return fmt.Sprintf("%s lacks the privilege %s on %s %s", s.Username(), strings.Join(privileges, ", "), object.Type, label)
}

// Transient makes it a web.TransientError.
func (f *Fault) Transient() bool {
	return IsFault(f, "NotAuthenticated", "HostCommunication", "RequestCanceled", sessionObjectGone)
}

// IsAnswer makes it a wait.Answer.
func (*Fault) IsAnswer() {}

// NotApplied makes it a web.NotAppliedError. After these four, vCenter itself does not know how far the host got.
func (f *Fault) NotApplied() bool {
	return !IsFault(f, "HostCommunication", "SystemError", "Timedout", "RequestCanceled")
}
