package ansible

import "errors"

type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

// Missing marks err as saying only that something does not exist, which an earlier task of the play may make.
func Missing(err error) error { return missingError{err} }

// IsMissing reports whether err is marked so. Check mode then predicts a change, and does not fail.
func IsMissing(err error) bool {
	_, missing := errors.AsType[missingError](err)
	return missing
}

// Predict ends a job whose object is missing. In check mode an earlier task may make that object, so the write op is
// planned, with a warning, and Predict returns nil. Outside check mode it returns missing.
func (r *Run) Predict(op, target string, missing error) error {
	if !r.CheckMode {
		return missing
	}
	r.WarnUnvalidated(missing)
	r.ledger.open(Write{Op: op, Target: target}, outcomePlanned)
	return nil
}

// WarnUnvalidated says that check mode went on without something that an earlier task may make.
func (r *Run) WarnUnvalidated(missing error) {
	r.Warn("Check mode could not validate this task, and assumes that an earlier task makes what is missing: %v", missing)
}
