package lab

import (
	"sync"
	"time"
)

// busyClock adds up the time in which any work goes on, so that work which overlaps counts once.
type busyClock struct {
	mu     sync.Mutex
	active int
	since  time.Time
	total  time.Duration
}

func (c *busyClock) track() (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active++; c.active == 1 {
		c.since = time.Now()
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.active--; c.active == 0 {
			c.total += time.Since(c.since)
		}
	}
}

func (c *busyClock) read() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}
