package kubelab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"settle/tests/lab"
)

// Plugin is a credential plugin, such as a cloud's.
type Plugin struct {
	path  string
	delay time.Duration
}

// NewPlugin makes one that takes that long to give the token.
func NewPlugin(t lab.T, token string, delay time.Duration) *Plugin {
	plugin := &Plugin{filepath.Join(t.TempDir(), "plugin"), delay}
	plugin.Give(t, token)
	return plugin
}

// Give rewrites the plugin to give another token.
func (p *Plugin) Give(t lab.T, token string) {
	credential := lab.JSON(t, lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": lab.Args{"token": token}})
	lab.WriteFile(t, p.path, fmt.Sprintf("#!/bin/sh\necho >>\"$0.runs\"\nsleep %g\necho '%s'\n", p.delay.Seconds(), credential))
	lab.Must(t, os.Chmod(p.path, 0o700))
}

// User is the plugin as a kubeconfig's user entry.
func (p *Plugin) User() lab.Args {
	return lab.Args{"exec": lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": p.path}}
}

// Runs counts how often it has run.
func (p *Plugin) Runs(t lab.T) int { return strings.Count(lab.ReadFile(t, p.path+".runs"), "\n") }
