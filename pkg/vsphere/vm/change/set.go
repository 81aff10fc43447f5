package change

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/vmread"
)

// Set is what one concern would change. It is complete only when it has no Needs, and may be applied only if it has no Problems.
type Set struct {
	// Spec is this concern's part of a reconfiguration, or of a new VM's configuration, and Differences are what Spec removes.
	Spec        types.VirtualMachineConfigSpec
	Differences plan.Differences
	// Writes are the calls that this concern makes by itself.
	Writes   []Write
	Problems []Problem
	Warnings []string
	// Drift has the differences that nothing removes. Each has a warning too.
	Drift []plan.Difference
	Needs Needs
}

// Words gives a difference as a clause.
func Words(d plan.Difference) string {
	return fmt.Sprintf("%s is %s where the task gives %s", d.Option, valueWords(d.Before), valueWords(d.After))
}

// Problem is a reason to write nothing.
type Problem struct {
	// Text completes the sentence that Option begins. Without an Option it is the whole sentence.
	Option, Text string
	// NeedsPowerOff says that powering off would solve it.
	NeedsPowerOff bool
	// Missing says that the option names something that does not exist, and that an earlier task may make. See Set.Err.
	Missing bool
	// CreationOnly says that the VM could have met the option only when it was made.
	CreationOnly bool
	// Cause is the failure's diagnosis.cause, if it has one.
	Cause string
}

// Sentence words the problem.
func (p Problem) Sentence() string {
	return strings.TrimSpace(p.Option + " " + p.Text)
}

// Write is one call that changes something.
type Write struct {
	// Op and Target name it in the result. An empty Target stands for the VM's path.
	Op, Target string
	// Request is the call, such as a *types.PowerOnVM_Task.
	Request any
	// Differences are what the write removes.
	Differences []plan.Difference
	// Changes is the write's part of vmware_guest's result of that name.
	Changes map[string]any
	// WaitBefore and WaitAfter are optional waits around the write.
	WaitBefore, WaitAfter *Goal
	// Deferred says that the request can be made only from the VM as the earlier writes leave it, and may then not be needed.
	Deferred bool
	// GrowsDisks marks the deferred write that gives attached files their sizes.
	GrowsDisks bool
	// Procedure is optional, and makes a write that is more than a Request to the VM. It calls the ledger itself.
	Procedure func(context.Context) error
}

// Differ records a difference. Power shows each state on the way, so that a cycle is seen.
func (s *Set) Differ(option string, before, after any) {
	s.Differences = append(s.Differences, plan.Difference{Option: option, Before: before, After: after, EachStep: option == OpPower})
}

// Add appends a write, and moves to it the differences that have been recorded since the last one.
func (s *Set) Add(write Write) {
	write.Differences, s.Differences = slices.Concat(s.Differences, write.Differences), nil
	s.Writes = append(s.Writes, write)
}

// Refuse records a problem. Its text completes the sentence "<option> ...".
func (s *Set) Refuse(option, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Option: option, Text: fmt.Sprintf(format, args...)})
}

// RefuseMissing is Refuse for something that does not exist, and that an earlier task may make.
func (s *Set) RefuseMissing(option, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Option: option, Text: fmt.Sprintf(format, args...), Missing: true})
}

// RefuseCreationOnly is Refuse for an option that the VM could have met only when it was made.
func (s *Set) RefuseCreationOnly(option, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Option: option, Text: fmt.Sprintf(format, args...), CreationOnly: true})
}

// RefuseOutOfTouch refuses a VM that vSphere cannot reach, with its connection's state as the cause.
// It replaces the other problems, which rest on what vSphere last saw.
func (s *Set) RefuseOutOfTouch(target Target) {
	state := vmread.OutOfTouch(target.VM)
	s.Problems = []Problem{{Cause: state, Text: fmt.Sprintf(
		"%s is %s, so vSphere cannot change it, or tell its power; check its host and datastores, and run the task again",
		target.Path, state)}}
}

// NeedOff refuses a change that vSphere makes only to a VM that is off.
func (s *Set) NeedOff(target Target, option string) {
	s.NeedOffSince(target, option, "")
}

// NeedOffSince is NeedOff with the reason, such as "hotadd_cpu is off", why the change cannot be made while the VM runs.
func (s *Set) NeedOffSince(target Target, option, reason string) {
	if target.Power == Off {
		return
	}
	text := "cannot change while the VM is " + PowerWords(target.Power)
	if reason != "" {
		text += ", since " + reason
	}
	s.Problems = append(s.Problems, Problem{Option: option, Text: text, NeedsPowerOff: true})
}

// Warn records a warning.
func (s *Set) Warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// Drifts records and warns of a difference that nothing removes.
func (s *Set) Drifts(target Target, found plan.Difference, advice string) {
	s.Drift = append(s.Drift, found)
	s.Warn("%s differs from the VM %s, which has %s where the task gives %s. %s",
		found.Option, target.Path, valueWords(found.Before), valueWords(found.After), advice)
}

// valueWords gives a text whole, since a secret that is cut short would no longer be masked.
func valueWords(value any) string {
	switch value := value.(type) {
	case nil:
		return "none"
	case string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

// Merge joins sets in order. Their lists are joined, those in Spec too. Of any other field of Spec or Needs,
// the last value that is set wins. The next plan asks again for what has lost.
func Merge(sets ...Set) Set {
	var all Set
	for _, set := range sets {
		mergeFields(&all.Spec, set.Spec)
		all.Differences = append(all.Differences, set.Differences...)
		all.Writes = append(all.Writes, set.Writes...)
		all.Problems = append(all.Problems, set.Problems...)
		all.Warnings = append(all.Warnings, set.Warnings...)
		all.Drift = append(all.Drift, set.Drift...)
		mergeFields(&all.Needs, set.Needs)
	}
	return all
}

// Include merges another set into this one.
func (s *Set) Include(other Set) {
	*s = Merge(*s, other)
}

func mergeFields[T any](whole *T, part T) {
	into, from := reflect.ValueOf(whole).Elem(), reflect.ValueOf(&part).Elem()
	for i := range from.NumField() {
		switch value := from.Field(i); {
		case value.IsZero():
		case value.Kind() == reflect.Slice:
			into.Field(i).Set(reflect.AppendSlice(into.Field(i), value))
		default:
			into.Field(i).Set(value)
		}
	}
}

// notShown has a type of its own, so that no text of a user's equals it.
type notShown string

// NotShown is the Before of a value that vSphere takes and never gives back. Its write leaves no trace on the VM.
const NotShown notShown = "(not shown)"

// IsNotShown reports whether a difference is that of such a value.
func IsNotShown(found plan.Difference) bool {
	return found.Before == NotShown
}

// Err gives every problem in one message, or nil if there is none. It is marked as ansible.Missing if all are such.
func (s Set) Err() error {
	var texts []string
	for _, problem := range s.Problems {
		if text := problem.Sentence(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	err := errors.New(strings.Join(texts, "; "))
	if !slices.ContainsFunc(s.Problems, func(problem Problem) bool { return !problem.Missing }) {
		return ansible.Missing(err)
	}
	if i := slices.IndexFunc(s.Problems, func(problem Problem) bool { return problem.Cause != "" }); i >= 0 {
		return ansible.Diagnose(err, s.Problems[i].Cause, nil)
	}
	return err
}

// NeedsPowerOff reports whether powering off would solve one of the problems.
func (s Set) NeedsPowerOff() bool {
	return slices.ContainsFunc(s.Problems, func(problem Problem) bool { return problem.NeedsPowerOff })
}

// WouldWrite reports whether the set has a write, or would have one but for a problem.
func (s Set) WouldWrite() bool {
	return len(s.Writes) > 0 || len(s.Problems) > 0
}

// Plans reports whether one of the writes has that op.
func (s Set) Plans(op string) bool {
	return slices.ContainsFunc(s.Writes, func(write Write) bool { return write.Op == op })
}

// Removed lists the differences that the writes remove, in order.
func Removed(writes []Write) (all []plan.Difference) {
	for _, write := range writes {
		all = append(all, write.Differences...)
	}
	return all
}
