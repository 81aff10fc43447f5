package plan

import (
	"context"
	"errors"

	"settle/pkg/ansible"
	"settle/pkg/lists"
)

// Batch is a task with many items, of which one may fail while the others go ahead. Its diff shows only the writes
// that have succeeded, over all its items. Of several rows with one option, the last stands.
type Batch struct {
	Run *ansible.Run
	// Note hears how each write has ended, and is what makes a failure known.
	Note func(Write, error)

	made []Difference
}

// ConvergeItem is Converge within a batch. A write that fails does not end it, and only ErrAgain makes it plan again.
// It may be called from a write of another item.
func ConvergeItem[S any](ctx context.Context, batch *Batch, read func(context.Context) (S, error), plan func(S) (Plan, error)) error {
	return converge(ctx, &engine{run: batch.Run, batch: batch}, read, plan)
}

// Changed reports whether the diff has any row.
func (b *Batch) Changed() bool { return len(b.made) > 0 }

func (b *Batch) applyAll(ctx context.Context, writes []Write, apply func(context.Context, Write) error) error {
	defer b.showDiff()
	for _, write := range writes {
		err := apply(ctx, write)
		if errors.Is(err, ErrAgain) {
			return err
		}
		if err == nil {
			b.made = append(b.made, write.Differences...)
		}
		b.Note(write, err)
	}
	return nil
}

func (b *Batch) showDiff() {
	if b.Changed() {
		b.Run.SetDiff(Diff(lists.LastOfEach(b.made, func(row Difference) string { return row.Option })...))
	}
}
