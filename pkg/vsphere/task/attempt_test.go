package task

import (
	"context"
	"errors"
	"testing"

	"settle/pkg/ansible"
)

func TestWhatIsBelievedOfARead(t *testing.T) {
	const none, part, full, unsettled = ansible.NoEffect, ansible.PartialEffect, ansible.FullEffect, ansible.Effect(-1)
	for name, c := range map[string]struct {
		attempt Attempt
		// believed is for a read that shows no effect, a part, and the full one.
		believed [3]ansible.Effect
	}{
		"no task runs":                  {Attempt{}, [3]ansible.Effect{none, part, full}},
		"the server is silent":          {Attempt{State: Running, Silent: true}, [3]ansible.Effect{unsettled, unsettled, unsettled}},
		"it runs":                       {Attempt{State: Running}, [3]ansible.Effect{unsettled, unsettled, full}},
		"it runs, and may look done":    {Attempt{State: Running, ShowsEarly: true}, [3]ansible.Effect{unsettled, unsettled, unsettled}},
		"it is forgotten":               {Attempt{State: Forgotten}, [3]ansible.Effect{unsettled, part, full}},
		"it failed":                     {Attempt{State: Failed}, [3]ansible.Effect{none, part, full}},
		"it failed, and may look whole": {Attempt{State: Failed, ShowsEarly: true}, [3]ansible.Effect{none, part, part}},
	} {
		for i, shown := range []ansible.Effect{none, part, full} {
			got, err := c.attempt.Believe(t.Context(), func(context.Context) (ansible.Effect, error) { return shown, nil })
			if errors.Is(err, ErrUnsettled) {
				got = unsettled
			}
			if got != c.believed[i] {
				t.Errorf("%s: a read that shows %d gives %d, %v", name, shown, got, err)
			}
		}
	}
}
