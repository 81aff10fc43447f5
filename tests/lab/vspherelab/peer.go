package vspherelab

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"settle/tests/lab"
)

// PeerPython is an interpreter that can run community.vmware: Debian's, with its pyVmomi.
var PeerPython = lab.Shared(func(t lab.T) string {
	python := lab.SystemTool(t, "pyvmomi", "/usr/bin/python3")
	if exec.Command(python, "-c", "import pyVmomi").Run() != nil {
		lab.Unavailable(t, "pyVmomi is missing; install it with: scripts/tools.sh pyvmomi")
	}
	dir := t.TempDir()
	lab.WriteFile(t, filepath.Join(dir, "sitecustomize.py"), lab.ReadFile(t, peerFile(t, "sitecustomize.py")))
	wrapper := lab.WriteFile(t, filepath.Join(dir, "python"), fmt.Sprintf("#!/bin/sh\nPYTHONPATH=%q exec %q \"$@\"\n", dir, python))
	lab.Must(t, os.Chmod(wrapper, 0o700))
	return wrapper
})

// ForPeer turns connection options into the peer's, which has no ca_cert.
func ForPeer(args lab.Args) lab.Args {
	args = args.With(lab.Args{"validate_certs": false})
	delete(args, "ca_cert")
	return args
}

func peerFile(t lab.T, name string) string {
	return filepath.Join(lab.Root(t), "tests", "lab", "vspherelab", "peer", name)
}

// schema is what the peer's pyVmomi can parse. A vCenter answers in its client's API version; the simulator does not.
type schema struct {
	// Types gives each type's fields and their types.
	Types map[string]map[string]string
	Enums map[string][]string
}

var peerSchema = lab.Shared(func(t lab.T) *schema {
	var known schema
	lab.Must(t, json.Unmarshal([]byte(lab.Output(t, exec.Command(PeerPython(t), "-W", "ignore", peerFile(t, "schema.py")))), &known))
	return &known
})

// The simulator answers pyVmomi's read of an unset property with the wrong element.
var wrongFetchReply = regexp.MustCompile(`(?s)<RetrievePropertiesExResponse.*</RetrievePropertiesExResponse>`)

func (s *schema) filtering(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == "settle.infra" || r.Method != http.MethodPost || r.URL.Path != "/sdk" {
			next.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		recorded := <-serveAside(next, r, body)
		reply := recorded.Body.Bytes()
		if MethodOf(lab.Request{Body: string(body)}) == "Fetch" {
			reply = wrongFetchReply.ReplaceAll(reply, []byte(`<FetchResponse xmlns="urn:vim25"></FetchResponse>`))
		}
		replay(w, recorded, s.filter(reply))
	})
}

// element is an open element of a reply.
type element struct {
	kind, text string
	start      int64
	unknown    bool
}

// filter cuts out the fields, types and enum values that the schema lacks.
func (s *schema) filter(reply []byte) (kept []byte) {
	open, copied := []element{{}}, int64(0)
	decoder := xml.NewDecoder(bytes.NewReader(reply))
	for {
		offset := decoder.InputOffset()
		token, err := decoder.RawToken()
		if err != nil {
			return append(kept, reply[copied:]...)
		}
		top := &open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := s.child(top.kind, token)
			child.start = offset
			open = append(open, child)
		case xml.CharData:
			top.text = string(token)
		case xml.EndElement:
			open = open[:len(open)-1]
			values, isEnum := s.Enums[top.kind]
			inUnknown := slices.ContainsFunc(open, func(e element) bool { return e.unknown })
			if !inUnknown && (top.unknown || isEnum && !slices.Contains(values, top.text)) {
				kept, copied = append(kept, reply[copied:top.start]...), decoder.InputOffset()
			}
		}
	}
}

func (s *schema) child(parent string, start xml.StartElement) (child element) {
	name := start.Name.Local
	if fields, known := s.Types[parent]; known {
		child.kind = fields[name]
		child.unknown = child.kind == ""
	} else if item, isArray := strings.CutPrefix(parent, "ArrayOf"); isArray {
		child.kind = item
	} else if strings.HasSuffix(name, "Response") {
		child.kind = name
	}
	if child.kind == "MethodFault" && name != "fault" {
		child.kind = "LocalizedMethodFault"
	}
	for _, attribute := range start.Attr {
		if attribute.Name.Local == "type" && attribute.Name.Space != "" {
			child.unknown = child.unknown || s.Types[child.kind] != nil && s.Types[attribute.Value] == nil
			child.kind = attribute.Value
		}
	}
	return child
}
