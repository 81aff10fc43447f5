// Package vsphere_test tests vmware_guest and vmware_guest_info on govmomi's simulator.
package vsphere_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"settle/cmd/bundle/catalog"
	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_info"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestMain(m *testing.M) { lab.Main(m, catalog.All()...) }

// parse reads options, or expected values, from YAML.
func parse(t lab.T, text string) (args lab.Args) {
	t.Helper()
	lab.Must(t, yaml.Unmarshal([]byte("{"+strings.ReplaceAll(text, "\t", " ")+"}"), &args))
	return args
}

// site is a simulator and a test. Its methods take options as the inside of a YAML flow mapping.
type site struct {
	*vspherelab.Server
	t          *testing.T
	connection lab.Args
}

func start(t *testing.T, options vspherelab.Options) *site {
	t.Parallel()
	server := vspherelab.Start(t, options)
	server.AddFile(t, "[LocalDS_0] a.iso")
	server.AddFile(t, "[LocalDS_0] iso/a b.iso")
	return &site{server, t, server.Args()}
}

func vcenter(t *testing.T) *site {
	return start(t, vspherelab.Options{})
}

// in is the same site for a subtest.
func (s *site) in(t *testing.T) *site {
	return &site{s.Server, t, s.connection}
}

// as is the same site for a user who has only those permissions.
func (s *site) as(name string, grants ...vspherelab.Grant) *site {
	return &site{s.Server, s.t, s.connection.With(s.AddUser(s.t, name, grants...))}
}

// proxied puts a proxy before the server.
func (s *site) proxied() *lab.Proxy {
	proxy := lab.NewProxy(s.t)
	s.connection = s.Through(s.t, proxy)
	return proxy
}

func (s *site) args(options ...string) lab.Args {
	s.t.Helper()
	args := s.connection
	for _, more := range options {
		args = args.With(parse(s.t, more))
	}
	return args
}

func (s *site) run(options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, vmwareguest.Module, s.args(options...))
}

func (s *site) info(options ...string) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, vmwareguestinfo.Module, s.args(options...))
}

// converge expects a task to make those writes, and a second run to make none. It returns the first result.
func (s *site) converge(ops string, options ...string) lab.Result {
	s.t.Helper()
	s.Reset(nil)
	result := s.run(options...).Changed(s.t)
	result.Expect(s.t, lab.Args{"ops.#.op": strings.Fields(ops), "change_applied": true})
	writes := len(s.Writes())
	s.run(options...).Unchanged(s.t)
	if len(s.Writes()) != writes {
		s.t.Fatalf("the second run wrote: %v", s.Writes()[writes:])
	}
	return result
}

// refuses expects a task to fail before any write.
func (s *site) refuses(op, phrase string, options ...string) {
	s.t.Helper()
	s.Reset(nil)
	s.run(options...).Failed(s.t, op, phrase).Expect(s.t, lab.Args{"changed": false})
	if writes := s.Writes(); len(writes) > 0 {
		s.t.Fatalf("a refused task wrote: %v", writes)
	}
}

func (s *site) expect(result lab.Result, values string) {
	s.t.Helper()
	result.Expect(s.t, parse(s.t, values))
}

func (s *site) expectDevices(path string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.VM(s.t, path).Devices()); diff != "" {
		s.t.Fatalf("devices (-want +got):\n%s", diff)
	}
}

func (s *site) expectWarnings(result lab.Result, phrases ...string) {
	s.t.Helper()
	warnings := result.Get("warnings").Array()
	for _, phrase := range phrases {
		if !slices.ContainsFunc(warnings, func(warning gjson.Result) bool { return strings.Contains(warning.String(), phrase) }) {
			s.t.Fatalf("no warning has %q: %v", phrase, warnings)
		}
	}
	if len(phrases) == 0 && len(warnings) > 0 {
		s.t.Fatalf("unexpected warnings: %v", warnings)
	}
}

const (
	web       = "/DC0/vm/web"
	golden    = "/DC0/vm/golden"
	newVM     = `name: web, folder: vm, guest_id: debian11_64Guest, datastore: LocalDS_0, hardware: {num_cpus: 1, memory_mb: 512}`
	newClone  = `name: web, folder: vm, template: golden`
	checkMode = `_ansible_check_mode: true, _ansible_diff: true`

	pvscsi   = "controller ParaVirtualSCSIController 0"
	rootDisk = "disk pvscsi0:0 1024 MB [LocalDS_0] persistent thinProvisioned"
	firstNIC = "nic 00 VirtualVmxnet3 VM Network startConnected"
)
