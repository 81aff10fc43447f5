package cdi

import (
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube/pvc"
)

// MaskSecrets masks what a claim's annotations hold of its source: a URL's secrets, headers and clone tokens.
// The task need not have been given them, and CDI's messages may quote them.
func MaskSecrets(run *ansible.Run, claim pvc.Claim) {
	run.AddURL(claim.Annotations[ImportEndpoint])
	for key, value := range claim.Annotations {
		if key == cloneToken || key == extendedCloneToken || strings.HasPrefix(key, prefix+"import.extraHeaders") {
			run.AddSecret(value)
		}
	}
}
