package ansible

import "strings"

// Origins tells the values that the task gave from those that variables gave. An options struct embeds it.
// Its zero value says that no variable gave any. It is comparable, so it may be part of a login's key.
type Origins struct {
	// fromEnvironment has each option's name between two commas.
	fromEnvironment string
}

// FromEnvironment reports whether the option's value came from a variable of its env tag. It takes the option's name,
// and not an alias. It is false for a default. The binder has set it by the time that Validate runs.
func (o Origins) FromEnvironment(option string) bool {
	return strings.Contains(o.fromEnvironment, ","+option+",")
}

func (o *Origins) noteFromEnvironment(option string) { o.fromEnvironment += "," + option + "," }

type originKeeper interface{ noteFromEnvironment(option string) }
