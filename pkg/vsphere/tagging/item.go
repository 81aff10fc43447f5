package tagging

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/web"
)

const privilegePrefix = "InventoryService.Tagging."

// Item is the category or the tag that a task manages. It gives the plans that change it.
type Item struct {
	// ID is empty while it does not exist, and Name is what the outcome calls it. Each plan sets both.
	ID, Name string

	session *vsphere.Session
	service Service
	// made is the op of the write that has been made.
	made string
}

// Outcome is what a task has done to its item. A module converts it to a type that has the keys of its result.
type Outcome struct{ ID, Message string }

// Manage converges one item of the service. The outcome is nil after a failure, and if the item was absent already.
func (service Service) Manage(
	ctx context.Context, s *vsphere.Session,
	read func(context.Context, *vsphere.Session) (*Catalog, error), planFor func(*Item, *Catalog) (plan.Plan, error),
) (*Outcome, error) {
	i := &Item{session: s, service: service}
	err := plan.Converge(ctx, s.Run, func(ctx context.Context) (*Catalog, error) { return read(ctx, s) },
		func(catalog *Catalog) (plan.Plan, error) { return planFor(i, catalog) })
	switch {
	case err != nil:
		return nil, err
	case i.made == "update":
		return &Outcome{i.ID, fmt.Sprintf("%s %s updated.", i.noun(), i.Name)}, nil
	case i.made != "":
		return &Outcome{i.ID, fmt.Sprintf("%s '%s' %sd.", i.noun(), i.Name, i.made)}, nil
	}
	// An unchanged task has an empty diff.
	s.Run.SetDiff(plan.Diff())
	if i.ID == "" {
		return nil, nil
	}
	return &Outcome{i.ID, fmt.Sprintf("%s %s is unchanged.", i.noun(), i.Name)}, nil
}

// Create plans a new item.
func (i *Item) Create(target string, spec, shown map[string]any) plan.Plan {
	request := vsphere.RESTRequest{Method: http.MethodPost, Path: string(i.service), Body: map[string]any{"create_spec": spec}}
	return i.plan("create", "Create", target, request, plan.Creation(shown))
}

// Update plans the changes, if there are any. Their options are the API's fields.
func (i *Item) Update(target string, changes plan.Differences) plan.Plan {
	if len(changes) == 0 {
		return plan.Plan{}
	}
	_, spec := plan.Diff(changes...)
	request := vsphere.RESTRequest{Method: http.MethodPatch, Path: i.service.pathOf(i.ID), Body: map[string]any{"update_spec": spec}}
	return i.plan("update", "Edit", target, request, changes)
}

// Delete plans the item's removal.
func (i *Item) Delete(target string, shown map[string]any) plan.Plan {
	request := vsphere.RESTRequest{Method: http.MethodDelete, Path: i.service.pathOf(i.ID)}
	return i.plan("delete", "Delete", target, request, plan.Removal(shown))
}

// plan has one write. verb is its word in the privilege's name.
func (i *Item) plan(op, verb, target string, request vsphere.RESTRequest, rows plan.Differences) plan.Plan {
	id, name := i.ID, i.Name
	var reply any
	if id == "" {
		reply = &i.ID
	}
	return plan.Of(plan.Write{
		Op: op, Target: target, Differences: rows,
		Do: func(ctx context.Context) error {
			runlog.State(ctx, op)
			return i.session.WriteREST(ctx, request, reply)
		},
		Recover: func(_ context.Context, err error) error {
			switch {
			case web.Reason(err) == "already_exists" || web.HasStatus(err, http.StatusNotFound):
				return plan.Preempted(err)
			case web.HasStatus(err, http.StatusForbidden):
				return fmt.Errorf("%w; it takes the privilege %s in a global permission", err, privilegePrefix+verb+i.noun())
			}
			return err
		},
		// The plan that has judged a lost reply has seen the item renamed, or gone.
		Made: func(context.Context) { i.made, i.ID, i.Name = op, cmp.Or(id, i.ID), name },
	})
}

func (i *Item) noun() string {
	if i.service == CategoryService {
		return "Category"
	}
	return "Tag"
}
