package catalog

import "settle/pkg/guest"

func init() { add(guest.Module, guest.InfoModule) }
