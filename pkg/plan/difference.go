package plan

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
)

// Difference is one row of a diff. Before is nil for something to add, and After for something to remove.
type Difference struct {
	Option        string
	Before, After any
	// Device names what the option's entry in a list was matched with, where the values do not.
	Device string
	// Unsure says that the object may meet the option after all.
	Unsure bool
	// EachStep shows every value that the option has on the way, so that a cycle is seen.
	EachStep bool
}

// Differences collects the rows of one write.
type Differences []Difference

// Add records a difference.
func (d *Differences) Add(option string, before, after any) {
	*d = append(*d, Difference{Option: option, Before: before, After: after})
}

// Creation gives the rows of an object that a write makes, with what it then has.
func Creation(facts map[string]any) Differences {
	rows := Differences{{Option: "state", Before: "absent", After: "present"}}
	for name, value := range facts {
		rows.Add(name, nil, value)
	}
	return rows
}

// Removal gives the rows of an object that a write removes, with what it had.
func Removal(facts map[string]any) Differences {
	rows := Creation(facts)
	for i, row := range rows {
		rows[i].Before, rows[i].After = row.After, row.Before
	}
	return rows
}

// Differs reports whether an option is given and is not met, and if so records it.
func Differs[T comparable](d *Differences, option string, wanted *T, current T) bool {
	if wanted == nil || *wanted == current {
		return false
	}
	d.Add(option, current, *wanted)
	return true
}

// Setting gives the value that a write must send for an option with a default, or nil, and records the difference.
// current is nil for a new object, and only that gets the default.
func Setting[T comparable](d *Differences, option string, wanted ansible.Defaulted[T], current *T) *T {
	if current == nil {
		d.Add(option, nil, wanted.Value)
	} else if !wanted.Given || !Differs(d, option, &wanted.Value, *current) {
		return nil
	}
	return &wanted.Value
}

// Diff gives the two sides of --diff, by option.
func Diff(rows ...Difference) (before, after map[string]any) {
	before, after = map[string]any{}, map[string]any{}
	for _, row := range rows {
		if row.Device != "" {
			entry, _, _ := strings.Cut(row.Option, ".")
			before[entry], after[entry] = row.Device, row.Device
		}
		earlier, repeated := after[row.Option]
		if !repeated && row.Before != nil {
			before[row.Option] = row.Before
		}
		switch {
		case repeated && row.EachStep:
			after[row.Option] = fmt.Sprintf("%v, then %v", earlier, row.After)
		case row.After != nil:
			after[row.Option] = row.After
		}
	}
	return before, after
}

func differencesOf(writes []Write) (rows []Difference) {
	for _, write := range writes {
		rows = append(rows, write.Differences...)
	}
	return rows
}
