package rook

import "errors"

type missingError struct{ error }

func (e missingError) Unwrap() error { return e.error }

// Missing marks an error as the lack of something that an earlier task may make.
func Missing(err error) error { return missingError{err} }

// IsMissing reports whether err is marked so. Check mode then predicts a change, and does not fail.
func IsMissing(err error) bool {
	_, missing := errors.AsType[missingError](err)
	return missing
}
