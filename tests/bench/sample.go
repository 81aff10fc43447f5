package main

import (
	"fmt"
	"slices"
	"time"
)

// sample is repeated measurements of one thing.
type sample []time.Duration

// quantile is in milliseconds.
func (s sample) quantile(fraction float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	return sorted[int(fraction*float64(len(s)-1)+0.5)].Seconds() * 1000
}

func (s sample) median() float64 { return s.quantile(0.5) }

// String is the median, and the range from the 10th to the 90th percentile.
func (s sample) String() string {
	return fmt.Sprintf("%.0f (%.0f to %.0f)", s.median(), s.quantile(0.1), s.quantile(0.9))
}
