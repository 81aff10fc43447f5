package plain

import (
	"strings"
	"testing"
)

func TestPyVmomiNames(t *testing.T) {
	for name, want := range map[string]string{
		"VirtualDisk":                   "vim.vm.device.VirtualDisk",
		"VirtualMachineSgxInfo":         "vim.vm.SgxInfo",
		"VirtualMachineVirtualNumaInfo": "vim.vm.VirtualNumaInfo",
		"VsanDatastoreInfo":             "vim.host.VsanDatastoreInfo",
		"OfALaterRelease":               "OfALaterRelease",
	} {
		data := map[string]any{TypeKey: name}
		if UsePyVmomiNames([]any{data}); data[TypeKey] != want {
			t.Errorf("%s is named %s, want %s", name, data[TypeKey], want)
		}
	}
}

func TestEachLineOfTheTableIsFound(t *testing.T) {
	for line := range strings.Lines(pyVmomiTable) {
		if name, class, _ := strings.Cut(strings.TrimSpace(line), " "); pyVmomiName(name) != class {
			t.Errorf("%s is named %q, want %s; is the table sorted?", name, pyVmomiName(name), class)
		}
	}
}
