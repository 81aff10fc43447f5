package worker

import (
	"net"
	"os"
	"runtime/debug"
	"syscall"
)

// reportCrashesTo gives the launcher the runtime's last words, such as "out of memory", since a worker has no standard error.
func reportCrashesTo(connection net.Conn) (stop func()) {
	if socket, ok := connection.(*net.UnixConn); ok {
		raw, _ := socket.SyscallConn()
		// With the socket's own File, SetCrashOutput would make the connection blocking.
		_ = raw.Control(func(descriptor uintptr) {
			if duplicate, err := syscall.Dup(int(descriptor)); err == nil {
				file := os.NewFile(uintptr(duplicate), "launcher")
				_ = debug.SetCrashOutput(file, debug.CrashOptions{})
				_ = file.Close()
			}
		})
	}
	return func() { _ = debug.SetCrashOutput(nil, debug.CrashOptions{}) }
}
