package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/pattern"
)

var wordOfName = pattern.Lazy(`[A-Z]?[a-z0-9]+|[A-Z]+`)

// progressOf words a running task for the console, as in "clone 45%".
func progressOf(info types.TaskInfo) string {
	// An id is such as VirtualMachine.powerOn.
	name := info.DescriptionId[strings.LastIndex(info.DescriptionId, ".")+1:]
	words := slices.DeleteFunc(wordOfName().FindAllString(name, -1), func(word string) bool { return strings.EqualFold(word, "vm") })
	action := cmp.Or(strings.ToLower(strings.Join(words, " ")), "the task")
	if info.State == types.TaskInfoStateQueued {
		return action + " is queued"
	}
	// Many tasks never give a percentage.
	if info.Progress == 0 {
		return action + " is running"
	}
	return fmt.Sprintf("%s %d%%", action, info.Progress)
}
