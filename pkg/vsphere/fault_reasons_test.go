package vsphere

import (
	"testing"

	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

func TestFaultsAreWordedWithThoseWithinThem(t *testing.T) {
	type faults = []types.LocalizedMethodFault
	one, two := Ref{Type: KindHost, Value: "host-1"}, Ref{Type: KindHost, Value: "host-2"}
	s := &Session{names: map[Ref]string{one: "esx1"}}
	full := types.LocalizedMethodFault{Fault: &types.InsufficientMemoryResourcesFault{}, LocalizedMessage: "It is full."}
	wordless := types.LocalizedMethodFault{Fault: &types.InvalidArgument{InvalidProperty: "spec.name"}}
	noHost := types.NoCompatibleHost{Host: []Ref{one, two}, Error: faults{full, full}}
	caused := &types.SystemError{}
	caused.FaultCause = &types.LocalizedMethodFault{Fault: &noHost, LocalizedMessage: "No host."}
	for name, row := range map[string]struct {
		detail any
		want   string
	}{
		"hosts that share a reason": {noHost, "on esx1, host-2: It is full (NoCompatibleHost)"},
		"a type that extends that": {
			&types.NoCompatibleHostWithAccessToDevice{NoCompatibleHost: noHost}, "on esx1, host-2: It is full (NoCompatibleHostWithAccessToDevice)",
		},
		"reasons without hosts": {&types.NoCompatibleHost{Error: faults{full}}, "It is full (NoCompatibleHost)"},
		"a reason without words": {
			&types.GenericDrsFault{HostFaults: faults{wordless, full}}, "InvalidArgument; spec.name; It is full (GenericDrsFault)",
		},
		"a single fault":         {&types.CannotAccessVmConfig{Reason: full}, "It is full (CannotAccessVmConfig)"},
		"an optional fault":      {&types.UnexpectedFault{Fault: &full}, "It is full (UnexpectedFault)"},
		"a list in a base type":  {&types.EVCAdmissionFailedCPUVendor{EVCAdmissionFailed: types.EVCAdmissionFailed{Faults: faults{full}}}, "It is full (EVCAdmissionFailedCPUVendor)"},
		"within a cause":         {caused, "No host; on esx1, host-2: It is full (SystemError)"},
		"a message of a failure": {&types.GatewayConnectFault{Details: &types.LocalizableMessage{Message: "Refused."}}, "Refused (GatewayConnectFault)"},
		"pairs of host and fault": {
			&types.DvsOperationBulkFault{HostFault: []types.DvsOperationBulkFaultFaultOnHost{{Host: two, Fault: full}}},
			"on host-2: It is full (DvsOperationBulkFault)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sent := &soap.Fault{String: "Failed."}
			sent.Detail.Fault = row.detail
			if got := s.soapFault(sent).Error(); got != "Failed; "+row.want {
				t.Errorf("got %q", got)
			}
		})
	}
}
