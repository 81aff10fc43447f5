package kept

import (
	"crypto/sha256"
	"fmt"
)

// Key stands for all that a login was made from.
type Key [sha256.Size]byte

// KeyOf takes the resolved settings, with their secrets and the contents of their files.
// They must be plain values: a pointer among them would count by its address.
func KeyOf(settings ...any) Key {
	hash := sha256.New()
	for _, setting := range settings {
		if content, isFile := setting.([]byte); isFile {
			setting = sha256.Sum256(content)
		}
		_, _ = fmt.Fprintf(hash, "%#v\n", setting)
	}
	return Key(hash.Sum(nil))
}
