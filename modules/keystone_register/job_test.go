package keystoneregister

import (
	"context"
	"errors"
	"io"
	"testing"

	"settle/pkg/openstack"
)

func TestWhichFailuresStopATry(t *testing.T) {
	refused := errors.New("refused")
	for name, test := range map[string]struct {
		failures []error
		stops    bool
	}{
		"items that are refused":              {[]error{refused, refused}, false},
		"one lost reply":                      {[]error{io.ErrUnexpectedEOF}, false},
		"two lost replies":                    {[]error{io.ErrUnexpectedEOF, io.ErrUnexpectedEOF}, true},
		"a time-out":                          {[]error{context.DeadlineExceeded}, true},
		"a write that could not be read back": {[]error{openstack.UnreadableError{Err: io.ErrUnexpectedEOF}}, true},
	} {
		t.Run(name, func(t *testing.T) {
			j := &job{result: &result{}}
			for _, err := range test.failures {
				j.fail("role r", opCreateRole, err)
			}
			if got := j.stopped(t.Context()); got != test.stops {
				t.Errorf("stopped is %v", got)
			}
		})
	}
}

func TestSummarize(t *testing.T) {
	for name, test := range map[string]struct {
		// Each letter of reasons is one failure's message. The items are a, b and so on.
		reasons, want string
	}{
		"items that failed alike": {"xyx", "a, c: x; b: y"},
		"too many reasons":        {"123456", "a: 1; b: 2; c: 3; d: 4; e: 5; and more; failures lists all 6"},
	} {
		t.Run(name, func(t *testing.T) {
			var failures []failure
			for i, reason := range test.reasons {
				failures = append(failures, failure{Item: string(rune('a' + i)), Msg: string(reason)})
			}
			if got := summarize(failures); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
