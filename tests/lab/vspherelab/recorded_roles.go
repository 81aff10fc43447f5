package vspherelab

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"

	"settle/tests/lab"
)

// RestoreRecordedRoles gives each datastore of the recording the roles that its user had there. The simulator
// replaces them with the administrator's when it loads an object.
func (s *Server) RestoreRecordedRoles(t lab.T) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(lab.Recordings(t, "vsphere"), "vcenter-8.0.1", "*-Datastore-*.xml"))
	lab.Must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		lab.Must(t, err)
		decoder := xml.NewDecoder(bytes.NewReader(text))
		decoder.TypeFunc = types.TypeFunc()
		var recorded types.ObjectContent
		lab.Must(t, decoder.Decode(&recorded))
		for _, property := range recorded.PropSet {
			if property.Name == "effectiveRole" {
				s.Set(recorded.Obj, property.Name, property.Val.(types.ArrayOfInt).Int)
			}
		}
	}
}
