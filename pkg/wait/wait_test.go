package wait_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/wait"
	"settle/tests/lab"
)

var errBusy, errDenied = errors.New("busy"), errors.New("denied")

func busy(err error) bool { return !errors.Is(err, errDenied) }

func TestRetryEndsAtTheDeadlineWithTheRealFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := wait.WithDeadline(t.Context(), time.Minute)
		defer cancel()
		started, tries := time.Now(), 0
		err := wait.Retry(ctx, busy, func() error {
			if tries++; time.Since(started) > 50*time.Second {
				<-ctx.Done()
				return ctx.Err()
			}
			return errBusy
		})
		if !errors.Is(err, errBusy) || !wait.Expired(ctx) || time.Since(started) != time.Minute || tries < 25 || tries > 60 {
			t.Errorf("%v after %d tries and %s", err, tries, time.Since(started))
		}
	})
}

func TestAFaultIsForgottenOnceTheServerAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := wait.WithDeadline(t.Context(), time.Minute)
		defer cancel()
		tries := 0
		err := wait.RetryLong(ctx, busy, func(progressed func()) error {
			if tries++; tries == 1 {
				return errBusy
			}
			progressed()
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

type status struct {
	code int
	wait.Delay
}

func (s status) Error() string   { return http.StatusText(s.code) }
func (s status) HTTPStatus() int { return s.code }

func throttled(retryAfter string) error {
	return status{http.StatusTooManyRequests, wait.DelayOf(http.Header{"Retry-After": {retryAfter}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}})}
}

func TestWhenBrieflyGivesUp(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for name, c := range map[string]struct {
		err         error
		least, most time.Duration
		mostTries   int
		words       string
	}{
		"a final answer":             {err: status{code: 403}, mostTries: 1},
		"our own time-out":           {err: context.DeadlineExceeded, mostTries: 1},
		"503":                        {err: status{code: 503}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"504":                        {err: status{code: 504}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"a proxy's 503":              {err: &wait.UnsentError{Err: &wait.TunnelError{Status: 503}, First: true}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"a proxy's 407":              {err: &wait.TunnelError{Status: 407}, mostTries: 1, words: "the proxy's user and password"},
		"a first connection refused": {err: &wait.UnsentError{Err: refused, First: true}, most: time.Second / 2, mostTries: wait.BriefAttempts},
		"a later connection refused": {err: &wait.UnsentError{Err: refused}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"Retry-After in seconds":     {err: throttled("8"), least: 16 * time.Second, most: 17 * time.Second, mostTries: 3},
		"Retry-After as a date":      {err: throttled("Mon, 01 Jan 2001 00:00:20 GMT"), least: 20 * time.Second, most: 21 * time.Second, mostTries: 2},
		"Retry-After of an hour":     {err: throttled("3600"), mostTries: 1, words: "not to be called again for 1h0m0s"},
		"Retry-After that overflows": {err: throttled("9223372036854775807"), mostTries: 1},
		"Retry-After that is junk":   {err: throttled("soon"), least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started, tries := time.Now(), 0
				got := wait.Briefly(t.Context(), wait.Transient, func() error { tries++; return c.err })
				took := time.Since(started)
				if !errors.Is(got, c.err) || !strings.Contains(got.Error(), c.words) || tries > c.mostTries || took < c.least || took > c.most {
					t.Errorf("got %v after %d tries and %s", got, tries, took)
				}
			})
		})
	}
}

func TestTheLastLookOutlivesTheDeadlineAndSaysWhatWasSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sighting wait.Sighting
		sighting.Note("Pending")
		ctx, stop := wait.WithDeadline(t.Context(), time.Minute)
		defer stop()
		<-ctx.Done()
		look, cancel := wait.LastLook(ctx)
		defer cancel()
		<-look.Done()
		want := "the server stopped answering during the wait: the server did not answer in time. Last seen 1m5s ago, at 2000-01-01T00:00:00Z: Pending"
		if got := sighting.Lost(look.Err()).Error(); got != want {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnAbandonedResendIsNotReportedAsTheEarlierRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tries := 0
		err := wait.Resend(ctx, busy, func() error {
			if tries++; tries == 1 {
				return errBusy
			}
			cancel()
			return ctx.Err()
		})
		if !wait.Abandoned(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCleanupOutlivesItsRunForALimitedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		cleanup, cancel := wait.Cleanup(run)
		defer cancel()
		started := time.Now()
		<-cleanup.Done()
		if took := time.Since(started); took != time.Minute+wait.CleanupTime || wait.Expired(run) {
			t.Errorf("it lasted %s", took)
		}
	})
}

func TestHugeSecondsDoNotOverflow(t *testing.T) {
	if wait.Seconds(int64(1)<<62) < 24*time.Hour || wait.Seconds(0.5) != 500*time.Millisecond {
		t.Error(wait.Seconds(int64(1)<<62), wait.Seconds(0.5))
	}
}

func TestRealNetworkFaults(t *testing.T) {
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stall" {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	})
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	for _, c := range []struct {
		url, words                    string
		transient, notSent, abandoned bool
	}{
		{"http://" + lab.Address(lab.Ports(t)), "refused the connection", true, true, false},
		{plain.URL, "was lost", true, false, false},
		{plain.URL + "/stall", "did not answer in time", true, false, true},
		{secure.URL, "give its CA in ca_cert", false, true, false},
		{strings.Replace(plain.URL, "http", "https", 1), "does not speak TLS", false, true, false},
	} {
		client := http.Client{Transport: &http.Transport{}}
		if c.abandoned {
			client.Timeout = 200 * time.Millisecond
		}
		_, err := client.Get(c.url)
		err = wait.Explain(err)
		if !strings.Contains(err.Error(), c.words) || wait.Transient(err) != c.transient || wait.NotSent(err) != c.notSent || wait.Abandoned(err) != c.abandoned {
			t.Errorf("%s: %v: transient %v, not sent %v, abandoned %v", c.url, err, wait.Transient(err), wait.NotSent(err), wait.Abandoned(err))
		}
	}
}

func TestConflictsAreRetriedForALimitedTime(t *testing.T) {
	for name, c := range map[string]struct {
		conflicts  int
		then, want error
	}{
		"they pass":              {conflicts: 3},
		"another error ends it":  {3, errDenied, errDenied},
		"they outlast the limit": {conflicts: 1000, want: errBusy},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started, tries := time.Now(), 0
				err := wait.RetryConflicts(t.Context(), time.Minute, busy, func() error {
					if tries++; tries <= c.conflicts {
						return errBusy
					}
					return c.then
				})
				if !errors.Is(err, c.want) || time.Since(started) > time.Minute+2*time.Second {
					t.Errorf("got %v after %d tries and %s", err, tries, time.Since(started))
				}
			})
		})
	}
}

func TestWhichErrorsProveThatNothingWasApplied(t *testing.T) {
	for err, want := range map[error]bool{
		status{code: 403}: true, status{code: 302}: true, &wait.UnsentError{Err: io.EOF}: true,
		status{code: 200}: false, status{code: 503}: false, io.EOF: false, context.Canceled: false, nil: false,
	} {
		if wait.NotApplied(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}

func TestAFaultKnownByItsTextStaysTransientWhenExplained(t *testing.T) {
	for _, err := range []error{
		errors.New("http: server closed idle connection"),
		errors.New("http2: client connection lost"),
		&net.OpError{Op: "remote error", Err: errors.New("tls: bad record MAC")},
	} {
		if explained := wait.Explain(err); !strings.Contains(explained.Error(), "was lost") || !wait.Transient(explained) {
			t.Errorf("%v: %v", err, explained)
		}
	}
}
