package conformance

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"
)

// Trials of all cases overlap, so that some keep the cores busy while others sit out a timer.
// go test's own limit cannot tell the two apart.
var (
	// working has a slot for each trial that needs the processor. Even those spend much of their time waiting for a server.
	working = newSlots(min(6*runtime.GOMAXPROCS(0), 24))
	// extra has as many slots again, which are given out only while a core is idle.
	extra, idleTime = newSlots(cap(working)), make(chan func())
	// underWay also counts the trials that sit out a timer, which need only memory and sockets.
	underWay = newSlots(128)
)

type slots chan struct{}

func newSlots(count int) slots { return make(slots, count) }

// take waits for a slot. Calling release again does nothing.
func (s slots) take() (release func()) {
	s <- struct{}{}
	return s.releaser()
}

func (s slots) releaser() func() { return sync.OnceFunc(func() { <-s }) }

// startWorking waits for a working slot, or for an extra one.
func startWorking() (stop func()) {
	select {
	case working <- struct{}{}:
		return working.releaser()
	case stop = <-idleTime:
		return stop
	}
}

// offerIdleTime lets more trials work while those that do are in short pauses, such as the one before a retry.
func offerIdleTime() {
	for range time.Tick(25 * time.Millisecond) {
		if release := extra.take(); !coreIsIdle() || !offer(release) {
			release()
		}
	}
}

func offer(release func()) (taken bool) {
	select {
	case idleTime <- release:
		return true
	default:
		return false
	}
}

// coreIsIdle asks Linux how many threads want to run. The caller's is one of them.
func coreIsIdle() bool {
	load, _ := os.ReadFile("/proc/loadavg")
	var average float64
	var runnable int
	_, err := fmt.Sscanf(string(load), "%f %f %f %d/", &average, &average, &average, &runnable)
	return err == nil && runnable <= runtime.GOMAXPROCS(0)
}

// crew runs the trials of one case side by side.
type crew struct {
	sync.WaitGroup
	t     *testing.T
	suite *suite
	slots slots
}

func newCrew(t *testing.T, s *suite, size int) *crew {
	return &crew{t: t, suite: s, slots: newSlots(size)}
}

// start runs a trial as a subtest, from a fresh state.
func (c *crew) start(way way, name string, test func(*trial)) {
	leaveCrew, end, stopWorking := c.slots.take(), underWay.take(), startWorking()
	c.Go(func() {
		defer leaveCrew()
		defer end()
		defer stopWorking()
		c.t.Run(string(way)+"/"+name, func(t *testing.T) {
			r := c.suite.newTrial(t, way, stopWorking)
			test(r)
			r.endWorker()
		})
	})
}

// eachCase runs a subtest for each case of the chosen system, all at once. With -run, a filter names the module and then the case.
func eachCase[C interface{ names() (module, name string) }](t *testing.T, all []C, test func(*testing.T, C)) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, c := range all {
		if module, name := c.names(); *system == "" || systemOf(moduleNamed(module)) == *system {
			running.Go(func() { t.Run(module+"/"+name, func(t *testing.T) { test(t, c) }) })
		}
	}
}
