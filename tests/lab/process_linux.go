package lab

import "syscall"

// dieWithParent covers a test that is killed or panics, and so runs no clean-up.
func dieWithParent(attributes *syscall.SysProcAttr) {
	attributes.Pdeathsig = syscall.SIGKILL
}
