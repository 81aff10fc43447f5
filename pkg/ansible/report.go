package ansible

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
)

// report holds the keys that every result has.
type report struct {
	Changed       bool           `json:"changed" doc:"A write took effect or may have, on failure too. In check mode, one would be made."`
	ChangeApplied bool           `json:"change_applied" doc:"At least one write is known to have taken effect. False in check mode."`
	Failed        bool           `json:"failed"`
	Op            string         `json:"op" doc:"On failure, the step that failed. On success, the last write, or none."`
	Ops           []entry        `json:"ops" doc:"The writes, in order."`
	Msg           string         `json:"msg,omitempty" returned:"on failure" doc:"What failed, why, and what to do."`
	Diagnosis     map[string]any `json:"diagnosis,omitempty" returned:"on a failed wait" doc:"The evidence, and under cause a stable snake_case word for why the wait ended."`
	Diff          any            `json:"diff,omitempty"`
	Warnings      []string       `json:"warnings,omitempty"`
	Invocation    any            `json:"invocation,omitempty"`
}

func (e *execution) encode(err error) (output Output, failed bool) {
	all, lists := map[string]json.RawMessage{}, map[string][]json.RawMessage{}
	if encodeErr := guard(func() error { return e.addOwnKeys(all, lists) }); encodeErr != nil {
		// Half of it may not be masked yet.
		clear(all)
		clear(lists)
		err = errors.Join(err, fmt.Errorf("cannot encode the result: %w", encodeErr))
	}
	// The protocol's keys come last, so that no job can override changed.
	_ = json.Unmarshal(encodePlain(e.report(err)), &all)
	return outputOf(all, lists), err != nil
}

// addOwnKeys adds the job's result, masked. The lists at its top go to lists, where each item's text replaces the item.
func (e *execution) addOwnKeys(all map[string]json.RawMessage, lists map[string][]json.RawMessage) error {
	taken := takeLists(e.result)
	encoded, err := json.Marshal(e.result)
	if err != nil {
		return err
	}
	// The result can be freed before masking copies its text.
	e.result = nil
	if err := json.Unmarshal(encoded, &all); err != nil {
		return err
	}
	keys := returnsOf(e.module.result)
	for _, key := range keys {
		// A playbook loops over a list without asking whether it is null.
		if key.Type == "list" && string(all[key.Name]) == "null" {
			all[key.Name] = json.RawMessage("[]")
		}
		for i, item := range taken[key.Name] {
			if encoded, err = json.Marshal(item); err != nil {
				return err
			}
			taken[key.Name][i] = nil
			lists[key.Name] = append(lists[key.Name], maskDeclared(&e.run.secrets, encoded, key))
			delete(all, key.Name)
		}
	}
	maskDeclaredMembers(&e.run.secrets, all, keys)
	return nil
}

func (e *execution) report(err error) report {
	run, secrets := e.run, &e.run.secrets
	run.mu.Lock()
	defer run.mu.Unlock()
	out := report{Op: "none", Failed: err != nil}
	out.Ops, out.Changed, out.ChangeApplied = run.ledger.summary()
	for _, op := range out.Ops {
		if op.Outcome != outcomeFailed {
			out.Op = op.Op
		}
	}
	if err != nil {
		out.Op, out.Msg = run.step, sentence(secrets.Text(err.Error()))
		if named, ok := errors.AsType[failure](err); ok {
			out.Op = named.op
		}
		out.Diagnosis = e.diagnosis(err, out.Op)
	}
	if e.control.Diff && run.diff != nil {
		out.Diff = secrets.Tree(decodePlain(encodePlain(run.diff)), secrets.Data)
	}
	for _, warning := range run.warnings {
		out.Warnings = append(out.Warnings, secrets.Text(naming(e.subject, warning)))
	}
	if e.control.NoLog && out.Warnings != nil {
		// Ansible prints warnings even for a no_log task, and they may quote its arguments.
		out.Warnings = []string{"The module's warnings are hidden because the task has no_log."}
	}
	// A job that never started has not named the secrets that only it can recognise.
	if run.step != OpArgs {
		out.Invocation = map[string]any{"module_args": secrets.Tree(e.invocation, secrets.Data)}
	}
	return out
}

func (e *execution) diagnosis(err error, op string) map[string]any {
	found, ok := errors.AsType[diagnosed](err)
	if !ok && op != OpWait {
		return nil
	}
	if !ok {
		found.cause = "request_failed"
	}
	diagnosis := map[string]any{}
	evidence, _ := decodePlain(encodePlain(found.evidence)).(map[string]any)
	maps.Copy(diagnosis, evidence)
	e.run.secrets.Tree(diagnosis, e.run.secrets.Text)
	diagnosis["cause"] = found.cause
	return diagnosis
}

// encodePlain is for plain data, which always encodes.
func encodePlain(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// decodePlain gives our own JSON as maps and slices, with its numbers untouched.
func decodePlain(encoded json.RawMessage) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&tree)
	return tree
}

// sentence makes a Go error read as a message. It leaves the first letter alone: that may start a name.
func sentence(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\n", "; ")
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	return text
}
