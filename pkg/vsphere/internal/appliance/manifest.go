package appliance

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/url"
	"strings"

	"settle/pkg/internal/pattern"
)

// manifest has each file's checksum, by the name as it is written and by its looseName.
type manifest map[string]checksum

// looseName is the same for the ways that tools write one file's name: as a URL, in other letter case, or with its folder.
func looseName(name string) string {
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
}

func (m manifest) sumOf(name string) (sum checksum, listed bool) {
	if sum, listed = m[name]; !listed {
		sum, listed = m[looseName(name)]
	}
	return sum, listed
}

type checksum struct {
	algorithm string
	newHash   func() hash.Hash
	sum       []byte
}

// OpenSSL 3 writes SHA2-256, and VirtualBox a space before the bracket.
var manifestLine = pattern.Lazy(`^(?i)SHA(?:2?-)?(1|256|512)\s*\((.+)\)\s*=\s*([0-9a-f]+)$`)

func parseManifest(text string) (manifest, error) {
	sums := manifest{}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		match := manifestLine().FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not of the form SHA256(file)= checksum, with SHA1, SHA256 or SHA512", i+1)
		}
		listed := checksum{algorithm: "SHA" + match[1], newHash: map[string]func() hash.Hash{"1": sha1.New, "256": sha256.New, "512": sha512.New}[match[1]]}
		listed.sum, _ = hex.DecodeString(match[3])
		if len(match[3]) != 2*listed.newHash().Size() {
			return nil, fmt.Errorf("line %d has a checksum of the wrong length for %s", i+1, listed.algorithm)
		}
		sums[strings.TrimPrefix(match[2], "./")] = listed
		if _, taken := sums[looseName(match[2])]; !taken {
			sums[looseName(match[2])] = listed
		}
	}
	return sums, nil
}

// verified is a file that fails at its end, and holds its last bytes back, if it is not what was announced.
type verified struct {
	name    string
	content io.Reader
	// left is negative if the size is not known. hash is nil if there is no checksum.
	left int64
	want checksum
	hash hash.Hash
}

func (m manifest) verify(name string, size int64, content io.Reader) io.Reader {
	file := &verified{name: name, content: content, left: size}
	if size >= 0 {
		file.content = io.LimitReader(content, size)
	}
	if want, listed := m.sumOf(name); listed {
		file.want, file.hash = want, want.newHash()
	}
	return file
}

func (v *verified) Read(buffer []byte) (int, error) {
	count, err := v.content.Read(buffer)
	v.left -= int64(count)
	if v.hash != nil {
		v.hash.Write(buffer[:count])
	}
	ended := err == io.EOF //nolint:errorlint // A wrapped EOF is a failure.
	switch {
	case err != nil && !ended:
		return count, fmt.Errorf("cannot read %s: %w", v.name, err)
	case ended && v.left > 0:
		return 0, fmt.Errorf("%s ends %d bytes early", v.name, v.left)
	case v.hash != nil && (ended || v.left == 0) && !bytes.Equal(v.hash.Sum(nil), v.want.sum):
		return 0, fmt.Errorf("%s has the %s checksum %x, and the manifest says %x. Fetch the image again, or if it was edited on purpose, give verify_checksums: false",
			v.name, v.want.algorithm, v.hash.Sum(nil), v.want.sum)
	}
	return count, err
}
