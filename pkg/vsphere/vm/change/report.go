package change

import (
	"errors"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/plan"
)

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
