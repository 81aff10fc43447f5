package vsphere

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/web"
)

func decodeText(s *Session, status int, reply string) (string, error) {
	s.login = &login{Server: "vcenter:443"}
	var response returned[string]
	err := s.decode(&http.Response{StatusCode: status}, []byte(reply), &response)
	return response.Value, err
}

func replyWith(text string) string {
	return "<Envelope><Body><Response><returnval>" + text + "</returnval></Response></Body></Envelope>"
}

func TestWhatXMLForbidsIsReplaced(t *testing.T) {
	for sent, want := range map[string]string{
		"caf\xe9":                            "caf\ufffd",
		"\x00\x1b[0m\uffff":                  "\ufffd\ufffd[0m\ufffd",
		"&#27;&#x1B;&#0;&#0008;&#xFFFE;":     strings.Repeat("\ufffd", 5),
		"&#xD83D;&#x110000;&#9999999999999;": strings.Repeat("\ufffd", 3),
	} {
		s := &Session{}
		if got, err := decodeText(s, http.StatusOK, replyWith(sent)); got != want || err != nil || !s.replacedText {
			t.Errorf("%q gave %q, %v", sent, got, err)
		}
	}
	s := &Session{}
	got, err := decodeText(s, http.StatusOK, replyWith("é\t日本😀\u0085\ufffd&#xA;&#233;&#x1F600;&amp;#27;"))
	if got != "é\t日本😀\u0085\ufffd\né😀&#27;" || err != nil || s.replacedText {
		t.Errorf("allowed text gave %q, %v", got, err)
	}
}

func TestAReplyThatCannotBeDecodedSaysWhy(t *testing.T) {
	for _, row := range []struct {
		status      int
		reply, want string
	}{
		{http.StatusOK, replyWith("a & b"), "the reply of vcenter:443 cannot be decoded: XML syntax error on line 1: invalid character entity"},
		{http.StatusInternalServerError, "<Envelope><Body>", "cannot be decoded: XML syntax error on line 1: unexpected EOF"},
		{http.StatusOK, "<html><br></html>", "check hostname and port (XML syntax error"},
		{http.StatusBadGateway, "<html><br></html>", "answered HTTP 502"},
	} {
		_, err := decodeText(&Session{}, row.status, row.reply)
		if err == nil || !strings.Contains(err.Error(), row.want) || web.Transient(err) != (row.status != http.StatusOK) {
			t.Errorf("%q gave %v", row.reply, err)
		}
	}
}

func TestWhichWritesWouldStoreReplacedText(t *testing.T) {
	const damaged = "caf\ufffd"
	drive := func(operation types.VirtualDeviceConfigSpecOperation, file string) types.VirtualMachineConfigSpec {
		backing, device := &types.VirtualCdromIsoBackingInfo{}, &types.VirtualCdrom{}
		backing.FileName, device.Backing, device.DeviceInfo = file, backing, &types.Description{Summary: damaged}
		edit := &types.VirtualDeviceConfigSpec{Operation: operation, Device: device}
		return types.VirtualMachineConfigSpec{DeviceChange: []types.BaseVirtualDeviceConfigSpec{edit}}
	}
	property := types.VAppPropertySpec{Info: &types.VAppPropertyInfo{Value: "new", Description: damaged}}
	for name, row := range map[string]struct {
		spec types.VirtualMachineConfigSpec
		path string
	}{
		"notes": {types.VirtualMachineConfigSpec{Annotation: damaged}, "spec.annotation"},
		"what an edit of a property carries": {
			types.VirtualMachineConfigSpec{VAppConfig: &types.VmConfigSpec{Property: []types.VAppPropertySpec{property}}},
			"spec.vAppConfig.property.info.description",
		},
		"a drive that keeps its file":    {drive("edit", damaged), "spec.deviceChange.device.backing.fileName"},
		"a drive that gets another file": {drive("edit", "a.iso"), ""},
		"a drive that is removed":        {drive("remove", damaged), ""},
	} {
		t.Run(name, func(t *testing.T) {
			request := &types.ReconfigVM_Task{Spec: row.spec}
			err := (&Session{replacedText: true}).RefuseReplacedText(request)
			if (err == nil) != (row.path == "") || err != nil && !strings.Contains(err.Error(), " in "+row.path+",") {
				t.Errorf("got %v", err)
			}
			if err := (&Session{}).RefuseReplacedText(request); err != nil {
				t.Errorf("with nothing replaced: %v", err)
			}
		})
	}
}
