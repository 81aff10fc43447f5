package catalog

import (
	"settle/pkg/rook/info"
	"settle/pkg/rook/osds"
	"settle/pkg/rook/restart"
)

func init() { add(osds.Module, restart.Module, info.Module) }
