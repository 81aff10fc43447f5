package appliance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"settle/pkg/web"
)

// nearby is the longest way forward that is cheaper to read through than to ask for anew.
const nearby = 1 << 20

// cursor reads a file at any position, through one stream at a time. After a passing fault it goes on where it was.
type cursor struct {
	ctx  context.Context
	open opener

	position int64
	// current is nil until the first read, and after a fault. Its start is the place of its next byte.
	current *stream
	// size is what the first stream announced, and cannotJump says that the file has been seen to start over.
	size       int64
	cannotJump bool
}

// Seek lets package tar jump over a member. It reads nothing.
func (c *cursor) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekStart:
		c.position = offset
	case io.SeekCurrent:
		c.position += offset
	default:
		return 0, errors.ErrUnsupported
	}
	return c.position, nil
}

func (c *cursor) Read(buffer []byte) (count int, err error) {
	ended := false
	err = web.RetryRead(c.ctx, web.Transient, func() error {
		count, err = c.readOnce(buffer)
		ended = err == io.EOF //nolint:errorlint // A wrapped EOF is a failure.
		if err == nil || ended {
			return nil
		}
		_ = c.Close()
		if count > 0 {
			// The next read meets the fault again, if it lasts.
			return nil
		}
		return err
	})
	c.position += int64(count)
	if ended {
		return count, io.EOF
	}
	return count, err
}

func (c *cursor) readOnce(buffer []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	if c.current == nil || c.current.start > c.position || c.position-c.current.start > nearby && !c.cannotJump {
		if err := c.reopen(); err != nil {
			return 0, err
		}
	}
	for c.current.start < c.position {
		skipped, err := io.CopyN(io.Discard, c.current, min(c.position-c.current.start, nearby))
		c.current.start += skipped
		if err := cmp.Or(err, context.Cause(c.ctx)); err != nil {
			return 0, err
		}
	}
	count, err := c.current.Read(buffer)
	c.current.start += int64(count)
	return count, err
}

func (c *cursor) reopen() error {
	_ = c.Close()
	opened, err := c.open(c.ctx, c.position)
	if err != nil {
		return err
	}
	if c.size > 0 && opened.size >= 0 && opened.size != c.size {
		_ = opened.Close()
		return fmt.Errorf("the file changed from %d to %d bytes while it was read", c.size, opened.size)
	}
	c.current, c.size, c.cannotJump = &opened, max(c.size, opened.size), c.cannotJump || opened.start < c.position
	return nil
}

// Close ends the stream. A later read opens another.
func (c *cursor) Close() error {
	if c.current == nil {
		return nil
	}
	defer func() { c.current = nil }()
	return c.current.Close()
}
