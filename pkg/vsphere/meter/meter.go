// Package meter reports the progress of a transfer.
package meter

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"settle/pkg/runlog"
)

// Meter counts the bytes of one or more files against their total.
type Meter struct {
	// Action starts each report, as in "upload 45%".
	Action string
	Total  int64

	done atomic.Int64
}

// Done is how many bytes have been read.
func (m *Meter) Done() int64 { return m.done.Load() }

// Percent is safe to call while a file is read.
func (m *Meter) Percent() int32 {
	return int32(min(100, 100*m.done.Load()/max(m.Total, 1)))
}

// Reader counts a file that follows that many bytes of the whole. A file that is read again is not counted twice.
func (m *Meter) Reader(ctx context.Context, file io.Reader, after int64) io.Reader {
	m.done.Store(after)
	return &reader{ctx: ctx, meter: m, file: file, reported: -1}
}

type reader struct {
	ctx      context.Context
	meter    *Meter
	file     io.Reader
	reported int32
}

func (r *reader) Read(buffer []byte) (int, error) {
	count, err := r.file.Read(buffer)
	r.meter.done.Add(int64(count))
	if percent := r.meter.Percent(); percent != r.reported {
		r.reported = percent
		runlog.State(r.ctx, fmt.Sprintf("%s %d%%", r.meter.Action, percent))
	}
	return count, err
}
