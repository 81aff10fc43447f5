package vspherelab

import (
	"slices"
	"sync"

	"github.com/vmware/govmomi/simulator"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab/strict"
)

// Call is a write that reached the server. Number counts from 0 since the last Reset.
type Call struct {
	Number int
	Method string
	// Body has the request under the API's property names, as it arrived.
	Body lab.Result
}

// Fault is what happens to a write. The zero value lets it through.
type Fault = strict.Fault

// Reset forgets the writes so far. From now on decide, if given, picks each write's fault.
func (s *Server) Reset(decide func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.decide = nil, decide
}

// Once is a decision for Reset that gives the first call of a method a fault.
func Once(method string, fault Fault) func(Call) Fault {
	var first sync.Once
	return func(call Call) (chosen Fault) {
		if call.Method == method {
			first.Do(func() { chosen = fault })
		}
		return chosen
	}
}

// Writes lists the writes since the last Reset.
func (s *Server) Writes() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Sent is the body of the only write of that method since the last Reset.
func (s *Server) Sent(t lab.T, method string) lab.Result {
	t.Helper()
	calls := slices.DeleteFunc(s.Writes(), func(call Call) bool { return call.Method != method })
	if len(calls) != 1 {
		t.Fatalf("%s was sent %d times", method, len(calls))
	}
	return calls[0].Body
}

func (s *Server) record(method string, request any) Fault {
	body := asResult(request)
	s.mu.Lock()
	call := Call{len(s.calls), method, body}
	s.calls = append(s.calls, call)
	decide := s.decide
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	return decide(call)
}

// Forget drops an object, as a restart of vCenter drops its tasks.
func (s *Server) Forget(ref Ref) {
	s.model.Map().Remove(&simulator.Context{Map: s.model.Map()}, ref)
}
