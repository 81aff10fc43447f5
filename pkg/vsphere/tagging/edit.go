package tagging

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/web"
)

// The names of the writes to a category or a tag.
const (
	OpCreate = "create"
	OpUpdate = "update"
	OpDelete = "delete"
)

const privilegePrefix = "InventoryService.Tagging."

// Edit is the plan for one category or tag.
type Edit struct {
	// Op is empty if nothing is to change.
	Op, Target string
	// ID is empty if it does not exist.
	ID string
	// Spec is what a create or an update sends.
	Spec map[string]any
	// Before and After are the diff.
	Before, After map[string]any
	Warnings      []string
}

// Outcome words the edit for a result, where noun is Category or Tag.
func (e Edit) Outcome(noun, name string) string {
	switch e.Op {
	case OpCreate, OpDelete:
		return fmt.Sprintf("%s '%s' %sd.", noun, name, e.Op)
	case OpUpdate:
		return fmt.Sprintf("%s %s updated.", noun, name)
	}
	return fmt.Sprintf("%s %s is unchanged.", noun, name)
}

// mostRaces is how often a write may find that someone else has just made or deleted its object.
const mostRaces = 2

// Converge calls plan, which reads the server, and makes its edit. It returns that edit, with the id of what it created.
func (service Service) Converge(ctx context.Context, run *ansible.Run, s *vsphere.Session, plan func(context.Context) (Edit, error)) (Edit, error) {
	for lostRaces := 0; ; lostRaces++ {
		edit, err := plan(ctx)
		if err != nil {
			return edit, err
		}
		for _, warning := range edit.Warnings {
			run.Warn("%s", warning)
		}
		if edit.Op == "" {
			run.SetDiff(map[string]any{}, map[string]any{})
			return edit, nil
		}
		run.SetDiff(edit.Before, edit.After)
		err = run.Apply(ctx, service.write(s, &edit, plan))
		if lostRaces == mostRaces || !lostRace(err) {
			return edit, err
		}
	}
}

func lostRace(err error) bool {
	return web.Reason(err) == "already_exists" || web.HasStatus(err, http.StatusNotFound)
}

func (service Service) write(s *vsphere.Session, edit *Edit, plan func(context.Context) (Edit, error)) ansible.Write {
	return ansible.Write{
		Op: edit.Op, Target: edit.Target,
		Do: func(ctx context.Context) error {
			runlog.State(ctx, edit.Op)
			err := service.send(ctx, s, edit)
			if web.HasStatus(err, http.StatusForbidden) {
				return fmt.Errorf("%w; it takes the privilege %s in a global permission", err, service.privilegeFor(edit.Op))
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			left, err := plan(ctx)
			if err != nil || left.Op == edit.Op {
				return ansible.NoEffect, err
			}
			if left.Op != "" {
				return ansible.NoEffect, errors.New("someone else has changed it meanwhile")
			}
			if edit.Op == OpCreate {
				edit.ID = left.ID
			}
			return ansible.FullEffect, nil
		},
	}
}

func (service Service) send(ctx context.Context, s *vsphere.Session, edit *Edit) error {
	switch edit.Op {
	case OpCreate:
		return s.WriteREST(ctx, vsphere.RESTRequest{Method: http.MethodPost, Path: string(service), Body: map[string]any{"create_spec": edit.Spec}}, &edit.ID)
	case OpUpdate:
		return s.WriteREST(ctx, vsphere.RESTRequest{Method: http.MethodPatch, Path: service.pathOf(edit.ID), Body: map[string]any{"update_spec": edit.Spec}}, nil)
	}
	return s.WriteREST(ctx, vsphere.RESTRequest{Method: http.MethodDelete, Path: service.pathOf(edit.ID)}, nil)
}

func (service Service) privilegeFor(op string) string {
	verb := map[string]string{OpCreate: "Create", OpUpdate: "Edit", OpDelete: "Delete"}[op]
	if service == CategoryService {
		return privilegePrefix + verb + "Category"
	}
	return privilegePrefix + verb + "Tag"
}
