package register

import (
	"slices"

	"settle/pkg/phrase"
)

// Subject names what is registered, in warnings and in the log.
func (o *Options) Subject() string {
	var names []string
	for _, service := range o.Services {
		names = append(names, string(service.Name))
	}
	for _, user := range o.Users {
		names = append(names, string(user.Name))
	}
	for _, grant := range o.UserRoles {
		names = append(names, string(grant.User))
	}
	for _, role := range o.Roles {
		names = append(names, string(role))
	}
	slices.Sort(names)
	return phrase.Abridge(slices.Compact(names), ", ", 3)
}
