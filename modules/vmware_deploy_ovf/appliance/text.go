package appliance

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// largestText keeps memory bounded, whatever file is named.
const largestText = 16 << 20

// readText gives a descriptor or a manifest as it is stored, which is what its checksum covers.
func readText(content io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(content, largestText+1))
	if len(text) > largestText {
		return nil, fmt.Errorf("its descriptor or manifest has more than %d MiB, which no real one does", largestText>>20)
	}
	return text, err
}

// decode reads UTF-8, or UTF-16 that has a byte order mark. Neither decoder can fail.
func decode(stored []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), stored)
	return string(text)
}
