package strict

import (
	"encoding/hex"
	"regexp"
)

var verbatimMark = regexp.MustCompile(`\(verbatim ([[:xdigit:]]+)\)`)

// Verbatim stands, in any text that a test stores, for bytes that go into replies as they are. vSphere does not check
// that what it keeps is fit for XML, as govmomi's encoder does. Reports.
func Verbatim(raw string) string {
	return "(verbatim " + hex.EncodeToString([]byte(raw)) + ")"
}

// Unmark gives a reply with the bytes in place of each Verbatim.
func Unmark(reply []byte) []byte {
	return verbatimMark.ReplaceAllFunc(reply, func(mark []byte) []byte {
		raw, _ := hex.AppendDecode(nil, verbatimMark.FindSubmatch(mark)[1])
		return raw
	})
}
