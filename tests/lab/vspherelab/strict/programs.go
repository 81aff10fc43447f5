package strict

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vmware/govmomi/vim25/types"
)

// The one account of every guest.
const (
	GuestUser     = "root"
	GuestPassword = "guest-s3cret-word"
)

// The simulator would hand guest operations to a container engine, so none may reach it. A guest here only keeps
// a table of processes, and runs nothing.
func init() {
	const privilege = "VirtualMachine.GuestOperations."
	addMethod("StartProgramInGuest", method{
		needs: func(c *call) []need {
			return []need{{c.request.(*types.StartProgramInGuest).Vm, privilege + "Execute"}}
		}, perform: startProgram,
	})
	addMethod("ListProcessesInGuest", method{
		needs: func(c *call) []need { return []need{{c.request.(*types.ListProcessesInGuest).Vm, privilege + "Query"}} }, perform: listProcesses, reads: true,
	})
	for name := range strings.FieldsSeq(`TerminateProcessInGuest ReadEnvironmentVariableInGuest InitiateFileTransferToGuest InitiateFileTransferFromGuest
		ListFilesInGuest CreateTemporaryFileInGuest CreateTemporaryDirectoryInGuest MakeDirectoryInGuest DeleteFileInGuest DeleteDirectoryInGuest
		MoveFileInGuest MoveDirectoryInGuest ChangeFileAttributesInGuest`) {
		addMethod(name, method{perform: func(*call) (any, *refusal) { return nil, notSupported() }})
	}
}

// guestProcess is a program that a guest pretends to run.
type guestProcess struct {
	info types.GuestProcessInfo
	ends time.Time
	// forgotten says that the guest has restarted since.
	forgotten bool
}

type guests struct {
	mu        sync.Mutex
	processes map[Ref][]*guestProcess
}

// inGuest does work on a guest's table of processes.
func (l *Layer) inGuest(vm Ref, work func(table []*guestProcess) []*guestProcess) {
	all := stateOf[guests](l)
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.processes == nil {
		all.processes = map[Ref][]*guestProcess{}
	}
	all.processes[vm] = work(all.processes[vm])
}

// Started lists the command lines of all programs that were ever started in a guest.
func (l *Layer) Started(vm Ref) (lines []string) {
	l.inGuest(vm, func(table []*guestProcess) []*guestProcess {
		for _, process := range table {
			lines = append(lines, process.info.CmdLine)
		}
		return table
	})
	return lines
}

// ForgetProcesses does what a restart of VMware Tools does.
func (l *Layer) ForgetProcesses(vm Ref) {
	l.inGuest(vm, func(table []*guestProcess) []*guestProcess {
		for _, process := range table {
			process.forgotten = true
		}
		return table
	})
}

// guestsNeedToolsAndALogin: API, the faults of GuestProcessManager's methods.
func (c *call) guestsNeedToolsAndALogin(ref Ref, auth types.BaseGuestAuthentication) (refused *refusal) {
	vm := c.vm(ref)
	if vm == nil {
		return notFound(ref)
	}
	login, _ := auth.(*types.NamePasswordAuthentication)
	c.ctx.WithLock(vm, func() {
		switch power := vm.Runtime.PowerState; {
		case power != types.VirtualMachinePowerStatePoweredOn:
			refused = refuse(&types.InvalidPowerState{RequestedState: types.VirtualMachinePowerStatePoweredOn, ExistingState: power},
				"The attempted operation cannot be performed in the current state (%s).", power)
		case vm.Guest.ToolsRunningStatus != "guestToolsRunning":
			refused = refuse(&types.GuestOperationsUnavailable{}, "The guest operations agent could not be contacted.")
		case login == nil || login.Username != GuestUser || login.Password != GuestPassword:
			refused = refuse(&types.InvalidGuestLogin{}, "Failed to authenticate with the guest operating system using the supplied credentials.")
		}
	})
	return refused
}

// pretend says how a program would end. A guest has /bin/true, /bin/false, /bin/echo, /bin/sleep SECONDS and /bin/sh -c 'exit CODE'.
func pretend(program *types.GuestProgramSpec) (takes time.Duration, exitCode int32, exists bool) {
	arguments := strings.Trim(program.Arguments, ` '"`)
	last, _ := strconv.ParseFloat(arguments[strings.LastIndex(arguments, " ")+1:], 64)
	switch program.ProgramPath {
	case "/bin/true", "/bin/echo":
		return 0, 0, true
	case "/bin/false":
		return 0, 1, true
	case "/bin/sleep":
		return time.Duration(last * float64(time.Second)), 0, true
	case "/bin/sh":
		return 0, int32(last), true
	}
	return 0, 0, false
}

// startProgram words the command line as open-vm-tools does.
func startProgram(c *call) (any, *refusal) {
	request := c.request.(*types.StartProgramInGuest)
	if refused := c.guestsNeedToolsAndALogin(request.Vm, request.Auth); refused != nil {
		return nil, refused
	}
	program := request.Spec.GetGuestProgramSpec()
	takes, exitCode, exists := pretend(program)
	if !exists {
		return nil, refuse(&types.FileNotFound{FileFault: types.FileFault{File: program.ProgramPath}}, "File %s was not found", program.ProgramPath)
	}
	process := &guestProcess{ends: time.Now().Add(takes), info: types.GuestProcessInfo{
		Name: path.Base(program.ProgramPath), Owner: GuestUser, CmdLine: fmt.Sprintf(`"%s" %s`, program.ProgramPath, program.Arguments),
		StartTime: time.Now().UTC().Truncate(time.Second), ExitCode: exitCode,
	}}
	c.inGuest(request.Vm, func(table []*guestProcess) []*guestProcess {
		process.info.Pid = int64(1000 + len(table))
		return append(table, process)
	})
	return process.info.Pid, nil
}

// listedProcess has an exit code of 0 on the wire, which govmomi's type would leave out.
type listedProcess struct {
	Name      string     `xml:"name"`
	Pid       int64      `xml:"pid"`
	Owner     string     `xml:"owner"`
	CmdLine   string     `xml:"cmdLine"`
	StartTime time.Time  `xml:"startTime"`
	EndTime   *time.Time `xml:"endTime,omitempty"`
	ExitCode  *int32     `xml:"exitCode,omitempty"`
}

// listProcesses: one that has ended is listed for 5 minutes, with its end and its exit code. API, GuestProcessInfo.
func listProcesses(c *call) (any, *refusal) {
	request := c.request.(*types.ListProcessesInGuest)
	if refused := c.guestsNeedToolsAndALogin(request.Vm, request.Auth); refused != nil {
		return nil, refused
	}
	var listed []listedProcess
	c.inGuest(request.Vm, func(table []*guestProcess) []*guestProcess {
		for _, process := range table {
			info, since := process.info, time.Since(process.ends)
			if process.forgotten || since > 5*time.Minute || len(request.Pids) > 0 && !slices.Contains(request.Pids, info.Pid) {
				continue
			}
			entry := listedProcess{Name: info.Name, Pid: info.Pid, Owner: info.Owner, CmdLine: info.CmdLine, StartTime: info.StartTime}
			if since >= 0 {
				entry.EndTime, entry.ExitCode = new(process.ends.UTC().Truncate(time.Second)), &info.ExitCode
			}
			listed = append(listed, entry)
		}
		return table
	})
	return listed, nil
}
