package provision

import (
	"slices"
	"strings"
)

// SkippedDevices lists why a prepare job left disks alone, which only its log says.
// The wanted disks come first, and those that the selection left out last.
func SkippedDevices(log string, wanted []string) (reasons []string) {
	for line := range strings.Lines(log) {
		if at := strings.Index(line, "skipping device"); at >= 0 {
			if reason := strings.TrimRight(line[at:], ". \r\n"); !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	rank := func(reason string) int {
		names := func(disk string) bool {
			return strings.Contains(strings.ReplaceAll(reason, `"/dev/`, `"`), `"`+strings.TrimPrefix(disk, "/dev/")+`"`)
		}
		switch {
		case slices.ContainsFunc(wanted, names):
			return 0
		case strings.Contains(reason, "does not match"):
			return 2
		}
		return 1
	}
	slices.SortStableFunc(reasons, func(a, b string) int { return rank(a) - rank(b) })
	return reasons
}
