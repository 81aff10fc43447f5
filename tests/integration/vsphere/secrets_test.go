package vsphere_test

import (
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func secretSettings(age string) string {
	return strings.ReplaceAll(`_ansible_diff: true, _ansible_verbosity: 3,
		advanced_settings: [{key: RemoteDisplay.vnc.password, value: hush-vnc-AGE}, {key: guestinfo.userdata, value: "#cloud-config\npassword:  hush-data-AGE\n"},
			{key: guestinfo.userdata.encoding, value: plain-AGE}, {key: guestinfo.password.change, value: true}, {key: disk.EnableUUID, value: true}],
		customvalues: [{key: Root password, value: hush-attribute-AGE}],
		vapp_properties: [{id: user-data, value: hush-property-AGE}, {id: hostname, value: host-AGE}]`, "AGE", age)
}

func TestSecretSettingsAreMaskedOldAndNew(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.DefineAttribute(t, "Root password")
	log := filepath.Join(t.TempDir(), "log")
	run := func(options ...string) lab.Result {
		t.Helper()
		result := s.run(append([]string{`name: web, log_file: ` + log}, options...)...)
		if printed := result.Raw + lab.ReadFile(t, log); strings.Contains(printed, "hush-") {
			t.Fatalf("a secret is in %s", printed)
		}
		return result
	}
	run(secretSettings("old")).Changed(t)
	planned := run(secretSettings("new"), checkMode).Changed(t)
	for _, ordinary := range []string{"plain-old", "plain-new", "host-old", "host-new"} {
		if !strings.Contains(planned.Get("diff").Raw, ordinary) {
			t.Errorf("%s is not in the diff %s", ordinary, planned.Get("diff").Raw)
		}
	}
	planned.Expect(t, lab.Args{`instance.advanced_settings.disk\.EnableUUID`: "TRUE"})
	run(secretSettings("new"), `state: poweredoff`).Failed(t, "validate", "host-new")
	run(secretSettings("new"), `state: poweredoff, reconfigure: false`).Unchanged(t)
	run(secretSettings("new"), `state: absent`, checkMode).Changed(t)
	run(secretSettings("new"), `name: copy, folder: vm, template: web`, checkMode).Changed(t)
	run(secretSettings("new"), `password: wrong`).Failed(t, "connect")
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "Bad value #cloud-config\npassword:  hush-data-new\n for hush-vnc-old"}))
	run(secretSettings("new")).Failed(t, "reconfig", "Bad value ********")
	run(secretSettings("new")).Changed(t)
	s.expect(s.VM(t, web).Read(), `'config.extraConfig.#(key=="RemoteDisplay.vnc.password").value': hush-vnc-new`)
}
