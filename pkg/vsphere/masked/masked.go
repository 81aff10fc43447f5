// Package masked keeps the mask that a result shows for a secret from being written back as a value.
package masked

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/mask"
	"settle/pkg/pattern"
)

// maskedURL is a URL whose password or parameter a result has masked.
var maskedURL = pattern.Lazy(`://[^\s"<>]*(:\*{8}@|=\*{8}([^*]|$))`)

// Refuse fails for a value that was copied from a masked result, since writing it would destroy the secret.
// what names the value for the message, as in `the attribute "db_password"`.
func Refuse(what, value string) error {
	if strings.TrimSpace(value) == mask.Stars || maskedURL().MatchString(value) {
		return maskError(what)
	}
	return nil
}

// RefuseEdit fails for an edit of the current value as a result showed it, with a secret of the task masked in it.
func RefuseEdit(run *ansible.Run, what, value, current string) error {
	if countMasks(value) > countMasks(current) && run.Shown(current) != current {
		return maskError(what)
	}
	return nil
}

// countMasks leaves out longer rows of stars, such as a banner in user data.
func countMasks(text string) (count int) {
	for stars := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '*' }) {
		if stars == mask.Stars {
			count++
		}
	}
	return count
}

func maskError(what string) error {
	return fmt.Errorf("the value of %s has %s, which stands for a secret in a result; give the real value or leave it out "+
		"(vmware_guest_info returns it whole if properties names its path)", what, mask.Stars)
}
