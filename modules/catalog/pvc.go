package catalog

import "settle/pkg/pvc"

func init() { add(pvc.Module) }
