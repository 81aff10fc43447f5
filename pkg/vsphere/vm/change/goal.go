package change

import "time"

// Condition is a state of a VM that a run can wait for.
type Condition int

const (
	// PoweredOff is met once the VM is off.
	PoweredOff Condition = iota
	// HasAddress is met once the guest reports an address that is not link-local.
	HasAddress
	// Customized is met once guest customization has succeeded.
	Customized
	// Created is met once a VM that is being made has its configuration.
	Created
	// ToolsRunning is met once VMware Tools runs in the guest, and has reported the guest's id.
	ToolsRunning
)

// Goal is one wait.
type Goal struct {
	// Op names the wait if it fails.
	Op    string
	Until Condition
	Limit time.Duration
	// Underway says that the customization to wait for began before this run.
	Underway bool
}
