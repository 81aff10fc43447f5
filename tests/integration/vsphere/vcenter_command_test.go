package vsphere_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// vcenterCommand is the program behind `make test-vcenter`.
var vcenterCommand = lab.Shared(func(t lab.T) string {
	path := filepath.Join(t.TempDir(), "vcenter")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./tests/vcenter")
	build.Dir = lab.Root(t)
	lab.Output(t, build)
	return path
})

const testFolder = "/DC0/vm/settle-test"

// testVCenter prepares the program, aimed at the simulator. Later settings replace earlier ones.
func (s *site) testVCenter(settings ...string) *exec.Cmd {
	command := exec.Command(vcenterCommand(s.t))
	command.Env = append(lab.Environment(s.t), "VMWARE_TEST_FOLDER="+testFolder, "VMWARE_TEST_CLUSTER=DC0_C0", "VMWARE_TEST_DATASTORE=LocalDS_0")
	for variable, option := range map[string]string{"HOST": "hostname", "PORT": "port", "USER": "username", "PASSWORD": "password", "TEST_CA_CERT": "ca_cert"} {
		command.Env = append(command.Env, fmt.Sprint("VMWARE_", variable, "=", s.connection[option]))
	}
	command.Env = append(command.Env, settings...)
	return command
}

func (s *site) expectFailure(command *exec.Cmd, phrase string) {
	s.t.Helper()
	if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), phrase) {
		s.t.Errorf("want a failure with %q, got %v:\n%s", phrase, err, output)
	}
}

func (s *site) expectNoTestFolder() {
	s.t.Helper()
	if s.Find(s.t, testFolder) != nil {
		s.t.Errorf("%s was left behind", testFolder)
	}
}

func TestVCenterCommandStaysInItsFolder(t *testing.T) {
	s := start(t, vspherelab.Options{WholeSpecs: true})
	// These have the names of the command's own VMs.
	s.AddVM(t, "/DC0/vm/first")
	s.AddVM(t, "/DC0/vm/customized").Running()
	s.AddVM(t, golden).Template()
	before := s.State(t, "/DC0/vm")
	output := lab.Output(t, s.testVCenter("VMWARE_TEST_NETWORK=VM Network", "VMWARE_TEST_TEMPLATE="+golden))
	if !strings.Contains(output, "0 were left out") || strings.Contains(output, vspherelab.Password) {
		t.Errorf("steps were left out, or the password is shown:\n%s", output)
	}
	if output = lab.Output(t, s.testVCenter()); !strings.Contains(output, "3 were left out") {
		t.Errorf("without a network and a template:\n%s", output)
	}
	s.expectNoTestFolder()
	if after := s.State(t, "/DC0/vm"); after != before {
		t.Errorf("other VMs changed from\n%s\nto\n%s", before, after)
	}
}

func TestVCenterCommandRefusesToStart(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/prod")
	for setting, phrase := range map[string]string{
		"VMWARE_TEST_FOLDER=":                "Set VMWARE_TEST_FOLDER;",
		"VMWARE_TEST_CLUSTER=" + " ":         "Set VMWARE_TEST_CLUSTER;",
		"VMWARE_TEST_DATASTORE=":             "Set VMWARE_TEST_DATASTORE;",
		"VMWARE_TEST_FOLDER=/DC0/vm/prod/":   "/DC0/vm/prod exists",
		"VMWARE_TEST_FOLDER=/DC0/vm":         "/DC0/vm exists",
		"VMWARE_TEST_FOLDER=settle-test":     "not a folder for VMs",
		"VMWARE_TEST_FOLDER=/DC0/host/test":  "not a folder for VMs",
		"VMWARE_TEST_FOLDER=/DC0/vm/no/test": "not a folder for VMs",
		"VMWARE_TEST_CA_CERT=":               "certificate",
	} {
		s.expectFailure(s.testVCenter(setting), phrase)
	}
	if writes := s.Writes(); len(writes) > 0 {
		t.Errorf("it wrote: %v", writes)
	}
}

func TestVCenterCommandCleansUpAfterAFailure(t *testing.T) {
	s := vcenter(t)
	s.Reset(vspherelab.Once("SuspendVM_Task", vspherelab.Fault{Fail: "The host is busy."}))
	s.expectFailure(s.testVCenter(), "The host is busy")
	s.expectNoTestFolder()
}

func TestVCenterCommandCleansUpAfterCtrlC(t *testing.T) {
	s := vcenter(t)
	held := make(chan struct{})
	defer close(held)
	s.Reset(vspherelab.Once("SuspendVM_Task", vspherelab.Fault{Hold: held}))
	command := s.testVCenter()
	lab.Must(t, command.Start())
	lab.Eventually(t, "the VM is being suspended", func() bool {
		return slices.ContainsFunc(s.Writes(), func(call vspherelab.Call) bool { return call.Method == "SuspendVM_Task" })
	})
	lab.Must(t, command.Process.Signal(os.Interrupt))
	if command.Wait() == nil {
		t.Error("an interrupted run passed")
	}
	s.expectNoTestFolder()
}

func TestVCenterCommandKeepsWhatItDidNotMake(t *testing.T) {
	s := vcenter(t)
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Method == "SuspendVM_Task" {
			s.AddVM(t, testFolder+"/theirs")
		}
		return vspherelab.Fault{}
	})
	s.expectFailure(s.testVCenter(), testFolder+" is left behind: the test did not make theirs")
	s.Ref(t, testFolder+"/theirs")
}
