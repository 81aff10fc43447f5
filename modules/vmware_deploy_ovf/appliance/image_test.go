package appliance

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

var disk = strings.Repeat("disk", 1<<20)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func naming(hrefs ...string) string {
	return `<Envelope xmlns:ovf="x"><References><File ovf:href="` + strings.Join(hrefs, `"/><File ovf:href="`) + `"/></References></Envelope>`
}

func sumOf(name, content string) string {
	return fmt.Sprintf("SHA256(%s)= %x\n", name, sha256.Sum256([]byte(content)))
}

// tarOf takes names and contents in turn. A content that starts with "->" is a link.
func tarOf(t *testing.T, files ...string) string {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		if target, isLink := strings.CutPrefix(files[i+1], "->"); isLink {
			must(t, writer.WriteHeader(&tar.Header{Name: files[i], Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		must(t, writer.WriteHeader(&tar.Header{Name: files[i], Size: int64(len(files[i+1]))}))
		_, err := io.WriteString(writer, files[i+1])
		must(t, err)
	}
	must(t, writer.Close())
	return packed.String()
}

func gzipOf(t *testing.T, content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, content)
	must(t, errors.Join(err, writer.Close()))
	return packed.String()
}

func utf16Of(t *testing.T, order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return encoded
}

// folderOf writes names and contents, and returns the folder.
func folderOf(t *testing.T, files ...string) string {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, files[i])), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o600))
	}
	return folder
}

// readDisk gives the content of the descriptor's one file.
func readDisk(t *testing.T, source Source, compression string, chunked bool) (string, error) {
	image, err := Load(t.Context(), source, true)
	if err != nil {
		return "", err
	}
	defer image.Close()
	file, err := image.Find(t.Context(), image.Files[0].Href, compression, chunked)
	if err != nil {
		return "", err
	}
	content, err := image.Open(t.Context(), file, func(stored io.Reader) io.Reader { return stored })
	if err != nil {
		return "", err
	}
	all, err := io.ReadAll(content)
	if err == nil && file.Size >= 0 && file.Size != int64(len(all)) {
		t.Errorf("%d bytes were announced, and %d came", file.Size, len(all))
	}
	return string(all), err
}

func served(t *testing.T, handler http.Handler, name string) Source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL + "/" + name)
	must(t, err)
	return AtURL(server.Client(), address)
}

func TestImagesFromEverySource(t *testing.T) {
	ovf, wrong := naming("d.vmdk"), sumOf("d.vmdk", "other")
	whole, packed := tarOf(t, "a.ovf", ovf, "d.vmdk", disk), gzipOf(t, disk)
	spaced, wide := naming("my%20d.vmdk"), utf16Of(t, unicode.BigEndian, `<?xml version="1.0" encoding="UTF-16"?>`+ovf)
	nested := func(depth int) string {
		return strings.Replace(ovf, "</Envelope>", strings.Repeat("<a>", depth-1)+strings.Repeat("</a>", depth-1)+"</Envelope>", 1)
	}
	below, twins := naming("sub/d.vmdk"), naming("b/d.vmdk", "a/d.vmdk", "d.vmdk")
	inChunks := strings.Replace(ovf, "<File ", `<File ovf:chunkSize="1000" ovf:size="1500" `, 1)
	ova := func(files ...string) []string { return []string{"a.ova", tarOf(t, files...)} }
	for _, test := range []struct {
		name        string
		files       []string
		compression string
		chunked     bool
		refusal     string
	}{
		{name: "an OVA", files: ova("a.ovf", ovf, "a.mf", sumOf("a.ovf", ovf)+sumOf("d.vmdk", disk), "d.vmdk", disk)},
		{name: "an OVF", files: []string{"a.ovf", ovf, "a.mf", sumOf("d.vmdk", disk), "d.vmdk", disk}},
		{name: "an OVF with no manifest, from Windows", files: []string{"a.ovf", "\ufeff" + `<?xml version="1.0" encoding="us-ascii"?>` + "\r\n" + ovf, "d.vmdk", disk}},
		{name: "packed from a folder on macOS, disk first", files: ova("./x/d.vmdk", disk, "./x/._a.ovf", "junk", "./x/A.OVF", ovf)},
		{name: "a gzipped OVA", files: []string{"a.tgz", gzipOf(t, whole)}},
		{name: "a name written as a URL", files: ova("a.ovf", naming("./my%20d.vmdk"), "my d.vmdk", disk)},
		{name: "a gzipped disk", files: ova("a.ovf", ovf, "a.mf", sumOf("d.vmdk", packed), "d.vmdk", packed), compression: "gzip"},
		{name: "chunks", files: []string{"a.ovf", ovf, "d.vmdk.000000000", disk[:1000], "d.vmdk.000000001", disk[1000:]}, chunked: true},
		{name: "SHA1 as VirtualBox writes it", files: ova("a.ovf", ovf, "a.mf", fmt.Sprintf("SHA1 (d.vmdk) = %X\r\n\r\n", sha1.Sum([]byte(disk))), "d.vmdk", disk)},
		{name: "SHA512 as OpenSSL writes it", files: ova("a.ovf", ovf, "a.mf", fmt.Sprintf("SHA2-512(d.vmdk)= %x", sha512.Sum512([]byte(disk))), "d.vmdk", disk)},
		{name: "a manifest in capitals", files: []string{"A.OVF", ovf, "A.MF", sumOf("d.vmdk", disk), "d.vmdk", disk}},
		{name: "a checksum under a name written as a URL", files: ova("a.ovf", spaced, "a.mf", sumOf("my%20d.vmdk", disk), "my d.vmdk", disk)},
		{name: "checksums of two names that differ in case", files: ova("a.ovf", ovf, "a.mf", sumOf("d.vmdk", disk)+sumOf("D.vmdk", ""), "d.vmdk", disk)},
		{name: "UTF-16", files: []string{"a.ovf", wide, "a.mf", utf16Of(t, unicode.LittleEndian, sumOf("a.ovf", wide)), "d.vmdk", disk}},
		{name: "the deepest descriptor", files: []string{"a.ovf", nested(100), "d.vmdk", disk}},
		{name: "a subfolder of an OVA", files: ova("x/a.ovf", below, "x/a.mf", sumOf("sub/d.vmdk", disk), "x/d.vmdk", "other", "x/sub/d.vmdk", disk)},
		{name: "a subfolder beside an OVF", files: []string{"a.ovf", naming("./s%20t/./u/d.vmdk"), "s t/u/d.vmdk", disk}},
		{name: "chunks in a subfolder", files: ova("a.ovf", below, "sub/d.vmdk.000000000", disk[:9], "sub/d.vmdk.000000001", disk[9:]), chunked: true},
		{name: "a disk that was too small to cut", files: ova("a.ovf", inChunks, "d.vmdk", disk), chunked: true},
		{name: "a URL that is never read", files: ova("a.ovf", naming("d.vmdk", "http://127.0.0.1/eula", "../icon"), "d.vmdk", disk)},
		{name: "a namesake's checksum", files: ova("a.ovf", twins, "a.mf", sumOf("a/d.vmdk", "")+sumOf("d.vmdk", ""), "b/d.vmdk", disk)},
		{name: "namesakes' checksums under paths", files: ova("a.ovf", twins, "a.mf", sumOf(`C:\a\d.vmdk`, "")+sumOf(`C:\B\d.vmdk`, disk), "b/d.vmdk", disk)},

		{name: "a wrong checksum in a subfolder", files: ova("a.ovf", below, "a.mf", sumOf("./sub/d.vmdk", ""), "sub/d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum without the subfolder", files: ova("a.ovf", below, "a.mf", wrong, "sub/d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a gap among chunks", files: ova("a.ovf", ovf, "d.vmdk.000000000", "1", "d.vmdk.000000002", "3"), chunked: true, refusal: "d.vmdk.000000001 is missing"},
		{name: "a last chunk that the size implies", files: []string{"a.ovf", inChunks, "d.vmdk.000000000", disk[:1000]}, chunked: true, refusal: "d.vmdk.000000001 is missing"},
		{name: "a last chunk that the manifest lists", files: ova("a.ovf", ovf, "a.mf", sumOf("d.vmdk.000000001", "2"), "d.vmdk.000000000", "1"), chunked: true, refusal: "d.vmdk.000000001 is missing"},
		{name: "a wrong checksum in A.MF", files: []string{"A.OVF", ovf, "A.MF", wrong, "d.vmdk", disk}, refusal: "SHA256 checksum"},
		{name: "a wrong checksum under a URL's spelling", files: ova("a.ovf", spaced, "a.mf", sumOf("my%20d.vmdk", ""), "my d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum of a file with a URL's spelling", files: ova("a.ovf", spaced, "a.mf", sumOf("my d.vmdk", ""), "my%20d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum in other letter case", files: ova("a.ovf", ovf, "a.mf", sumOf("D.VMDK", ""), "d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum under a path", files: ova("a.ovf", ovf, "a.mf", sumOf(`C:\out\d.vmdk`, ""), "d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum after a bare CR", files: ova("a.ovf", ovf, "a.mf", strings.TrimSpace(sumOf("x", ""))+"\r"+wrong, "d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a wrong checksum in UTF-16", files: ova("a.ovf", ovf, "a.mf", utf16Of(t, unicode.LittleEndian, wrong), "d.vmdk", disk), refusal: "SHA256 checksum"},
		{name: "a descriptor in Latin-1", files: []string{"a.ovf", naming("caf\xe9.vmdk")}, refusal: "invalid UTF-8"},
		{name: "a descriptor that is too deep", files: []string{"a.ovf", nested(101), "d.vmdk", disk}, refusal: "more than 100 deep"},
		{name: "a descriptor that only opens elements", files: []string{"a.ovf", "<Envelope>" + strings.Repeat("<a>", 1<<20)}, refusal: "more than 100 deep"},
		{name: "a wrong checksum in a manifest that comes last", files: ova("a.ovf", ovf, "d.vmdk", disk, "a.mf", wrong), refusal: "d.vmdk has the SHA256 checksum"},
		{name: "a wrong checksum beside an OVF", files: []string{"a.ovf", ovf, "a.mf", wrong, "d.vmdk", disk}, refusal: "d.vmdk has the SHA256 checksum"},
		{name: "an edited descriptor", files: ova("a.ovf", ovf, "a.mf", sumOf("a.ovf", "other"), "d.vmdk", disk), refusal: "a.ovf has the SHA256 checksum"},
		{name: "a manifest of MD5", files: ova("a.ovf", ovf, "a.mf", "MD5(d.vmdk)= 00"), refusal: "line 1"},
		{name: "an OVA that is cut short", files: []string{"a.ova", whole[:len(whole)/2]}, refusal: "cut short"},
		{name: "a gzipped OVA that is cut short", files: []string{"a.ova", gzipOf(t, whole)[:2000]}, refusal: "cannot be unpacked"},
		{name: "a disk that is not gzip", files: ova("a.ovf", ovf, "d.vmdk", disk), compression: "gzip", refusal: "cannot be unpacked"},
		{name: "no descriptor", files: ova("d.vmdk", disk), refusal: "no .ovf file"},
		{name: "a disk twice", files: ova("a.ovf", ovf, "d.vmdk", "1", "./d.vmdk", "2"), refusal: "twice"},
		{name: "a disk that is a link", files: ova("a.ovf", ovf, "d.vmdk", "->other", "other", disk), refusal: "as a link"},
		{name: "a member outside the descriptor's folder", files: ova("a.ovf", ovf, "../d.vmdk", disk), refusal: "does not exist"},
		{name: "a way up", files: []string{"a.ovf", naming("../d.vmdk")}, refusal: "only files in its own folder"},
		{name: "an escaped way up", files: []string{"a.ovf", naming("..%2fd.vmdk")}, refusal: "only files in its own folder"},
		{name: "an absolute path", files: []string{"a.ovf", naming("/d.vmdk")}, refusal: "only files in its own folder"},
		{name: "a URL", files: []string{"a.ovf", naming("http://127.0.0.1/d.vmdk")}, refusal: "only files in its own folder"},
		{name: "a way down and up", files: []string{"a.ovf", naming("sub/../d.vmdk"), "d.vmdk", disk}, refusal: "only files in its own folder"},
		{name: "a file URL", files: []string{"a.ovf", naming("file:/d.vmdk")}, refusal: "only files in its own folder"},
		{name: "a Windows path", files: []string{"a.ovf", naming(`..\d.vmdk`)}, refusal: "only files in its own folder"},
		{name: "a folder", files: []string{"a.ovf", naming("./")}, refusal: "only files in its own folder"},
		{name: "a login page", files: []string{"a.ova", "<html></html>"}, refusal: "<html>"},
		{name: "a bare disk", files: []string{"a.ova", disk}, refusal: "neither a tar archive nor XML"},
		{name: "an empty file", files: []string{"a.ova", ""}, refusal: "neither a tar archive nor XML"},
		{name: "xz", files: []string{"a.ova", "\xfd7zXZ\x00"}, refusal: "unpack it first"},
	} {
		t.Run(test.name, func(t *testing.T) {
			folder, name := folderOf(t, test.files...), test.files[0]
			files := http.FileServer(http.Dir(folder))
			noRanges := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				r.Header.Del("Range")
				files.ServeHTTP(w, r)
			})
			for kind, source := range map[string]Source{"path": AtPath(filepath.Join(folder, name)), "URL": served(t, files, name), "URL without ranges": served(t, noRanges, name)} {
				got, err := readDisk(t, source, test.compression, test.chunked)
				if test.refusal == "" && (err != nil || got != disk) || test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)) {
					t.Errorf("from a %s: %d bytes, and %v", kind, len(got), err)
				}
			}
		})
	}
}

func TestAManifestOnDiskIsFoundInAnyLetterCase(t *testing.T) {
	folder := folderOf(t, "App.ovf", naming("d.vmdk"), "app.Mf", sumOf("d.vmdk", "other"), "d.vmdk", disk)
	if _, err := readDisk(t, AtPath(filepath.Join(folder, "App.ovf")), "", false); err == nil || !strings.Contains(err.Error(), "SHA256 checksum") {
		t.Errorf("got %v", err)
	}
}

func TestALinkOutOfTheFolderIsNotFollowed(t *testing.T) {
	outside := folderOf(t, "d.vmdk", "not the image's")
	for href, target := range map[string]string{"d.vmdk": filepath.Join(outside, "d.vmdk"), "sub/d.vmdk": outside} {
		folder := folderOf(t, "a.ovf", naming(href))
		must(t, os.Symlink(target, filepath.Join(folder, strings.Split(href, "/")[0])))
		if got, err := readDisk(t, AtPath(filepath.Join(folder, "a.ovf")), "", false); err == nil || !strings.Contains(err.Error(), "escapes") {
			t.Errorf("%s: got %q and %v", href, got, err)
		}
	}
}

// breaking ends a reply after a quota of bytes.
type breaking struct {
	http.ResponseWriter
	left int
}

func (b *breaking) Write(piece []byte) (int, error) {
	if b.left -= len(piece); b.left < 0 {
		panic(http.ErrAbortHandler)
	}
	return b.ResponseWriter.Write(piece)
}

func TestADownloadGoesOnWhereItBroke(t *testing.T) {
	ova := tarOf(t, "a.ovf", naming("d.vmdk"), "d.vmdk", disk, "a.mf", sumOf("d.vmdk", disk))
	var requests atomic.Int64
	got, err := readDisk(t, served(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 4 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		http.ServeContent(&breaking{w, 1 << 20}, r, "", time.Time{}, strings.NewReader(ova))
	}), "a.ova"), "", false)
	if err != nil || got != disk || requests.Load() > 10 {
		t.Errorf("%d bytes in %d requests, and %v", len(got), requests.Load(), err)
	}
}
