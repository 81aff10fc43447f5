package runlog

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// firstLineAfter keeps a quick task silent.
	firstLineAfter = 2 * time.Second
	linesApart     = 5 * time.Second
	longestLine    = 200
)

type consoleKey struct{}

type console struct {
	subject string
	mask    func(string) string
	show    func(string)
	changed chan struct{}

	mu    sync.Mutex
	state string
	// milestone has not been shown yet, and shown is the state that was shown last.
	milestone, shown string
}

// StartConsole returns a context whose states go to show, a few lines a minute, until stop is called.
// A state follows subject. Each line passes through mask, and has no control characters.
func StartConsole(ctx context.Context, subject string, mask func(string) string, show func(line string)) (_ context.Context, stop func()) {
	current := &console{subject: subject, mask: mask, show: show, changed: make(chan struct{}, 1)}
	began, done := time.Now(), make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() { current.follow(done) })
	return context.WithValue(ctx, consoleKey{}, current), func() {
		close(done)
		showing.Wait()
		// The last step ends the task, so no line would ever be due for it.
		if current.hasMilestone() && time.Since(began) >= firstLineAfter {
			show(current.takeNews())
		}
	}
}

// Milestone records a step that is done, in words that name its object, such as "OSD 7 is back (3 of 12)". The console
// shows the latest one before any state, since the next wait has usually begun by the time that a line is due.
func Milestone(ctx context.Context, text string) {
	From(ctx).Info("reached", "milestone", text)
	updateConsole(ctx, func(c *console) { c.milestone, c.state = text, "" })
}

func updateConsole(ctx context.Context, update func(*console)) {
	current, ok := ctx.Value(consoleKey{}).(*console)
	if !ok {
		return
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	update(current)
	select {
	case current.changed <- struct{}{}:
	default:
	}
}

func (c *console) follow(done <-chan struct{}) {
	began := time.Now()
	heartbeat := time.NewTimer(HeartbeatInterval)
	for pause := firstLineAfter; ; pause = linesApart {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		text := c.takeNews()
		for text == "" {
			select {
			case <-done:
				return
			case <-c.changed:
				text = c.takeNews()
			case <-heartbeat.C:
				text = c.heartbeat(time.Since(began))
			}
		}
		c.show(text)
		heartbeat.Reset(HeartbeatInterval)
	}
}

func (c *console) hasMilestone() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.milestone != ""
}

// takeNews returns what has not been shown yet, if anything.
func (c *console) takeNews() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.milestone != "" {
		news := c.milestone
		c.milestone, c.shown = "", ""
		return c.printable(news)
	}
	if c.state == c.shown {
		return ""
	}
	c.shown = c.state
	return c.about(c.printable(c.state))
}

func (c *console) heartbeat(running time.Duration) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.about(fmt.Sprintf("%s (%s so far)", cmp.Or(c.printable(c.state), "still running"), running.Round(time.Second)))
}

func (c *console) about(state string) string {
	if state == "" {
		return ""
	}
	// A wait that may be about any of several objects names its own.
	subject := c.printable(c.subject) + ": "
	return subject + strings.TrimPrefix(state, subject)
}

// printable makes a server's text one short line. It masks first, since a secret that was cut or respaced would not be found.
func (c *console) printable(text string) string {
	words := strings.FieldsFunc(c.mask(text), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longestLine {
		return string(line[:longestLine]) + "..."
	}
	return string(line)
}
