package conformance

import (
	"maps"
	"regexp"
	"slices"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// sigterm is a fault that the suite adds to the proxy's: the request goes on, and the process gets the signal.
const sigterm lab.Fault = "sigterm"

var faults = []lab.Fault{lab.Stall, lab.Refuse, lab.Status500, lab.Status429, lab.LoginPage, lab.CutReply, lab.DropReply, sigterm}

// tries says in which way a fault is tried at a request. Each is tried in at least one.
// Past the login both ways run the same code, so most are tried only in a worker, where a task has the most to lose.
func (s *suite) tries(way way, request lab.Request, fault lab.Fault) bool {
	switch {
	case *exhaustive:
		return true
	case way == warm:
		return fault != sigterm || s.IsWrite(request)
	default:
		return fault == sigterm || request.Number == 0 || s.coldOnly[kindOf(request)] || fault == lab.DropReply && s.IsWrite(request)
	}
}

// generatedName matches a part of a path that may differ between trials.
var generatedName = regexp.MustCompile(`[^/]*[0-9A-Z][^/]*|[^/]{20,}`)

// kindOf is the same for a request and its like in another trial.
func kindOf(request lab.Request) string {
	return request.Method + " " + generatedName.ReplaceAllString(request.URL.Path, "*") + " " + vspherelab.MethodOf(request)
}

// kindsSavedBy lists the kinds of request that a warm run makes fewer of, such as a login.
func kindsSavedBy(warmRun, coldRun []lab.Request) map[string]bool {
	surplus := map[string]int{}
	for _, request := range coldRun {
		surplus[kindOf(request)]++
	}
	for _, request := range warmRun {
		surplus[kindOf(request)]--
	}
	saved := map[string]bool{}
	for kind, count := range surplus {
		if count > 0 {
			saved[kind] = true
		}
	}
	return saved
}

// outline is what two runs of one task agree on, although their objects have other names.
func outline(result lab.Result) []string {
	return append(slices.Sorted(maps.Keys(result.Map())), result.Get("[changed,change_applied,op,ops.#.op,ops.#.outcome,warnings.#]").Raw)
}
