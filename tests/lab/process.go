package lab

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Process is a server that the lab started. It ends with its T, or with this program.
type Process struct {
	command *exec.Cmd
	log     string
	done    chan struct{}
}

// Start runs a server in the foreground, with its output appended to the file log.
func Start(t T, log string, command *exec.Cmd) *Process {
	t.Helper()
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	Must(t, err)
	defer func() { _ = file.Close() }()
	command.Stdout, command.Stderr = file, file
	Tie(command)
	Must(t, command.Start())
	server := &Process{command: command, log: log, done: make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(server.done)
	}()
	t.Cleanup(server.Kill)
	return server
}

// Running reports whether the server is still there.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Signal sends a signal to the server and its children.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = syscall.Kill(-p.command.Process.Pid, signal)
	}
}

// Kill ends the server at once.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// Stop lets the server shut down by itself, for up to 20 seconds.
func (p *Process) Stop() {
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(20 * time.Second):
		p.Kill()
	}
}

// Await waits until the server is ready. If it ends first, or takes minutes, t fails with the end of its log.
func (p *Process) Await(t T, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if !p.Running() || time.Now().After(deadline) {
			log := ReadFile(t, p.log)
			t.Fatalf("%s did not become ready:\n%s", p.command.Path, log[max(0, len(log)-3000):])
		}
	}
}

// Eventually waits up to two minutes for a condition.
func Eventually(t T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// PortCount is how many ports in a row Ports reserves.
const PortCount = 99

// Ports reserves free loopback ports and returns the first. They lie below the range that the kernel hands
// to clients, and a listener just under them keeps other runs away, so a server can restart on its port.
func Ports(t T) int {
	t.Helper()
	const lowest, blocks = 12000, 200
	for _, block := range rand.Perm(blocks) {
		base := lowest + block*(PortCount+1)
		marker, err := net.Listen("tcp", Address(base))
		if err != nil {
			continue
		}
		if allFree(base + 1) {
			t.Cleanup(func() { _ = marker.Close() })
			return base + 1
		}
		_ = marker.Close()
	}
	t.Fatalf("no free ports on loopback")
	return 0
}

func allFree(first int) bool {
	for port := first; port < first+PortCount; port++ {
		listener, err := net.Listen("tcp", Address(port))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}

// Address is a port's host:port on loopback.
func Address(port int) string {
	return "127.0.0.1:" + strconv.Itoa(port)
}

// Listening reports whether a loopback port takes connections.
func Listening(port int) bool {
	connection, err := net.Dial("tcp", Address(port))
	if err == nil {
		_ = connection.Close()
	}
	return err == nil
}

// Tie gives a command a process group of its own, and has it die with this program.
func Tie(command *exec.Cmd) {
	tieToParent(command)
	command.SysProcAttr.Setpgid = true
}

func tieToParent(command *exec.Cmd) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	dieWithParent(command.SysProcAttr)
}
