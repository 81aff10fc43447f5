package main

import (
	"fmt"
	"time"

	"settle/tests/lab"
)

// Wait measures how soon a module returns once what it waits for has happened.
type Wait struct {
	Name string
	// Start starts the servers. Each call of round runs the module's binary once, makes its wait end,
	// and returns the time from then until the process has exited.
	Start func(t lab.T) (round func() time.Duration)
	// Rounds replaces -rounds for a slow wait.
	Rounds int
	// Target is the delay to stay under, if there is one.
	Target time.Duration
}

// Scale measures a module's process on a large system.
type Scale struct {
	Name, Module string
	// Start starts and fills the servers, and returns the arguments of a task that changes nothing.
	Start func(t lab.T) lab.Args
	// Plans says that the task is in check mode, and must find something to change.
	Plans bool
}

var (
	waits  []Wait
	scales []Scale
)

func (w Wait) cells(t lab.T) []string {
	delay := w.measure(t).String()
	if w.Target > 0 {
		delay += fmt.Sprintf("; target %d", w.Target.Milliseconds())
	}
	return []string{w.Name, delay}
}

func (w Wait) measure(t lab.T) sample {
	round := w.Start(t)
	delays := make(sample, *rounds)
	if w.Rounds > 0 {
		delays = delays[:min(w.Rounds, *rounds)]
	}
	for i := range delays {
		delays[i] = round()
	}
	return delays
}

func (s Scale) measure(t lab.T) (took sample, peak int64) {
	args := s.Start(t)
	expect := lab.Result.Unchanged
	if s.Plans {
		expect = lab.Result.Changed
	}
	result, peak := lab.PeakMemory(t, s.Module, args)
	expect(result, t)
	for range *rounds {
		started := time.Now()
		result := lab.Spawn(t, s.Module, args).Result(t)
		took = append(took, time.Since(started))
		expect(result, t)
	}
	return took, peak
}
