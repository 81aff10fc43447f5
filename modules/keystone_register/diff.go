package keystoneregister

// difference holds the writes that were made, or in check mode planned, by their targets.
type difference struct{ before, after map[string]any }

// add takes nil for what does not exist.
func (d *difference) add(target string, before, after any) {
	if d.before == nil {
		d.before, d.after = map[string]any{}, map[string]any{}
	}
	if before != nil {
		d.before[target] = before
	}
	if after != nil {
		d.after[target] = after
	}
}

// inDiff is a record's part in the diff, or nil if it does not exist.
func (r record) inDiff(kind string) any {
	switch {
	case r == record{}:
		return nil
	case kind == "service":
		return map[string]string{"description": r.Description}
	case r.Disabled:
		return r.URL + " (disabled)"
	}
	return r.URL
}

// diffKey is the step's key in the diff. A repair has its own, since the same user's password may be set too.
func (s accountStep) diffKey() string {
	if s.op == opUpdateUser {
		return "settings of " + s.target()
	}
	return s.target()
}

// inDiff is the step's part in the diff.
func (s accountStep) inDiff() (before, after any) {
	switch s.op {
	case opSetPassword:
		return "present", "present, with the given password"
	case opUpdateUser:
		was, becomes := fields{}, fields{}
		if s.enable {
			was["enabled"], becomes["enabled"] = false, true
		}
		for _, project := range s.needs {
			was["default_project"], becomes["default_project"] = nil, project.name
		}
		return was, becomes
	case opDeleteUser, opRevokeRole:
		return "present", nil
	}
	return nil, "present"
}
