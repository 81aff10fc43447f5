package nova

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"settle/pkg/lists"
)

// DefaultReason marks a disable as this collection's. It is stored in nova, so a new text would orphan those that stand.
const DefaultReason = "Maintenance (settle.infra)"

// automaticPrefix starts the reason of a disable that nova has made, and will undo, by itself.
const automaticPrefix = "AUTO: "

// Target holds the options of a module that disables one host.
type Target struct {
	Host   string `option:"host,required" doc:"The host of the nova-compute service, as nova knows it. The name must match exactly."`
	Reason string `option:"reason" doc:"Why the host is disabled, in at most 255 characters. It also marks a disable as this playbook's own, so give the same one to disable, drain and enable. Left out or empty, it is \"Maintenance (settle.infra)\"."`
}

// Check trims the options, and refuses what nova would.
func (t *Target) Check() error {
	t.Host, t.Reason = strings.TrimSpace(t.Host), cmp.Or(strings.TrimSpace(t.Reason), DefaultReason)
	switch length := utf8.RuneCountInString(t.Reason); {
	case t.Host == "":
		return errors.New("host is empty")
	case length > 255:
		return fmt.Errorf("reason has %d characters, and nova takes at most 255", length)
	case strings.HasPrefix(t.Reason, automaticPrefix):
		return fmt.Errorf("reason starts with %q, so nova would enable the host by itself; start it with other words", automaticPrefix)
	}
	return nil
}

// CheckNames refuses an empty name in an option's list, which is usually a fact that was not gathered.
func CheckNames(option string, names []string) error {
	if at := slices.IndexFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" }); at >= 0 {
		return fmt.Errorf("%s[%d] is empty", option, at)
	}
	return nil
}

// DistinctHosts drops the later mentions of a host.
func DistinctHosts(hosts []string) []string {
	mentions, names := lists.Group(hosts, strings.TrimSpace)
	return lists.Map(names, func(name string) string { return mentions[name][0] })
}
