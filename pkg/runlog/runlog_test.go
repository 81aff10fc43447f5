package runlog_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/runlog"
)

func TestAStateIsLoggedOnceAndRepeatedByTheHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		ctx, stop := runlog.Start(t.Context(), &out, "module", false, strings.NewReplacer("secret", "***").Replace)
		runlog.About(ctx, "web1")
		runlog.State(ctx, "secret")
		runlog.State(ctx, "secret")
		time.Sleep(runlog.HeartbeatInterval + time.Second)
		stop()
		const rest = " module=module object=web1 state=***\n"
		lines := slices.Collect(strings.Lines(out.String()))
		if len(lines) != 2 || !strings.HasSuffix(lines[0], "msg=waiting"+rest) || !strings.HasSuffix(lines[1], `msg="still running"`+rest) {
			t.Errorf("got %s", &out)
		}
	})
}
