package ansible

import (
	"encoding/base64"

	"settle/pkg/lists"
)

// File is one that the launcher has decrypted or rendered on the controller. It travels beside the options, so that
// the invocation shows only what the task wrote.
type File struct {
	Option  string  `option:"option"`
	Name    string  `option:"name"`
	Content Content `option:"content"`
}

// Content is a file's bytes, which travel as base64.
type Content []byte

// UnmarshalText decodes them.
func (c *Content) UnmarshalText(text []byte) (err error) {
	*c, err = base64.StdEncoding.AppendDecode(nil, text)
	return err
}

// Files gives those that the launcher has sent for an option, in order.
func (r *Run) Files(option string) []File {
	return lists.Keep(r.files, func(file File) bool { return file.Option == option })
}
