package wait

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/web"
)

// LastLookTime is how long a wait that has ended may read, to explain why. With a logout that makes 10 s.
const LastLookTime = 5 * time.Second

// LastLook returns the context for all that a wait reads after its deadline. A server that does not answer
// within it is the cause of the time-out, whatever was seen before.
func LastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if isCancelled(ctx) {
		// Someone is waiting for this process to end.
		return context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	}
	return context.WithTimeout(context.WithoutCancel(ctx), LastLookTime)
}

// Sighting is the last thing that a wait saw, and when. A diagnosis embeds it.
type Sighting struct {
	State string    `json:"last_seen,omitempty"`
	At    time.Time `json:"last_seen_at,omitzero"`
}

// Note records what the server has just said.
func (s *Sighting) Note(state string) {
	s.State, s.At = state, time.Now().UTC().Truncate(time.Second)
}

// Lost words a wait whose server stopped answering. err is the failure of the last look.
func (s Sighting) Lost(err error) error {
	if s.At.IsZero() {
		return fmt.Errorf("the wait ended with no answer from the server: %w", web.Explain(err))
	}
	return fmt.Errorf("the server stopped answering during the wait: %w. Last seen %s ago, at %s: %s",
		web.Explain(err), time.Since(s.At).Truncate(time.Second), s.At.Format(time.RFC3339), s.State)
}
