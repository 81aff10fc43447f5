package tagging

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

// objectsInARequest is the most that VMware's advice on tagging allows in one bulk call.
const objectsInARequest = 2000

type objectID struct {
	Type string `json:"type"`
	ID   string `json:"id"`
}

func idOf(object vsphere.Ref) objectID { return objectID{object.Type, object.Value} }

func association(action string, body map[string]any) vsphere.RESTRequest {
	return vsphere.RESTRequest{Method: http.MethodPost, Path: "/com/vmware/cis/tagging/tag-association?~action=" + action, Body: body}
}

// OnObjects reads the tags of many objects: one request for each 2,000 of them, and the catalog if any has a tag.
// An object that has none, or is gone, is not in the result.
func OnObjects(ctx context.Context, s *vsphere.Session, objects []vsphere.Ref) (map[vsphere.Ref][]*Tag, error) {
	var tagged []tags.AttachedTags
	for some := range slices.Chunk(objects, objectsInARequest) {
		ids := lists.Map(some, idOf)
		var read []tags.AttachedTags
		if err := s.ReadREST(ctx, association("list-attached-tags-on-objects", map[string]any{"object_ids": ids}), &read); err != nil {
			return nil, fmt.Errorf("cannot read which tags are attached: %w", err)
		}
		tagged = append(tagged, slices.DeleteFunc(read, func(entry tags.AttachedTags) bool { return len(entry.TagIDs) == 0 })...)
	}
	attached := make(map[vsphere.Ref][]*Tag, len(tagged))
	if len(tagged) == 0 {
		return attached, nil
	}
	catalog, err := ReadCatalog(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, entry := range tagged {
		attached[entry.ObjectID.Reference()] = catalog.withIDs(entry.TagIDs)
	}
	return attached, nil
}
