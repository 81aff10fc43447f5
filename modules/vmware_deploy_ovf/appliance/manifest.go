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
	"path"
	"slices"
	"strings"

	"settle/pkg/pattern"
)

// manifest has the checksums by the last name of each loosePath.
type manifest map[string][]checksum

// loosePath is the same for the ways that tools write one file's path: as a URL, in other letter case, or with backslashes.
// Its names are in reverse order.
func loosePath(name string) []string {
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	names := strings.Split(path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
	slices.Reverse(names)
	return names
}

// likeness is greater the more names two loose paths share from their ends, and then the fewer others they have.
func likeness(a, b []string) []int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return []int{shared, -len(a) - len(b)}
}

// sumOf finds a file's checksum, or nil. A manifest may give it more or fewer folders than the descriptor does,
// so the closest entry counts, unless that is closer to one of the image's other files.
func (m manifest) sumOf(name string, others []string) *checksum {
	own := loosePath(name)
	entries := m[own[0]]
	if len(entries) == 0 {
		return nil
	}
	if at := slices.IndexFunc(entries, func(entry checksum) bool { return path.Clean(entry.name) == name }); at >= 0 {
		return &entries[at]
	}
	closest := slices.MaxFunc(entries, func(a, b checksum) int {
		return slices.Compare(likeness(loosePath(a.name), own), likeness(loosePath(b.name), own))
	})
	listed := loosePath(closest.name)
	for _, other := range others {
		if slices.Compare(likeness(listed, loosePath(other)), likeness(listed, own)) > 0 {
			return nil
		}
	}
	return &closest
}

type checksum struct {
	name, algorithm string
	newHash         func() hash.Hash
	sum             []byte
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
		listed := checksum{name: match[2], algorithm: "SHA" + match[1]}
		listed.newHash = map[string]func() hash.Hash{"1": sha1.New, "256": sha256.New, "512": sha512.New}[match[1]]
		listed.sum, _ = hex.DecodeString(match[3])
		if len(match[3]) != 2*listed.newHash().Size() {
			return nil, fmt.Errorf("line %d has a checksum of the wrong length for %s", i+1, listed.algorithm)
		}
		last := loosePath(listed.name)[0]
		sums[last] = append(sums[last], listed)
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

func verifying(name string, size int64, want *checksum, content io.Reader) io.Reader {
	file := &verified{name: name, content: content, left: size}
	if size >= 0 {
		file.content = io.LimitReader(content, size)
	}
	if want != nil {
		file.want, file.hash = *want, want.newHash()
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
