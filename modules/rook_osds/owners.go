package rookosds

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/modules/rook_osds/owner"
	"settle/pkg/ansible"
)

func (p *proposal) changedFields() []string { return slices.Sorted(maps.Keys(p.changes)) }

// checkOwners refuses to write a field that a tool owns. If the task allows that, it returns a warning.
func (p *proposal) checkOwners() (warnings []string, err error) {
	var claims []string
	owners := map[string]string{}
	for _, field := range p.changedFields() {
		if name := owner.Of(p.cluster, field); name != "" {
			owners[field], claims = name, append(claims, name+" owns spec.storage."+field)
		}
	}
	if len(claims) == 0 {
		return nil, nil
	}
	const risk = "owner's next run would fail on the change, or undo it and leave its OSDs outside the spec"
	if p.options.AllowOwnedFields {
		return []string{fmt.Sprintf("Make the same change at its source, since %s. Otherwise the %s.", strings.Join(claims, ", and "), risk)}, nil
	}
	err = fmt.Errorf("nothing was written, because %s. The %s. Make the change there, or give allow_owned_fields: true",
		strings.Join(claims, ", and "), risk)
	return nil, ansible.Diagnose(err, "field_owned", tree{"owners": owners})
}

// body is the merge patch. It replaces lists whole, which is safe only together with the resourceVersion.
func (p *proposal) body() tree {
	metadata := tree{"resourceVersion": p.cluster.ResourceVersion()}
	if fields, changed := owner.Record(p.cluster, p.changedFields()); changed {
		metadata["annotations"] = tree{owner.Annotation: fields}
	}
	return tree{"metadata": metadata, "spec": tree{"storage": p.changes}}
}
