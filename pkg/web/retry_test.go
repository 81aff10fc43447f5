package web_test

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

	"settle/pkg/clock"
	"settle/pkg/web"
	"settle/tests/lab"
)

var errBusy, errDenied = errors.New("busy"), errors.New("denied")

func busy(err error) bool { return !errors.Is(err, errDenied) }

func TestRetryEndsAtTheDeadlineWithTheRealFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := clock.WithDeadline(t.Context(), time.Minute)
		defer cancel()
		started, tries := time.Now(), 0
		err := web.Retry(ctx, busy, func() error {
			if tries++; time.Since(started) > 50*time.Second {
				<-ctx.Done()
				return ctx.Err()
			}
			return errBusy
		})
		if !errors.Is(err, errBusy) || !clock.Expired(ctx) || time.Since(started) != time.Minute || tries < 25 || tries > 60 {
			t.Errorf("%v after %d tries and %s", err, tries, time.Since(started))
		}
	})
}

func TestAFaultIsForgottenOnceTheServerAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := clock.WithDeadline(t.Context(), time.Minute)
		defer cancel()
		tries := 0
		err := web.RetryLong(ctx, busy, func(progressed func()) error {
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

func throttled(retryAfter string) error {
	return web.NewStatusError(http.StatusTooManyRequests, http.Header{"Retry-After": {retryAfter}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}, "slow down")
}

func TestWhenAReadGivesUp(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for name, c := range map[string]struct {
		err         error
		least, most time.Duration
		mostTries   int
		words       string
	}{
		"a final answer":             {err: &web.StatusError{Code: 403}, mostTries: 1},
		"our own time-out":           {err: context.DeadlineExceeded, mostTries: 1},
		"503":                        {err: &web.StatusError{Code: 503}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"504":                        {err: &web.StatusError{Code: 504}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"a proxy's 503":              {err: &web.UnsentError{Err: &web.TunnelError{Status: 503}, First: true}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"a proxy's 407":              {err: &web.TunnelError{Status: 407}, mostTries: 1, words: "the proxy's user and password"},
		"a first connection refused": {err: &web.UnsentError{Err: refused, First: true}, most: time.Second / 2, mostTries: web.BriefAttempts},
		"a later connection refused": {err: &web.UnsentError{Err: refused}, least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
		"Retry-After in seconds":     {err: throttled("8"), least: 16 * time.Second, most: 17 * time.Second, mostTries: 3},
		"Retry-After as a date":      {err: throttled("Mon, 01 Jan 2001 00:00:20 GMT"), least: 20 * time.Second, most: 21 * time.Second, mostTries: 2},
		"Retry-After of an hour":     {err: throttled("3600"), mostTries: 1, words: "not to be called again for 1h0m0s"},
		"Retry-After that overflows": {err: throttled("9223372036854775807"), mostTries: 1},
		"Retry-After that is junk":   {err: throttled("soon"), least: 15 * time.Second, most: 17 * time.Second, mostTries: 25},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started, tries := time.Now(), 0
				got := web.RetryRead(t.Context(), web.Transient, func() error { tries++; return c.err })
				took := time.Since(started)
				if !errors.Is(got, c.err) || !strings.Contains(got.Error(), c.words) || tries > c.mostTries || took < c.least || took > c.most {
					t.Errorf("got %v after %d tries and %s", got, tries, took)
				}
			})
		})
	}
}

func TestAnAbandonedResendIsNotReportedAsTheEarlierRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tries := 0
		err := web.ResendWrite(ctx, busy, func() error {
			if tries++; tries == 1 {
				return errBusy
			}
			cancel()
			return ctx.Err()
		})
		if !web.Abandoned(err) {
			t.Errorf("got %v", err)
		}
	})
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
		err = web.Explain(err)
		if !strings.Contains(err.Error(), c.words) || web.Transient(err) != c.transient || web.NotSent(err) != c.notSent || web.Abandoned(err) != c.abandoned {
			t.Errorf("%s: %v: transient %v, not sent %v, abandoned %v", c.url, err, web.Transient(err), web.NotSent(err), web.Abandoned(err))
		}
	}
}

func TestWhichErrorsProveThatNothingWasApplied(t *testing.T) {
	for err, want := range map[error]bool{
		&web.StatusError{Code: 403}: true, &web.StatusError{Code: 302}: true, &web.UnsentError{Err: io.EOF}: true,
		&web.StatusError{Code: 200}: false, &web.StatusError{Code: 503}: false, io.EOF: false, context.Canceled: false, nil: false,
	} {
		if web.NotApplied(err) != want {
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
		if explained := web.Explain(err); !strings.Contains(explained.Error(), "was lost") || !web.Transient(explained) {
			t.Errorf("%v: %v", err, explained)
		}
	}
}
