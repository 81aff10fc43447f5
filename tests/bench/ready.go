package main

import (
	"path/filepath"
	"strings"
	"time"

	"settle/tests/lab"
)

// startWaiting starts a module, and returns once its log has the phrase that many times.
// finish times the rest of its run, which must succeed.
func startWaiting(t lab.T, module string, args lab.Args, phrase string, times int) (finish func() time.Duration) {
	log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	binary := lab.Spawn(t, module, args.With(lab.Args{"log_file": log, "_ansible_verbosity": 3}))
	lab.Eventually(t, "the module waits", func() bool { return strings.Count(lab.ReadFile(t, log), phrase) >= times })
	return func() time.Duration {
		ready := time.Now()
		result := binary.Result(t)
		delay := time.Since(ready)
		result.Expect(t, lab.Args{"failed": false})
		return delay
	}
}
