package disk

import (
	"errors"
	"path"
	"strings"
)

// DatastorePath is a file's path in the form that vSphere gives back.
type DatastorePath string

// datastoreIn is the name between a path's brackets.
func datastoreIn(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(file, "["), "]")
	return name
}

// clean drops the dots and the extra slashes of a path within a datastore, as vSphere does.
func (d DatastorePath) clean() DatastorePath {
	datastore, file, _ := strings.Cut(string(d), "] ")
	if datastoreIn(datastore) == "" || file == "" {
		return d
	}
	return DatastorePath(datastore + "] " + strings.TrimPrefix(path.Clean(file), "/"))
}

// pathParts are a file's datastore, its top folder, and its path from there. A file at the top has no folder.
type pathParts struct{ datastore, top, rest string }

func splitPath(file string) pathParts {
	_, within, _ := strings.Cut(string(DatastorePath(file).clean()), "]")
	within = strings.TrimPrefix(within, " ")
	if top, rest, inFolder := strings.Cut(within, "/"); inFolder {
		return pathParts{datastoreIn(file), top, rest}
	}
	return pathParts{datastoreIn(file), "", within}
}

// UnmarshalText evens out the space after the datastore's name.
func (d *DatastorePath) UnmarshalText(text []byte) error {
	typed := strings.TrimSpace(string(text))
	if typed == "" {
		return nil
	}
	datastore, file, closed := strings.Cut(typed, "]")
	if !closed || !strings.HasPrefix(datastore, "[") || strings.TrimSpace(file) == "" {
		return errors.New("must be a datastore path, such as [datastore1] folder/file")
	}
	*d = DatastorePath(datastore + "] " + strings.TrimSpace(file))
	return nil
}
