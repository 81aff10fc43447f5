//go:build !linux

package lab

import "syscall"

// dieWithParent has no equivalent outside Linux; there only clean-up stops a server.
func dieWithParent(*syscall.SysProcAttr) {}
