package storage

import (
	"errors"
	"strings"
)

// DatastorePath is a file's path in the form that vSphere gives back.
type DatastorePath string

// datastoreIn is the name between a path's brackets.
func datastoreIn(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
	return name
}

// UnmarshalText evens out the space after the datastore's name.
func (d *DatastorePath) UnmarshalText(text []byte) error {
	typed := strings.TrimSpace(string(text))
	if typed == "" {
		return nil
	}
	datastore, path, closed := strings.Cut(typed, "]")
	if !closed || !strings.HasPrefix(datastore, "[") || strings.TrimSpace(path) == "" {
		return errors.New("must be a datastore path, such as [datastore1] folder/file")
	}
	*d = DatastorePath(datastore + "] " + strings.TrimSpace(path))
	return nil
}
