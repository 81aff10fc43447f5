package ansible

import (
	"strings"

	"settle/pkg/lists"
)

// Subject is an options struct that can name the task's object, such as a VM or a claim. The runtime puts
// the name in each warning and each line of the log.
type Subject interface{ Subject() string }

// naming makes a warning name its object. Ansible prints equal warnings once, however many hosts got them.
func naming(subject, warning string) string {
	words := lists.Map(strings.Fields(warning), func(word string) string { return strings.Trim(word, `"'().,:;`) })
	if subject == "" || strings.Contains(" "+strings.Join(words, " ")+" ", " "+subject+" ") {
		return warning
	}
	return subject + ": " + warning
}
