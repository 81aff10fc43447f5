package vsphere

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/web"
)

func TestAddressesAsPeoplePasteThem(t *testing.T) {
	for typed, want := range map[string]string{
		"vcenter":                   "vcenter:443",
		"vcenter:8443":              "vcenter:8443",
		"https://vcenter/ui/":       "vcenter:443",
		"2001:db8::1":               "[2001:db8::1]:443",
		"https://[2001:db8::1]:444": "[2001:db8::1]:444",
		"me:password@vcenter":       "",
		"":                          "",
	} {
		t.Run(typed, func(t *testing.T) {
			if got, err := address(typed, 443); got != want || (err == nil) != (want != "") {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestNamesSurviveEscaping(t *testing.T) {
	for typed, stored := range map[string]string{"web": "web", "50% off": "50%25 off", `a/b\c`: "a%2fb%5cc", "%2f": "%252f"} {
		t.Run(typed, func(t *testing.T) {
			if Escape(typed) != stored || Unescape(stored) != typed || !SameName(typed, stored) {
				t.Errorf("escaped as %q, and read back as %q", Escape(typed), Unescape(stored))
			}
		})
	}
}

func TestWhatAnErrorSaysOfAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		err                   error
		notApplied, transient bool
	}{
		"a refusal":               {err: &Fault{Kind: "NoPermission"}, notApplied: true},
		"an expired session":      {err: &Fault{Kind: "NotAuthenticated"}, notApplied: true, transient: true},
		"a host that went silent": {err: &Fault{Kind: "HostCommunication"}, transient: true},
		"a proxy's 403":           {err: &web.StatusError{Code: http.StatusForbidden}, notApplied: true},
		"a proxy's 502":           {err: &web.StatusError{Code: http.StatusBadGateway}, transient: true},
		"a login page":            {err: &web.StatusError{Code: http.StatusOK}},
		"a lost reply":            {err: io.ErrUnexpectedEOF, transient: true},
		"a lost reply to a login": {err: web.FailedLogin(io.ErrUnexpectedEOF), notApplied: true, transient: true},
	} {
		t.Run(name, func(t *testing.T) {
			if web.NotApplied(c.err) != c.notApplied || web.Transient(c.err) != c.transient {
				t.Errorf("not applied: %v, transient: %v", web.NotApplied(c.err), web.Transient(c.err))
			}
		})
	}
}

func TestFaultsAreWordedWithTheirDetails(t *testing.T) {
	folder := Ref{Type: KindFolder, Value: "group-3"}
	s := &Session{connection: Connection{Username: "me"}, names: map[Ref]string{folder: "a%2fb"}}
	for name, c := range map[string]struct {
		detail any
		want   Fault
	}{
		"a missing privilege": {
			types.NoPermission{PrivilegeId: "System.Read", Object: &folder},
			Fault{"NoPermission", "Denied; me lacks the privilege System.Read on Folder a/b (group-3) (NoPermission)"},
		},
		"a bad argument":           {&types.InvalidArgument{InvalidProperty: "spec.name"}, Fault{"InvalidArgument", "Denied; spec.name (InvalidArgument)"}},
		"a collector that is gone": {&types.ManagedObjectNotFound{Obj: Ref{Type: "PropertyCollector"}}, Fault{sessionObjectGone, "Denied (SessionObjectGone)"}},
		"no detail":                {nil, Fault{"Fault", "Denied (Fault)"}},
	} {
		t.Run(name, func(t *testing.T) {
			sent := &soap.Fault{String: "Denied."}
			sent.Detail.Fault = c.detail
			if diff := cmp.Diff(error(&c.want), s.soapFault(sent)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBlankIsSentAsAnEmptyElement(t *testing.T) {
	body, err := vimMessage(&types.ReconfigVM_Task{Spec: types.VirtualMachineConfigSpec{Annotation: Blank}}).encode()
	if err != nil || !strings.Contains(string(body), "<annotation></annotation>") {
		t.Errorf("got %s, %v", body, err)
	}
}

func TestAPageThatIsNotSOAPIsNotAnAnswer(t *testing.T) {
	_, err := decodeText(&Session{}, http.StatusOK, "<html><body>Sign in</body></html>")
	if _, is := errors.AsType[*web.StatusError](err); !is || !strings.Contains(err.Error(), "check hostname and port") {
		t.Errorf("got %v", err)
	}
}
