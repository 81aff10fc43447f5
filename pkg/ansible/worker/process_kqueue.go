//go:build !linux

package worker

import (
	"errors"

	"golang.org/x/sys/unix"
)

// whenProcessEnds calls ended once a process has ended, even if nobody has waited for it yet.
func whenProcessEnds(pid int, ended func()) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	events := []unix.Kevent_t{{Fflags: unix.NOTE_EXIT}}
	unix.SetKevent(&events[0], pid, unix.EVFILT_PROC, unix.EV_ADD)
	if _, err := unix.Kevent(queue, events, nil, nil); err != nil {
		return errors.Join(err, unix.Close(queue))
	}
	go func() {
		for {
			if _, err := unix.Kevent(queue, nil, events, nil); !errors.Is(err, unix.EINTR) {
				break
			}
		}
		_ = unix.Close(queue)
		ended()
	}()
	return nil
}
