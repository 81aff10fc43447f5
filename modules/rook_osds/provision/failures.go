package provision

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
)

// Failure is one thing that could not be done.
type Failure struct {
	Target  string `json:"target" doc:"A node, a claim, a device set, an OSD such as osd.3, or the CephCluster."`
	Stage   string `json:"stage" doc:"device_set, prepare, create, update, or reconcile for the rest of the operator's work."`
	Message string `json:"message" masked:"true" doc:"Why."`
}

// The stages of a failure.
const (
	StageDeviceSet = "device_set"
	StagePrepare   = "prepare"
	StageCreate    = "create"
	StageUpdate    = "update"
	StageReconcile = "reconcile"
)

// A lineShape recognises one of the operator's error lines. Its pattern's first group is the target.
type lineShape struct {
	stage, prefix string
	pattern       func() *regexp.Regexp
}

var lineShapes = []lineShape{
	{StageCreate, "osd.", pattern.Lazy(`^failed to create OSD (\d+)`)},
	{StageUpdate, "osd.", pattern.Lazy(`^failed to (?:update OSD |update OSD deployment "rook-ceph-osd-|rotate cephx key for OSD )(\d+)`)},
	{StagePrepare, "", pattern.Lazy(`^failed to provision OSD\(s\) on (?:node|PVC) "?([^\s"]+?)"?\.(?:\s|$)`)},
	{StagePrepare, "", pattern.Lazy(`^failed to .*provisioning job.* for (?:node|PVC) "([^"]+)"`)},
	{StageDeviceSet, "", pattern.Lazy(`^(?:failed|found) .*(?:storageClassDeviceSet|device set) "([^"]+)"`)},
}

// The operator prints a failed job's report as a Go struct.
var reportDump = pattern.Lazy(`(?s)&?\{OSDs:.*? Message:(.*)\}$`)

// ParseFailures splits the message of a failed pass. A line of a shape that it does not know is kept, so none is lost.
func ParseFailures(cluster, message string) (failures []Failure) {
	heading, lines, listed := strings.Cut(strings.TrimSpace(message), "\n")
	if !listed || !strings.Contains(heading, "failures encountered while running osds") {
		return []Failure{{cluster, StageReconcile, strings.TrimSpace(message)}}
	}
	for line := range strings.SplitSeq(lines, "\n") {
		line = strings.TrimSpace(line)
		failure, known := classify(cluster, line)
		// A job's own output may run over several lines, up to the brace that ends its report.
		last := len(failures) - 1
		if !known && last >= 0 && hasOpenBrace(failures[last].Message) {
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

func hasOpenBrace(text string) bool { return strings.Count(text, "{") > strings.Count(text, "}") }

// withoutRepeats keeps the last failure of a prepare job, which reports again each time that its container restarts.
func withoutRepeats(failures []Failure) (kept []Failure) {
	for _, failure := range failures {
		at := slices.IndexFunc(kept, func(earlier Failure) bool {
			return earlier == failure || earlier.Stage == StagePrepare && failure.Stage == StagePrepare && earlier.Target == failure.Target
		})
		if at < 0 {
			kept = append(kept, failure)
		} else {
			kept[at] = failure
		}
	}
	return kept
}

// Stalled reports a pass that the operator gave up after 20 minutes without progress, as it does since Rook 1.18.5.
func Stalled(message string) bool { return strings.Contains(message, "aborting OSD provisioning") }

func classify(cluster, line string) (Failure, bool) {
	for _, shape := range lineShapes {
		if match := shape.pattern().FindStringSubmatch(line); match != nil {
			return Failure{shape.prefix + match[1], shape.stage, line}, true
		}
	}
	return Failure{cluster, StageReconcile, line}, false
}

// WithReports adds what the prepare jobs said themselves, which the operator repeats only when its pass ends.
func WithReports(failures []Failure, reports []StatusMap) []Failure {
	for _, report := range reports {
		if report.Status != "failed" {
			continue
		}
		failure := Failure{report.Target, StagePrepare, report.Message}
		if at := slices.IndexFunc(failures, func(f Failure) bool { return f.Target == failure.Target && f.Stage == StagePrepare }); at < 0 {
			failures = append(failures, failure)
		} else if failure.Message != "" {
			failures[at] = failure
		}
	}
	return failures
}

// Summarize words the first few failures in one line.
func Summarize(failures []Failure) string {
	parts := lists.Map(failures, func(failure Failure) string {
		first, _, _ := strings.Cut(failure.Message, "\n")
		return fmt.Sprintf("%s (%s): %s", failure.Target, failure.Stage, strings.TrimSuffix(first, "."))
	})
	return phrase.Abridge(parts, "; ", 5)
}
