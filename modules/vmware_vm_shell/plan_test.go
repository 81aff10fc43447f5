package vmwarevmshell

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

func TestNewRuns(t *testing.T) {
	program := types.GuestProgramSpec{ProgramPath: `C:\Program Files\a.exe`, Arguments: `/x "b c"`}
	const line = `"C:\Program Files\a.exe" /x "b c"`
	earlier := process{Pid: 1, CmdLine: line, StartTime: time.Unix(1, 0)}
	for _, row := range []struct {
		name string
		now  process
		want []int64
	}{
		{"an earlier run", earlier, nil},
		{"a new run", process{Pid: 2, CmdLine: line}, []int64{2}},
		{"an id that is used again", process{Pid: 1, CmdLine: line, StartTime: time.Unix(2, 0)}, []int64{1}},
		{"other arguments", process{Pid: 2, CmdLine: line + " /y"}, nil},
	} {
		t.Run(row.name, func(t *testing.T) {
			var got []int64
			for _, run := range newRuns(program, []process{earlier}, []process{row.now}) {
				got = append(got, run.Pid)
			}
			if !slices.Equal(got, row.want) {
				t.Errorf("got %v, want %v", got, row.want)
			}
		})
	}
}

func TestJudge(t *testing.T) {
	ended := new(time.Unix(1, 0))
	for _, row := range []struct {
		name   string
		listed []process
		err    error
		status wait.Status
		cause  string
	}{
		{"success", []process{{EndTime: ended}}, nil, wait.Ready, ""},
		{"no exit code yet reads as 0", []process{{}}, nil, wait.Pending, "still_running"},
		{"a negative code of Windows", []process{{EndTime: ended, ExitCode: -1073741510}}, nil, wait.Failed, "exit_code"},
		{"a migration", nil, &vsphere.Fault{Kind: "InvalidState"}, wait.Pending, "guest_unavailable"},
		{"busy Tools", nil, &vsphere.Fault{Kind: "SystemError", Message: "vix error codes = (5, 0)"}, wait.Pending, "guest_unavailable"},
		{"a host that is away", nil, &vsphere.Fault{Kind: "HostNotConnected"}, wait.Pending, "guest_unavailable"},
		{"a changed password", nil, &vsphere.Fault{Kind: "InvalidGuestLogin"}, wait.Failed, "guest_login_refused"},
		{"a removed VM", nil, &vsphere.Fault{Kind: "ManagedObjectNotFound"}, wait.Failed, "vm_gone"},
		{"an outage is no lost process", nil, errors.New("connection reset"), wait.Pending, ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			if verdict, _ := judge(1, row.listed, row.err); verdict.Status != row.status || verdict.Cause != row.cause {
				t.Errorf("got %+v", verdict)
			}
		})
	}
}
