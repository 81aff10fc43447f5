package osds

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The stages of a failure.
const (
	stageDeviceSet = "device_set"
	stagePrepare   = "prepare"
	stageCreate    = "create"
	stageUpdate    = "update"
	stageReconcile = "reconcile"
)

// A lineShape recognises one of the operator's error lines. Its pattern's first group is the target.
type lineShape struct {
	stage, prefix string
	pattern       *regexp.Regexp
}

var lineShapes = sync.OnceValue(func() []lineShape {
	return []lineShape{
		{stageCreate, "osd.", regexp.MustCompile(`^failed to create OSD (\d+)`)},
		{stageUpdate, "osd.", regexp.MustCompile(`^failed to (?:update OSD |update OSD deployment "rook-ceph-osd-|rotate cephx key for OSD )(\d+)`)},
		{stagePrepare, "", regexp.MustCompile(`^failed to provision OSD\(s\) on (?:node|PVC) "?([^\s"]+?)"?\.(?:\s|$)`)},
		{stagePrepare, "", regexp.MustCompile(`^failed to .*provisioning job.* for (?:node|PVC) "([^"]+)"`)},
		{stageDeviceSet, "", regexp.MustCompile(`^(?:failed|found) .*(?:storageClassDeviceSet|device set) "([^"]+)"`)},
	}
})

// The operator prints a failed job's report as a Go struct.
var reportDump = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)&?\{OSDs:.*? Message:(.*)\}$`) })

// parseFailures splits the message of a failed pass. A line of a shape that it does not know is kept, so none is lost.
func parseFailures(cluster, message string) (failures []Failure) {
	heading, lines, listed := strings.Cut(strings.TrimSpace(message), "\n")
	if !listed || !strings.Contains(heading, "failures encountered while running osds") {
		return []Failure{{cluster, stageReconcile, strings.TrimSpace(message)}}
	}
	for line := range strings.SplitSeq(lines, "\n") {
		line = strings.TrimSpace(line)
		failure, known := classify(cluster, line)
		// A job's own output may run over several lines, up to the brace that ends its report.
		if last := len(failures) - 1; !known && last >= 0 && strings.Count(failures[last].Message, "{") > strings.Count(failures[last].Message, "}") {
			failures[last].Message += "\n" + line
		} else if line != "" {
			failures = append(failures, failure)
		}
	}
	for i, failure := range failures {
		if dump := reportDump().FindStringSubmatch(failure.Message); dump != nil {
			failures[i].Message = strings.TrimSpace(dump[1])
		}
	}
	return withoutRepeats(failures)
}

// withoutRepeats keeps the last failure of a prepare job, which reports again each time that its container restarts.
func withoutRepeats(failures []Failure) (kept []Failure) {
	for _, failure := range failures {
		at := slices.IndexFunc(kept, func(earlier Failure) bool {
			return earlier == failure || earlier.Stage == stagePrepare && failure.Stage == stagePrepare && earlier.Target == failure.Target
		})
		if at < 0 {
			kept = append(kept, failure)
		} else {
			kept[at] = failure
		}
	}
	return kept
}

// stalled reports a pass that the operator gave up after 20 minutes without progress, as it does since Rook 1.18.5.
func stalled(message string) bool { return strings.Contains(message, "aborting OSD provisioning") }

func classify(cluster, line string) (Failure, bool) {
	for _, shape := range lineShapes() {
		if match := shape.pattern.FindStringSubmatch(line); match != nil {
			return Failure{shape.prefix + match[1], shape.stage, line}, true
		}
	}
	return Failure{cluster, stageReconcile, line}, false
}

// withReports adds what the prepare jobs said themselves, which the operator repeats only when its pass ends.
func withReports(failures []Failure, reports []statusMap) []Failure {
	for _, report := range reports {
		if report.Status != "failed" {
			continue
		}
		failure := Failure{report.Target, stagePrepare, report.Message}
		if at := slices.IndexFunc(failures, func(f Failure) bool { return f.Target == failure.Target && f.Stage == stagePrepare }); at < 0 {
			failures = append(failures, failure)
		} else if failure.Message != "" {
			failures[at] = failure
		}
	}
	return failures
}
