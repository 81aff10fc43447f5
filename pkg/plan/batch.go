package plan

import (
	"context"
	"errors"
	"maps"

	"settle/pkg/ansible"
)

// Batch is a task with many items, of which one may fail while the others go ahead. Its diff shows only the writes
// that have succeeded, over all its items. A row overrides an earlier one on each side that it has.
type Batch struct {
	Run *ansible.Run
	// Note hears how each write has ended, and is what makes a failure known.
	Note func(Write, error)

	before, after map[string]any
}

// ConvergeItem is Converge within a batch. A write that fails does not end it, and only ErrAgain makes it plan again.
// It may be called from a write of another item.
func ConvergeItem[S any](ctx context.Context, batch *Batch, read func(context.Context) (S, error), plan func(S) (Plan, error)) error {
	return converge(ctx, &engine{run: batch.Run, batch: batch}, read, plan)
}

// Changed reports whether the diff has any row.
func (b *Batch) Changed() bool { return b.before != nil }

func (b *Batch) applyAll(ctx context.Context, writes []Write, apply func(context.Context, Write) error) error {
	for _, write := range writes {
		err := apply(ctx, write)
		if errors.Is(err, ErrAgain) {
			return err
		}
		if err == nil && len(write.Differences) > 0 {
			b.show(write.Differences)
		}
		b.Note(write, err)
	}
	return nil
}

func (b *Batch) show(rows []Difference) {
	if !b.Changed() {
		b.before, b.after = map[string]any{}, map[string]any{}
	}
	before, after := Diff(rows...)
	maps.Copy(b.before, before)
	maps.Copy(b.after, after)
	// The run gets copies, since it may have to report while the job goes on.
	b.Run.SetDiff(maps.Clone(b.before), maps.Clone(b.after))
}
