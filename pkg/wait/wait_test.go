package wait_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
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

func TestWhenBrieflyGivesUp(t *testing.T) {
	for err, want := range map[error]int{nil: 1, errDenied: 1, context.DeadlineExceeded: 1, errBusy: wait.BriefAttempts} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			if got := wait.Briefly(t.Context(), busy, func() error { tries++; return err }); !errors.Is(got, err) || tries != want {
				t.Errorf("%v: got %v after %d tries", err, got, tries)
			}
		})
	}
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
