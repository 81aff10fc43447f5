package catalog

import (
	"settle/pkg/keystoneregister"
	"settle/pkg/novawait"
)

func init() { add(keystoneregister.Module, novawait.Module) }
