package change

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
)

// Err gives every problem in one message, or nil if there is none.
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
	if i := slices.IndexFunc(s.Problems, func(problem Problem) bool { return problem.Cause != "" }); i >= 0 {
		return ansible.Diagnose(err, s.Problems[i].Cause, nil)
	}
	return err
}

// NeedsPowerOff reports whether powering off would solve one of the problems.
func (s Set) NeedsPowerOff() bool {
	return slices.ContainsFunc(s.Problems, func(problem Problem) bool { return problem.NeedsPowerOff })
}

// Plans reports whether one of the writes has that op.
func (s Set) Plans(op string) bool {
	return slices.ContainsFunc(s.Writes, func(write Write) bool { return write.Op == op })
}

// Removed lists the differences that the writes remove, in order.
func Removed(writes []Write) (all []Difference) {
	for _, write := range writes {
		all = append(all, write.Differences...)
	}
	return all
}

// Diff gives what the writes change, by option, for --diff. Power shows each state on the way, so that a cycle is seen.
func Diff(writes []Write) (before, after map[string]any) {
	before, after = map[string]any{}, map[string]any{}
	for _, found := range Removed(writes) {
		if found.Device != "" {
			entry, _, _ := strings.Cut(found.Option, ".")
			before[entry], after[entry] = found.Device, found.Device
		}
		earlier, repeated := after[found.Option]
		if !repeated && found.Before != nil {
			before[found.Option] = found.Before
		}
		switch {
		case repeated && found.Option == OpPower:
			after[found.Option] = fmt.Sprintf("%v, then %v", earlier, found.After)
		case found.After != nil:
			after[found.Option] = found.After
		}
	}
	return before, after
}
