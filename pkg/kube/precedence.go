package kube

import (
	"errors"
	"os"
	"strings"

	"settle/pkg/kube/kubeconfig"
)

// resolve drops the K8S_AUTH_* variables that would take the task to another server, or make it another user,
// than the task itself names.
func (c Connection) resolve() (Connection, error) {
	taskOnly := c.withoutVariables()
	switch {
	case c.namesKubeconfig():
		c = taskOnly
	case taskOnly.hasOtherHostThan(os.Getenv("K8S_AUTH_HOST")):
		if c.hasCredentials() && !taskOnly.hasCredentials() {
			return c, errors.New("the credentials in the K8S_AUTH_* variables are for K8S_AUTH_HOST, and host names another server; " +
				"give api_key or other credentials in the task, or leave host out")
		}
		c = taskOnly
	case taskOnly.APIKey != "" || taskOnly.Username != "":
		// A certificate would outrank the task's login, and a token its password.
		c.APIKey = taskOnly.APIKey
		if taskOnly.ClientCert == "" {
			c.ClientCert, c.ClientKey = "", ""
		}
	}
	if taskOnly.CACert != "" && taskOnly.ValidateCerts == nil {
		c.ValidateCerts = new(true)
	}
	return c, nil
}

// withoutVariables keeps only what the task says of the host, the credentials and TLS.
func (c Connection) withoutVariables() Connection {
	for option, value := range map[string]*string{
		"host": &c.Host, "api_key": &c.APIKey, "username": &c.Username, "password": &c.Password,
		"ca_cert": &c.CACert, "client_cert": &c.ClientCert, "client_key": &c.ClientKey,
	} {
		if c.FromEnvironment(option) {
			*value = ""
		}
	}
	if c.FromEnvironment("validate_certs") {
		c.ValidateCerts = nil
	}
	return c
}

// namesKubeconfig reports whether the task gives kubeconfig or context. An empty one counts as left out.
func (c Connection) namesKubeconfig() bool {
	sources, err := kubeconfig.SourcesOf(c.Kubeconfig)
	hasKubeconfig := err != nil || len(sources) > 0
	return hasKubeconfig && !c.FromEnvironment("kubeconfig") || c.Context != "" && !c.FromEnvironment("context")
}

// hasOtherHostThan is false unless both are given.
func (c Connection) hasOtherHostThan(host string) bool {
	ours, _ := c.server()
	theirs, _ := Connection{Host: host}.server()
	return ours != "" && theirs != "" && !strings.EqualFold(strings.TrimSuffix(ours, ":443"), strings.TrimSuffix(theirs, ":443"))
}
