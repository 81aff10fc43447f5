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
	lab.WriteFile(t, p.Account(), Credential(t, lab.Args{"token": token}))
	lab.WriteFile(t, p.path, fmt.Sprintf("#!/bin/sh\necho >>\"$0.runs\"\nsleep %g\ncat \"$0.account\"\n", p.delay.Seconds()))
	lab.Must(t, os.Chmod(p.path, 0o700))
}

// Account is the file with the Credential that the plugin prints. No kubeconfig names it, as with a cloud's own settings.
func (p *Plugin) Account() string { return p.path + ".account" }

// Credential is what a plugin prints for a token, or for a certificate and its key.
func Credential(t lab.T, status lab.Args) string {
	return lab.JSON(t, lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
}

// User is the plugin as a kubeconfig's user entry.
func (p *Plugin) User() lab.Args {
	return lab.Args{"exec": lab.Args{"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": p.path}}
}

// Runs counts how often it has run.
func (p *Plugin) Runs(t lab.T) int { return strings.Count(lab.ReadFile(t, p.path+".runs"), "\n") }
