package worker

import (
	"bytes"
	"fmt"
	"os"
	"time"
)

// whenProcessEnds calls ended once a process has ended, even if nobody has waited for it yet.
// It looks in /proc, since pidfd_open is missing from older kernels and refused in some containers.
func whenProcessEnds(pid int, ended func()) error {
	// The open file stays with this process when its id is reused.
	status, err := os.Open(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return err
	}
	buffer := make([]byte, 128)
	runs := func() bool {
		count, _ := status.ReadAt(buffer, 0)
		// The state follows the program's name, which may hold any character.
		afterName := buffer[bytes.LastIndexByte(buffer[:count], ')')+1 : count]
		return count > 0 && !bytes.HasPrefix(afterName, []byte(" Z"))
	}
	if !runs() {
		_ = status.Close()
		return os.ErrProcessDone
	}
	go func() {
		for runs() {
			time.Sleep(200 * time.Millisecond)
		}
		_ = status.Close()
		ended()
	}()
	return nil
}
